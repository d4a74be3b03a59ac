"""The methods of ThumbnailService and ReconcileService."""

from dataclasses import dataclass

from thumbnails.api.rpc import messages
from thumbnails.api.wiring import Service
from thumbnails.clients.rpc import CALL_ERRORS
from thumbnails.clients.thumbnail_api import specification_message
from thumbnails.domain.events import GenerateMessage
from thumbnails.domain.failures import Failure
from thumbnails.domain.structs import from_struct
from thumbnails.pb import thumbnail_service_pb2 as pb
from thumbnails.pb.reconcile_pb2 import ReconcileRequest, ReconcileResponse
from thumbnails.service import validation
from thumbnails.service.associate import AssociationFailure
from thumbnails.service.errors import Reason, Refusal, callers_fault, invalid
from thumbnails.service.store import Store


@dataclass(frozen=True, slots=True)
class Caller:
    store: Store
    reconcile_round: int


@dataclass(frozen=True, slots=True)
class Methods:
    service: Service

    def create(self, request: pb.CreateThumbnailsRequest, caller: Caller) -> pb.CreateThumbnailsResponse:
        creator = self.service.creator
        validation.check_source_address(request.resource_address)
        validation.check_specification_count(len(request.specifications))
        specifications = [
            messages.requested_specification(index, message, creator)
            for index, message in enumerate(request.specifications)
        ]
        response = pb.CreateThumbnailsResponse()
        for order in creator.create(caller.store, request.resource_address, specifications):
            specification = specification_message(order.specification)
            if order.error:
                response.failed.add(specification=specification, error_message=order.error)
            else:
                response.succeeded.add(specification=specification, thumbnail=order.thumbnail.to_fields())
        return response

    def get(self, request: pb.GetThumbnailsRequest, caller: Caller) -> pb.GetThumbnailsResponse:
        target, wanted = request.association_target_resource_address, messages.filter_in(request)
        validation.check_query("", target, wanted)
        response = pb.GetThumbnailsResponse()
        for entry in self.service.query(caller.store, target, wanted):
            messages.add_entry(response, target, entry)
        return response

    def associate(
        self, request: pb.AssociateThumbnailRequest, caller: Caller
    ) -> pb.AssociateThumbnailResponse:
        association = validation.valid_association(
            messages.resource_in(request, "thumbnail"),
            messages.resource_in(request, "association_target"),
            messages.target_type_of(request.target_type),
            messages.described_specification(request.specification, self.service.creator),
        )
        try:
            self.service.associator.associate(caller.store, association, caller.reconcile_round)
        except AssociationFailure as failure:
            if (refusal := callers_fault(failure.cause)) and refusal.reason is Reason.UNAUTHENTICATED:
                raise refusal from None
            kind = "RETRYABLE" if failure.is_retryable else "PERMANENT"
            return pb.AssociateThumbnailResponse(
                error_message=str(failure), failure_kind=f"ASSOCIATION_FAILURE_KIND_{kind}"
            )
        return pb.AssociateThumbnailResponse(success=True)

    def disassociate(
        self, request: pb.DisassociateThumbnailRequest, caller: Caller
    ) -> pb.DisassociateThumbnailResponse:
        result = self.service.disassociator.disassociate(
            caller.store,
            messages.resource_in(request, "association_target").address,
            messages.resource_in(request, "thumbnail").address,
            messages.target_type_of(request.target_type),
        )
        response = pb.DisassociateThumbnailResponse()
        if result:
            outcomes = response.failed if result.error else response.succeeded
            outcomes.add(thumbnail=result.thumbnail.to_fields(), error_message=result.error)
        return response

    def reconcile(self, request: ReconcileRequest, caller: Caller) -> ReconcileResponse:
        validation.check_source_address(request.resource_address)
        validation.check_specification_count(len(request.messages))
        try:
            undone = [GenerateMessage.from_message(from_struct(message)) for message in request.messages]
            self.service.reconciler.after_stale_read(
                caller.store, request.resource_address, undone, caller.reconcile_round
            )
        except Failure as failure:
            raise invalid(f"messages: {failure}") from None
        except CALL_ERRORS as error:
            raise callers_fault(error) or Refusal(Reason.TRY_AGAIN, f"reconcile failed: {error}") from None
        return ReconcileResponse()
