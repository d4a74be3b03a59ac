"""Which thumbnails are ours to delete, and which of them are up to date."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from thumbnails.domain import address
from thumbnails.domain.association import Association, Resource, TargetType
from thumbnails.domain.entries import Entry
from thumbnails.domain.events import check_destination
from thumbnails.domain.specification import ImageSpecification
from thumbnails.domain.template import DestinationTemplate

# The identity of the object now at an address, or None if there is none.
IdentityOf = Callable[[str], str | None]


@dataclass(frozen=True, slots=True, eq=False)
class Generated:
    """A thumbnail at an address that only this service writes."""

    thumbnail: Resource
    source: Resource
    specification: ImageSpecification
    location: bytes
    # 0 for the current template.
    template_age: int
    # None for a thumbnail that was ordered, and perhaps uploaded, but is not listed.
    entry: Entry | None

    def is_current(self, source_identity: str, identity_of: IdentityOf) -> bool:
        """Does its entry hold the source's identity and the thumbnail's? Only the second costs a look-up."""
        return (
            self.entry is not None
            and self.shows(source_identity)
            and self.thumbnail.identity == (identity_of(self.thumbnail.address) or "").strip()
        )

    def shows(self, source_identity: str) -> bool:
        return self.source.identity == source_identity.strip()

    def was_overwritten_by(self, later: "Generated") -> bool:
        """For a Storage whose Write and Stat spell an identity differently, where no entry ever looks current."""
        return self.location == later.location and self.thumbnail.identity != later.thumbnail.identity

    def competes_with(self, other: "Generated") -> bool:
        return self.specification == other.specification or self.location == other.location


@dataclass(frozen=True, slots=True)
class Ownership:
    """A stored type is only the caller's word. The proof is that a template renders the thumbnail's address."""

    templates: Sequence[DestinationTemplate]

    def of_entries(self, source_address: str, entries: Iterable[Entry]) -> list[Generated]:
        claims = ((entry.as_conversion(), entry) for entry in entries)
        return [
            generated
            for association, entry in claims
            if association and (generated := self.of(source_address, association, entry))
        ]

    def of(self, source_address: str, claim: Association, entry: Entry | None = None) -> Generated | None:
        specification, location = claim.specification, address.location(claim.thumbnail.address)
        if not (
            isinstance(specification, ImageSpecification)
            and claim.target_type is TargetType.FILE
            # No generate message can carry any other quality.
            and 0 <= specification.quality < 2**32
            and specification.quality % 1 == 0
            and address.location(claim.target.address) == address.location(source_address)
        ):
            return None
        for age, template in enumerate(self.templates):
            try:
                if address.location(template.render(claim.target, specification)) == location:
                    check_destination(source_address, claim.thumbnail.address)
                    return Generated(claim.thumbnail, claim.target, specification, location, age, entry)
            except ValueError:
                continue
        return None


@dataclass(frozen=True, slots=True)
class Survey:
    """A live source's generated thumbnails, sorted by what should happen to them."""

    kept: list[Generated]
    # A kept thumbnail has their specification or their address.
    superseded: list[Generated]
    stale: list[Generated]


def survey(generated: Iterable[Generated], source_identity: str, identity_of: IdentityOf) -> Survey:
    result, taken = Survey([], [], []), set[ImageSpecification | bytes]()
    # Of two current rivals, every replica must keep the same one, or each would remove the other's.
    ranked = sorted(
        generated, key=lambda one: (one.template_age, one.location, (one.entry and one.entry.key) or "")
    )
    others = []
    for one in ranked:
        if taken.isdisjoint((one.specification, one.location)) and one.is_current(
            source_identity, identity_of
        ):
            taken.update((one.specification, one.location))
            result.kept.append(one)
        else:
            others.append(one)
    for one in others:
        (result.stale if taken.isdisjoint((one.specification, one.location)) else result.superseded).append(
            one
        )
    return result
