"""Why a file has no thumbnail. It retraces the service's steps, and writes nothing."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from enum import StrEnum

from thumbnails.domain import address
from thumbnails.domain.association import Resource
from thumbnails.domain.bounds import Bounds, OverBound
from thumbnails.domain.conversion import ConversionOptions
from thumbnails.domain.eligibility import Eligibility, Skip
from thumbnails.domain.events import StorageEvent
from thumbnails.domain.failures import Failure
from thumbnails.domain.orders import watched_spelling
from thumbnails.domain.specification import ImageSpecification
from thumbnails.operations.coverage import Coverage
from thumbnails.service.converters import Converter
from thumbnails.service.store import Store

_UNTRIED = "The file is too large to try here; `thumbnails doctor ADDRESS` tries it."
_ESCAPING = "In a file's name, write % as %25, # as %23 and ? as %3F."
_HIDDEN = "It is hidden, so `thumbnails local` and a backfill of its folder skip it."
_WAITING = (
    "Its work may still be queued or have been dead-lettered, or the file came before the service did. "
    "`thumbnails backfill` orders what is missing."
)


class Verdict(StrEnum):
    UP_TO_DATE = "up_to_date"
    OUTSIDE_PREFIXES = "outside_prefixes"
    NO_SUCH_FILE = "no_such_file"
    INELIGIBLE = "ineligible"
    OVER_A_BOUND = "over_a_bound"
    UNDECODABLE = "undecodable"
    NOT_GENERATED_YET = "not_generated_yet"


@dataclass(frozen=True, slots=True)
class Diagnosis:
    verdict: Verdict
    explanation: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Diagnostician:
    prefixes: Sequence[str]
    eligibility: Eligibility
    coverage: Coverage
    options: ConversionOptions
    time_limit_seconds: float
    # What this process can spare for a trial conversion, if that is less than a worker has.
    allowance: Bounds | None = None

    def diagnose(self, store: Store, source_address: str) -> Diagnosis:
        source_address = address.canonical(source_address)
        if watched_spelling(source_address, self.prefixes) is None:
            watched = f"{', '.join(self.prefixes)} (NOTIFICATIONS_QUEUE_RESOURCE_PREFIXES)"
            return Diagnosis(Verdict.OUTSIDE_PREFIXES, f"It is outside the watched prefixes: {watched}.")
        skip = self.eligibility.reason_to_skip(StorageEvent(source_address))
        if skip is Skip.FOLDER:
            return _ineligible(skip)
        if (identity := store.objects.identity_of(source_address)) is None:
            return Diagnosis(Verdict.NO_SUCH_FILE, f"Storage has no file at {source_address}. {_ESCAPING}")
        source, listed = Resource(source_address, identity), self.coverage.listed(store, source_address)
        if not (lacking := self.coverage.lacking(store, source, listed)):
            return Diagnosis(
                Verdict.UP_TO_DATE, "It has every configured thumbnail, and they are up to date."
            )
        return _ineligible(skip) if skip else self._try(store, source, lacking)

    def _try(self, store: Store, source: Resource, lacking: Sequence[ImageSpecification]) -> Diagnosis:
        try:
            finding = (
                "The file converts well."
                if self._converts(store, str(source.identity), lacking)
                else _UNTRIED
            )
        except OverBound as refusal:
            return Diagnosis(Verdict.OVER_A_BOUND, f"It is over a bound: {refusal}.")
        except Failure as failure:
            return Diagnosis(Verdict.UNDECODABLE, f"It cannot be converted: {failure}.")
        sizes = ", ".join(str(specification.size) for specification in lacking)
        cause = _HIDDEN if address.is_hidden_below(source.address, "") else _WAITING
        return Diagnosis(Verdict.NOT_GENERATED_YET, f"Not generated yet: {sizes}. {finding} {cause}")

    def _converts(self, store: Store, identity: str, specifications: Sequence[ImageSpecification]) -> bool:
        """Raises what a worker would. False if the trial is over the allowance alone."""
        bounds = self.options.bounds.within(self.allowance or self.options.bounds)
        try:
            source = store.objects.read(identity, bounds.admit_source)
            with closing(
                Converter(replace(self.options, bounds=bounds), self.time_limit_seconds)
            ) as converter:
                for result in converter.render(source, specifications):
                    if isinstance(result, Failure):
                        raise result
        except OverBound as refusal:
            self.options.bounds.admit(refusal.variable, refusal.figure)
            return False
        return True


def _ineligible(skip: Skip) -> Diagnosis:
    advice = " THUMBNAIL_EXTRA_FORMATS enables more." if skip is Skip.EXTENSION else ""
    return Diagnosis(Verdict.INELIGIBLE, f"It is not eligible: {skip}.{advice}")
