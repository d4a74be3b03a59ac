"""The worker's calls to the API process."""

from collections.abc import Sequence
from typing import Any

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from thumbnails.clients.credentials import Credential
from thumbnails.clients.rpc import Client, Code, RpcFailure
from thumbnails.domain.association import Resource
from thumbnails.domain.events import ROUND_HEADER, GenerateMessage
from thumbnails.domain.failures import Failure, FailureClass
from thumbnails.domain.specification import ImageSpecification
from thumbnails.domain.structs import to_struct
from thumbnails.pb import thumbnail_service_pb2 as pb
from thumbnails.pb.reconcile_pb2 import ReconcileRequest
from thumbnails.pb.reconcile_pb2_grpc import ReconcileServiceStub
from thumbnails.pb.thumbnail_service_pb2_grpc import ThumbnailServiceStub


class ThumbnailApi(Client):
    def __init__(self, channel: grpc.Channel, credential: Credential, timeout_seconds: float) -> None:
        super().__init__(credential, timeout_seconds)
        self._thumbnails = ThumbnailServiceStub(channel)
        self._reconcile = ReconcileServiceStub(channel)
        self._health: Any = HealthStub(channel)

    def check_health(self) -> None:
        """Raises UNAVAILABLE unless the API is serving."""
        reply = self._call("Check", lambda options: self._health.Check(HealthCheckRequest(), **options))
        if reply.status != HealthCheckResponse.SERVING:
            raise RpcFailure(Code.UNAVAILABLE, "the API is not serving")

    def check_metadata(self, target_address: str) -> None:
        """Raises unless the API can read Storage's metadata, which has a backend of its own."""
        request = pb.GetThumbnailsRequest(association_target_resource_address=target_address)
        self._call("GetThumbnails", lambda options: self._thumbnails.GetThumbnails(request, **options))

    def associate(self, message: GenerateMessage, thumbnail: Resource) -> None:
        """Besides a call's own errors, raises an `associate` Failure if the API answers that it failed."""
        request = pb.AssociateThumbnailRequest(
            thumbnail=thumbnail.to_fields(),
            association_target=message.source.to_fields(),
            target_type=f"TARGET_TYPE_{message.target_type}",
            specification=specification_message(message.specification),
        )
        reply = self._call(
            "AssociateThumbnail",
            lambda options: self._thumbnails.AssociateThumbnail(request, **options),
            _round_header(message.reconcile_round),
        )
        if not reply.success:
            # A kind that we do not know is retried, so that no other version can make us drop work.
            retryable = reply.failure_kind != pb.ASSOCIATION_FAILURE_KIND_PERMANENT
            raise Failure(FailureClass.ASSOCIATE, reply.error_message or "association failed", retryable)

    def report_stale_source(self, messages: Sequence[GenerateMessage]) -> None:
        """Tell the API that the version in these messages is gone, so that it can order the current one."""
        request = ReconcileRequest(
            resource_address=messages[0].source.address,
            messages=[to_struct(message.to_message()) for message in messages],
        )
        try:
            self._call(
                "Reconcile",
                lambda options: self._reconcile.Reconcile(request, **options),
                _round_header(max(message.reconcile_round for message in messages)),
            )
        except RpcFailure as failure:
            if failure.code is not Code.UNIMPLEMENTED:
                raise


def specification_message(specification: ImageSpecification) -> pb.ThumbnailSpecification:
    return pb.ThumbnailSpecification(
        image_to_image=pb.ImageToImageSpecification(
            processor_identity=pb.PROCESSOR_IDENTITY_IMAGE_TO_IMAGE,
            encoding_format=f"IMAGE_ENCODING_FORMAT_{specification.encoding_format}",
            width=specification.width,
            height=specification.height,
            transform_type=f"TRANSFORM_TYPE_{specification.transform_type}",
            crop_strategy=f"CROP_STRATEGY_{specification.crop_strategy}",
            quality=int(specification.quality),
            preserve_aspect_ratio=specification.preserve_aspect_ratio,
        )
    )


def _round_header(reconcile_round: int) -> list[tuple[str, str]]:
    return [(ROUND_HEADER, str(reconcile_round))] if reconcile_round else []
