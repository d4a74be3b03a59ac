"""Making thumbnails because a caller asks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from thumbnails.clients.rpc import RpcFailure
from thumbnails.domain import address
from thumbnails.domain.association import Resource
from thumbnails.domain.orders import Order
from thumbnails.domain.specification import ImageSpecification
from thumbnails.service.dispatch import Dispatcher
from thumbnails.service.errors import Reason, Refusal, callers_fault
from thumbnails.service.store import Store
from thumbnails.service.synchronous import SynchronousMaker


@dataclass(frozen=True, slots=True)
class Creator:
    # One for each configured size.
    specifications: Sequence[ImageSpecification]
    maker: Dispatcher | SynchronousMaker

    @property
    def is_synchronous(self) -> bool:
        return isinstance(self.maker, SynchronousMaker)

    def resolve(self, **given: Any) -> ImageSpecification:
        """A specification with the deployment's defaults for what is None or left out. Its sides default to 256."""
        fields = {name: value for name, value in given.items() if value is not None}
        return replace(self.specifications[0], **{"width": 256, "height": 256, **fields})

    def create(
        self, store: Store, source_address: str, specifications: Sequence[ImageSpecification] = ()
    ) -> list[Order]:
        """The request has been validated. Raises a Refusal unless at least one order succeeds."""
        # Storage keeps metadata under the address without its query, which may also hold a signature.
        source = self._current_version(store, address.without_query(address.canonical(source_address)))
        specifications = specifications or self.specifications
        if isinstance(self.maker, SynchronousMaker):
            return self.maker.make(store, source, specifications)
        orders = self.maker.dispatch(source, specifications)
        if all(order.error for order in orders):
            message = f"all {len(orders)} thumbnail generate publishes failed: {orders[0].error}"
            raise Refusal(Reason.NOT_DISPATCHED, message)
        return orders

    def _current_version(self, store: Store, source_address: str) -> Resource:
        try:
            identity = store.objects.identity_of(source_address)
        except RpcFailure as failure:
            message = f"storage Stat failed before any work was dispatched: {failure}"
            reason = Reason.TRY_AGAIN if self.is_synchronous else Reason.NOT_DISPATCHED
            raise callers_fault(failure) or Refusal(reason, message) from None
        if identity is None:
            raise Refusal(
                Reason.NOT_FOUND, "resource_address was not found in storage; cannot generate thumbnails"
            )
        return Resource(source_address, identity)
