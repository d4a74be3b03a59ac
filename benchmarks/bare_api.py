"""The peer of api_calls.py: handlers that make the API's platform calls, with no check, rule, metric or span."""

import os
from concurrent.futures import ThreadPoolExecutor

import grpc
from flask import Flask, request
from google.protobuf.json_format import MessageToDict

from thumbnails.clients.channel import open_channel
from thumbnails.domain.structs import to_struct
from thumbnails.pb import event_publisher_pb2 as events
from thumbnails.pb import metadata_pb2 as rows
from thumbnails.pb import thumbnail_service_pb2 as pb
from thumbnails.pb.event_publisher_pb2_grpc import EventPublishingServiceStub
from thumbnails.pb.fileobject_service_pb2 import StatRequest
from thumbnails.pb.fileobject_service_pb2_grpc import FileObjectServiceStub
from thumbnails.pb.metadata_pb2_grpc import MetadataServiceStub
from thumbnails.pb.thumbnail_service_pb2_grpc import add_ThumbnailServiceServicer_to_server

KEY = "thumbnail_128x128_PNG_bare"
OPTIONS = {"metadata": (("authorization", f"Bearer {os.environ['TOKEN']}"),), "timeout": 30}
storage = open_channel(os.environ["STORAGE_GRPC_ENDPOINT"])
objects, metadata = FileObjectServiceStub(storage), MetadataServiceStub(storage)
publisher = EventPublishingServiceStub(open_channel(os.environ["NOTIFICATIONS_EVENT_AGGREGATION_ENDPOINT"]))
app = Flask(__name__)


def event(kind, address, message):
    resource = {"resource_id": address}
    return events.Event(event_type=f"omni.thumbnail.{kind}", resource=resource, message=to_struct(message))


def listing(address):
    pages = metadata.QueryMetadata(
        rows.QueryMetadataRequest(resource_location={"resource_address": address}), **OPTIONS
    )
    entries = (
        entry for page in pages for entry in page.results if entry.user_metadata_key.startswith("thumbnail_")
    )
    return [MessageToDict(entry.user_metadata.value) for entry in entries]


def create(address):
    info = objects.Stat(StatRequest(resource_address=address), **OPTIONS).resource_info
    source = {"resource_address": address, "resource_identity": info.resource_identity.encoded_identity}
    batch = [event("generate", address, {"source": source, "width": width}) for width in (256, 512)]
    publisher.BatchPublishEvents(events.BatchPublishEventsRequest(events=batch), **OPTIONS)


def associate(fields):
    target, value = fields["association_target"]["resource_address"], {"struct_value": to_struct(fields)}
    metadata.GetMetadata(rows.GetMetadataRequest(uri=target, user_metadata_keys=[KEY]), **OPTIONS)
    for uri, key in ((target, KEY), (fields["thumbnail"]["resource_address"], "thumbnail_metadata")):
        metadata.UpdateMetadata(
            rows.UpdateMetadataRequest(uri=uri, user_metadata_key=key, user_metadata=value), **OPTIONS
        )
    publisher.PublishEvent(events.PublishEventRequest(event=event("associated", target, fields)), **OPTIONS)


def disassociate(target):
    [entry] = listing(target)
    metadata.DeleteMetadata(rows.DeleteMetadataRequest(uri=target, user_metadata_key=KEY), **OPTIONS)
    publisher.PublishEvent(events.PublishEventRequest(event=event("disassociated", target, entry)), **OPTIONS)


@app.route("/v1alpha/thumbnails", methods=["GET", "POST"])
def thumbnails():
    if request.method == "GET":
        return {"thumbnails": listing(request.args["association_target_resource_address"])}
    create(request.json["resource_address"])
    return {"failed": []}, 202


@app.route("/v1alpha/associations", methods=["POST", "DELETE"])
def associations():
    if request.method == "POST":
        associate(request.json)
        return "", 204
    disassociate(request.args["association_target_resource_address"])
    return {"failed": []}


class Methods:
    def CreateThumbnails(self, message, _context):
        create(message.resource_address)
        return pb.CreateThumbnailsResponse()

    def GetThumbnails(self, message, _context):
        reply = pb.GetThumbnailsResponse()
        for entry in listing(message.association_target_resource_address):
            listed = reply.thumbnails.add(
                thumbnail=entry["thumbnail"], association_target=entry["association_target"]
            )
            listed.specification.update(entry["specification"])
        return reply

    def AssociateThumbnail(self, message, _context):
        associate(MessageToDict(message, preserving_proto_field_name=True))
        return pb.AssociateThumbnailResponse(success=True)

    def DisassociateThumbnail(self, message, _context):
        disassociate(message.association_target.resource_address)
        return pb.DisassociateThumbnailResponse()


server = grpc.server(ThreadPoolExecutor(32))
add_ThumbnailServiceServicer_to_server(Methods(), server)
grpc_port = server.add_insecure_port("127.0.0.1:0")
server.start()
for kind, port in (("GRPC", grpc_port), ("HTTP", os.environ["PORT"])):
    print(f'{{"message": "[{kind}] Server listening on", "port": {port}}}', flush=True)
