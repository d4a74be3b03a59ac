"""The four operations under /v1alpha."""

from dataclasses import dataclass
from typing import Any

from flask import Blueprint, Response

from thumbnails.api.rest import shapes
from thumbnails.api.rest.exchange import BAD_QUERY, body_as, callers_token, error_body, query_as, reply
from thumbnails.api.wiring import Service
from thumbnails.domain.association import Resource, TargetType
from thumbnails.domain.entries import Entry, Filter
from thumbnails.domain.orders import Order
from thumbnails.domain.specification import ImageSpecification, ManualSpecification, Specification
from thumbnails.service import validation
from thumbnails.service.associate import AssociationFailure
from thumbnails.service.errors import Reason, Refusal, callers_fault, invalid

THUMBNAILS, ASSOCIATIONS = "/v1alpha/thumbnails", "/v1alpha/associations"


@dataclass(frozen=True, slots=True)
class Operations:
    service: Service

    def blueprint(self) -> Blueprint:
        blueprint = Blueprint("v1alpha", __name__)
        blueprint.post(THUMBNAILS)(self.create)
        blueprint.get(THUMBNAILS)(self.get)
        blueprint.post(ASSOCIATIONS)(self.associate)
        blueprint.delete(ASSOCIATIONS)(self.disassociate)
        return blueprint

    def create(self) -> Response:
        store, creator = self.service.store.for_caller(callers_token()), self.service.creator
        body = body_as(shapes.CreateRequest)
        specifications = self._requested(body.specifications or [])
        validation.check_source_address(body.resource_address)
        orders = creator.create(store, body.resource_address, specifications)
        succeeded = [
            _about(order, thumbnail=order.thumbnail.to_fields()) for order in orders if not order.error
        ]
        failed = [_about(order, error_message=order.error) for order in orders if order.error]
        return reply({"succeeded": succeeded, "failed": failed}, 200 if creator.is_synchronous else 202)

    def get(self) -> Response:
        store = self.service.store.for_caller(callers_token())
        parameters = dict(query_as(shapes.GetQuery))
        target = parameters.pop("association_target_resource_address")
        wanted = Filter(**parameters)
        validation.check_query(BAD_QUERY, target, wanted)
        return reply(
            {"thumbnails": [_listed(target, entry) for entry in self.service.query(store, target, wanted)]}
        )

    def associate(self) -> Response:
        store = self.service.store.for_caller(callers_token())
        body = body_as(shapes.AssociateRequest)
        association = validation.valid_association(
            body.thumbnail.resource(),
            body.association_target.resource(),
            body.target_type,
            self._described(body),
        )
        try:
            self.service.associator.associate(store, association)
        except AssociationFailure as failure:
            label, refusal = "Failed to associate thumbnail: ", callers_fault(failure.cause)
            # NVIDIA's clients expect 500 for a denial here, where other operations give 403.
            if refusal and refusal.reason is not Reason.FORBIDDEN:
                raise Refusal(refusal.reason, f"{label}{refusal}") from None
            return reply(error_body(f"{label}{failure}"), 500)
        return Response(status=204)

    def disassociate(self) -> Response:
        store = self.service.store.for_caller(callers_token())
        query = query_as(shapes.DisassociateQuery)
        try:
            result = self.service.disassociator.disassociate(
                store,
                query.association_target_resource_address,
                query.thumbnail_resource_address,
                query.target_type,
            )
        except Refusal as refusal:
            if refusal.reason is not Reason.STORAGE_UNAVAILABLE:
                raise
            return reply({"succeeded": [], "failed": []}, 502)
        if result and result.error:
            return reply(
                {"succeeded": [], "failed": [{**result.thumbnail.to_fields(), "error": result.error}]}, 502
            )
        return reply({"succeeded": [result.thumbnail.to_fields()] if result else [], "failed": []})

    def _requested(self, wrapped: list[shapes.WrappedSpecification]) -> list[ImageSpecification]:
        resolve = self.service.creator.resolve
        given = {
            index: resolve(**vars(one.image_to_image))
            for index, one in enumerate(wrapped)
            if one.image_to_image
        }
        for index, specification in given.items():
            validation.check_ranges(f"specification {index}: ", specification, ["quality", "width", "height"])
        for index in range(len(wrapped)):
            if index not in given:
                raise invalid(
                    f"specifications[{index}]: only image_to_image specifications are supported for "
                    "CreateThumbnails; the image_to_image field must be set"
                )
        return list(given.values())

    def _described(self, body: shapes.AssociateRequest) -> Specification | None:
        if body.specification is None:
            return None
        fields = {name: value for name, value in vars(body.specification).items() if name != "type"}
        is_manual = isinstance(body.specification, shapes.ManualSpecification)
        return ManualSpecification(**fields) if is_manual else self.service.creator.resolve(**fields)


def _about(order: Order, **outcome: Any) -> dict[str, Any]:
    return {"specification": {"image_to_image": order.specification.to_fields()}, **outcome}


def _listed(target_address: str, entry: Entry) -> dict[str, Any]:
    fields = {
        "target_type": entry.target_type or TargetType.FILE,
        "association_target": Resource(target_address, entry.target.identity).to_fields(),
        "thumbnail": entry.thumbnail.to_fields(),
        "specification": entry.specification,
        "create_time": entry.create_time,
    }
    return {name: value for name, value in fields.items() if value is not None}
