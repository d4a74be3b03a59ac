"""From a source and its specifications to generate messages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from thumbnails.domain import address
from thumbnails.domain.association import Resource
from thumbnails.domain.events import GenerateMessage, check_destination
from thumbnails.domain.specification import ImageSpecification
from thumbnails.domain.template import DestinationTemplate

_NOWHERE = Resource("")


@dataclass(slots=True)
class Order:
    """One wanted thumbnail, and what has become of it so far."""

    specification: ImageSpecification
    # Its address, unless none could be rendered. It has an identity only once it is made.
    thumbnail: Resource = _NOWHERE
    error: str | None = None
    is_retryable: bool = False

    def fail(self, error: str, is_retryable: bool = False) -> None:
        self.error, self.is_retryable = error, is_retryable

    def message(self, source: Resource) -> GenerateMessage:
        return GenerateMessage(source, self.thumbnail.address, self.specification)


def plan(
    template: DestinationTemplate, source: Resource, specifications: Iterable[ImageSpecification]
) -> list[Order]:
    """One order for each specification. Those that can have no destination of their own have already failed."""
    orders, claimed = [], dict[str, ImageSpecification]()
    for specification in specifications:
        if specification.quality < 0:  # PNG and GIF take any quality, but a worker reads no negative one.
            specification = replace(specification, quality=0)
        orders.append(order := Order(specification))
        try:
            destination = template.render(source, specification)
            check_destination(source.address, destination)
        except ValueError as error:
            order.fail(f"destination template render failed: {error}")
            continue
        order.thumbnail = Resource(destination)
        if claimed.setdefault(destination, specification) != specification:
            order.fail(
                f"an earlier, different specification has the same destination, {destination}; "
                "THUMBNAIL_PATH_TEMPLATE can tell them apart with {transform}, {crop} and {quality}"
            )
    return orders


def watched_spelling(source_address: str, prefixes: Sequence[str]) -> str | None:
    """The address, spelled so that the broker routes it to a queue on these prefixes; None if it is under none.

    The broker compares text. So where the canonical spelling differs from a prefix's, the prefix's is used.
    """
    canonical = address.canonical(source_address)
    if not prefixes or any(address.is_under(canonical, prefix) for prefix in prefixes):
        return canonical
    for prefix in prefixes:
        start = address.segments(prefix)
        respelled = "/".join([*start, *address.segments(canonical)[len(start) :]])
        if address.location(respelled) == address.location(canonical):
            return respelled
    return None
