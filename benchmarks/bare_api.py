"""The least that could serve the API: the same Storage and Notification calls, with no validation and no telemetry.

Run under gunicorn's threaded worker, as ours is. It handles only what benchmarks/calls.py sends.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
from flask import Flask, request
from google.protobuf.json_format import MessageToDict

from thumbnails.clients.channel import open_channel
from thumbnails.domain.structs import from_value
from thumbnails.pb import event_publisher_pb2, fileobject_service_pb2, metadata_pb2
from thumbnails.pb import thumbnail_service_pb2 as pb
from thumbnails.pb import thumbnail_service_pb2_grpc as services
from thumbnails.pb.event_publisher_pb2_grpc import EventPublishingServiceStub
from thumbnails.pb.fileobject_service_pb2_grpc import FileObjectServiceStub
from thumbnails.pb.metadata_pb2_grpc import MetadataServiceStub

_storage = open_channel(os.environ["STORAGE_GRPC_ENDPOINT"])
_objects, _metadata = FileObjectServiceStub(_storage), MetadataServiceStub(_storage)
_publisher = EventPublishingServiceStub(open_channel(os.environ["NOTIFICATIONS_EVENT_AGGREGATION_ENDPOINT"]))
_KEY = "thumbnail_64x64_PNG_bare"
_TARGET = "association_target_resource_address"


def _options(authorization: str) -> dict[str, Any]:
    return {"timeout": 30, "metadata": (("authorization", authorization), ("cache-control", "no-cache"))}


def _event(event_type: str, message: dict[str, Any]) -> event_publisher_pb2.Event:
    event = event_publisher_pb2.Event(event_type=event_type, resource={"resource_id": "bare://nowhere/a"})
    event.message.update(message)
    event.occurred_at.GetCurrentTime()
    return event


def _entries(target: str, options: dict[str, Any]) -> list[Any]:
    query = metadata_pb2.QueryMetadataRequest(resource_location={"resource_address": target})
    return [entry for page in _metadata.QueryMetadata(query, **options) for entry in page.results]


def _associate(target: str, thumbnail: str, fields: dict[str, Any], options: dict[str, Any]) -> None:
    _metadata.GetMetadata(metadata_pb2.GetMetadataRequest(uri=target, user_metadata_keys=[_KEY]), **options)
    for uri, key in ((target, _KEY), (thumbnail, "thumbnail_metadata")):
        update = metadata_pb2.UpdateMetadataRequest(uri=uri, user_metadata_key=key)
        update.user_metadata.struct_value.update(fields)
        _metadata.UpdateMetadata(update, **options)
    _publisher.PublishEvent(
        event_publisher_pb2.PublishEventRequest(event=_event("bare.linked", fields)), **options
    )


def _disassociate(target: str, options: dict[str, Any]) -> Any:
    [entry] = _entries(target, options)
    removal = metadata_pb2.DeleteMetadataRequest(uri=target, user_metadata_key=entry.user_metadata_key)
    _metadata.DeleteMetadata(removal, **options)
    fields = from_value(entry.user_metadata.value)
    _publisher.PublishEvent(
        event_publisher_pb2.PublishEventRequest(event=_event("bare.unlinked", fields)), **options
    )
    return fields["thumbnail"]


def _create(address: str, options: dict[str, Any]) -> None:
    info = _objects.Stat(
        fileobject_service_pb2.StatRequest(resource_address=address), **options
    ).resource_info
    source = {"resource_address": address, "resource_identity": info.resource_identity.encoded_identity}
    events = [
        _event("bare.generate", {"source": source, "width": side, "height": side}) for side in (256, 512)
    ]
    _publisher.BatchPublishEvents(event_publisher_pb2.BatchPublishEventsRequest(events=events), **options)


app = Flask(__name__)


@app.route("/v1alpha/thumbnails", methods=["GET", "POST"])
def thumbnails() -> Any:
    options = _options(request.headers["authorization"])
    if request.method == "POST":
        _create(request.json["resource_address"], options)
        return {"failed": []}, 202
    return {
        "thumbnails": [
            from_value(entry.user_metadata.value) for entry in _entries(request.args[_TARGET], options)
        ]
    }


@app.route("/v1alpha/associations", methods=["POST", "DELETE"])
def associations() -> Any:
    options = _options(request.headers["authorization"])
    if request.method == "DELETE":
        return {"succeeded": [_disassociate(request.args[_TARGET], options)], "failed": []}
    body = request.json
    _associate(
        body["association_target"]["resource_address"], body["thumbnail"]["resource_address"], body, options
    )
    return "", 204


class _Servicer(services.ThumbnailServiceServicer):
    def GetThumbnails(self, request: Any, context: Any) -> Any:
        reply = pb.GetThumbnailsResponse()
        for entry in _entries(request.association_target_resource_address, self._options(context)):
            fields = entry.user_metadata.value.struct_value.fields
            reply.thumbnails.add(
                target_type=pb.TARGET_TYPE_FILE,
                association_target=from_value(fields["association_target"]),
                thumbnail=from_value(fields["thumbnail"]),
                specification=fields["specification"].struct_value,
                create_time=fields["create_time"].string_value,
            )
        return reply

    def AssociateThumbnail(self, request: Any, context: Any) -> Any:
        fields = MessageToDict(request, preserving_proto_field_name=True)
        addresses = request.association_target.resource_address, request.thumbnail.resource_address
        _associate(*addresses, fields, self._options(context))
        return pb.AssociateThumbnailResponse(success=True)

    def DisassociateThumbnail(self, request: Any, context: Any) -> Any:
        thumbnail = _disassociate(request.association_target.resource_address, self._options(context))
        return pb.DisassociateThumbnailResponse(succeeded=[{"thumbnail": thumbnail}])

    def CreateThumbnails(self, request: Any, context: Any) -> Any:
        _create(request.resource_address, self._options(context))
        return pb.CreateThumbnailsResponse()

    def _options(self, context: Any) -> dict[str, Any]:
        return _options(dict(context.invocation_metadata())["authorization"])


_server = grpc.server(ThreadPoolExecutor(32))
services.add_ThumbnailServiceServicer_to_server(_Servicer(), _server)
_server.add_insecure_port(os.environ["GRPC_PORT"])
_server.start()
