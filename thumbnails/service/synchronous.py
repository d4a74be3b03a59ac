"""Synchronous mode: thumbnails are made and associated before the reply, with no broker and no worker."""

from collections.abc import Sequence
from dataclasses import dataclass

from thumbnails.clients.rpc import RpcFailure
from thumbnails.domain.association import Association, Resource
from thumbnails.domain.bounds import Bounds
from thumbnails.domain.events import GenerateMessage
from thumbnails.domain.failures import Failure, FailureClass
from thumbnails.domain.orders import Order, plan
from thumbnails.domain.specification import ImageSpecification
from thumbnails.domain.template import DestinationTemplate
from thumbnails.generation import Generation
from thumbnails.service.associate import AssociationFailure, Associator
from thumbnails.service.converters import Converters
from thumbnails.service.errors import Reason, Refusal, callers_fault
from thumbnails.service.store import Store

# The outputs of one decode are all in memory at once.
_OUTPUTS_PER_DECODE = 10
_SOURCES_FAULT = {FailureClass.UNSUPPORTED_FORMAT, FailureClass.DECODE, FailureClass.ENCODE}


@dataclass(frozen=True, slots=True, kw_only=True)
class SynchronousMaker:
    template: DestinationTemplate
    bounds: Bounds
    converters: Converters
    associator: Associator
    # The caller's token reads the source. The service's own writes, as a worker would.
    own_store: Store

    def make(
        self, store: Store, source: Resource, specifications: Sequence[ImageSpecification]
    ) -> list[Order]:
        """Raises a Refusal if nothing was made."""
        orders = plan(self.template, source, specifications)
        planned = [order for order in orders if not order.error]
        refusal = Refusal(Reason.UNPROCESSABLE, str(orders[0].error))
        # The slot is taken before the download, so that waiting requests hold no source in memory.
        with self.converters.reserve() as converter:
            generation = Generation(
                sources=store.objects,
                destinations=self.own_store.objects,
                bounds=self.bounds,
                render=converter.render,
                associate=self._associate,
                report_stale_source=lambda _messages: None,
            )
            for start in range(0, len(planned), _OUTPUTS_PER_DECODE):
                batch = planned[start : start + _OUTPUTS_PER_DECODE]
                outcomes = generation.run([order.message(source) for order in batch])
                for order, outcome in zip(batch, outcomes, strict=True):
                    if outcome.failure:
                        problem = _refusal_for(outcome.failure)
                        order.fail(str(problem), problem.reason is Reason.TRY_AGAIN)
                        refusal = refusal if refusal.reason is Reason.TRY_AGAIN else problem
                    elif outcome.thumbnail:
                        order.thumbnail = outcome.thumbnail
        if all(order.error for order in orders):
            raise refusal
        return orders

    def _associate(self, message: GenerateMessage, thumbnail: Resource) -> None:
        association = Association(thumbnail, message.source, message.target_type, message.specification)
        try:
            self.associator.associate(self.own_store, association)
        except AssociationFailure as failure:
            raise Failure(FailureClass.ASSOCIATE, str(failure), failure.is_retryable) from None


def _refusal_for(failure: Failure) -> Refusal:
    cause = failure.__context__
    if failure.failure_class is FailureClass.DOWNLOAD and isinstance(cause, RpcFailure):
        refusal = callers_fault(cause)
        if refusal:
            return refusal
    is_final = failure.failure_class in _SOURCES_FAULT and not failure.retryable
    return Refusal(
        Reason.UNPROCESSABLE if is_final else Reason.TRY_AGAIN, f"{failure.failure_class}: {failure}"
    )
