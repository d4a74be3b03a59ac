"""Which of the configured thumbnails a source lacks."""

from collections.abc import Sequence
from dataclasses import dataclass

from thumbnails.domain.association import Resource
from thumbnails.domain.generated import Generated, Ownership, survey
from thumbnails.domain.specification import ImageSpecification
from thumbnails.service.store import Store


@dataclass(frozen=True, slots=True)
class Coverage:
    ownership: Ownership
    specifications: Sequence[ImageSpecification]

    def listed(self, store: Store, source_address: str) -> list[Generated]:
        return self.ownership.of_entries(source_address, store.entries(source_address))

    def lacking(
        self, store: Store, source: Resource, listed: Sequence[Generated]
    ) -> list[ImageSpecification]:
        """Missing, made from another version, deleted, overwritten, or under a previous template."""
        wanted = [one for one in listed if one.template_age == 0 and one.specification in self.specifications]
        current = survey(wanted, str(source.identity), store.objects.identity_of).kept
        have = {one.specification for one in current}
        return [specification for specification in self.specifications if specification not in have]
