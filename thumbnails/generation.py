"""From a source in Storage to associated thumbnails: download, render, upload, associate."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from opentelemetry import trace

from thumbnails.clients.credentials import CredentialError
from thumbnails.clients.rpc import CALL_ERRORS, Code, RpcFailure, means_outage
from thumbnails.clients.storage import Storage
from thumbnails.domain.association import Resource
from thumbnails.domain.bounds import Bounds
from thumbnails.domain.events import GenerateMessage
from thumbnails.domain.failures import Failure, FailureClass
from thumbnails.domain.specification import Crop, ImageSpecification
from thumbnails.telemetry.logs import log
from thumbnails.telemetry.traces import parent_from, tracer

Render = Callable[[bytes, Sequence[ImageSpecification]], list[bytes | Failure]]


@dataclass(slots=True)
class Outcome:
    """How one message ended. With both a thumbnail and a failure, it was uploaded but not associated."""

    message: GenerateMessage
    span: trace.Span
    thumbnail: Resource | None = None
    failure: Failure | None = None
    # Seconds by stage. Download and convert are shared by the messages of one source.
    stage_seconds: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True, kw_only=True)
class Generation:
    sources: Storage
    destinations: Storage
    bounds: Bounds
    render: Render
    associate: Callable[[GenerateMessage, Resource], None]
    report_stale_source: Callable[[Sequence[GenerateMessage]], None]

    def run(self, messages: Sequence[GenerateMessage]) -> list[Outcome]:
        """Make the thumbnails of one source version from one download and one decode.

        Expected failures are returned, one outcome for each message. An exception is a defect.
        """
        with ExitStack() as spans:
            outcomes = [
                Outcome(message, spans.enter_context(_generate_span(message))) for message in messages
            ]
            for outcome, picture in zip(outcomes, self._pictures(outcomes), strict=True):
                try:
                    self._store(outcome, picture)
                except Failure as failure:
                    outcome.failure = failure
                    outcome.span.set_status(trace.StatusCode.ERROR, failure.reason)
            return outcomes

    def _pictures(self, outcomes: list[Outcome]) -> list[bytes | Failure]:
        try:
            with _stage("download", outcomes), self._failing_as(FailureClass.DOWNLOAD, outcomes[0]):
                source = self._download([outcome.message for outcome in outcomes])
        except Failure as failure:
            return [failure] * len(outcomes)
        specifications = [outcome.message.specification for outcome in outcomes]
        if any(each.crop_strategy is Crop.SMART and not each.transform_type.crops for each in specifications):
            log.debug("The smart crop does not apply to this transform")
        with _stage("convert", outcomes):
            return self.render(source, specifications)

    def _download(self, messages: list[GenerateMessage]) -> bytes:
        source = messages[0].source
        try:
            if source.identity is None:
                return self.sources.read_address(source.address, self.bounds.admit_source)
            return self.sources.read(source.identity, self.bounds.admit_source)
        except RpcFailure as failure:
            if failure.code in (Code.NOT_FOUND, Code.FAILED_PRECONDITION) and source.identity:
                self._report_stale(messages)
            if failure.code is Code.NOT_FOUND:
                raise Failure(FailureClass.SOURCE_MISSING, str(failure)) from None
            raise

    def _report_stale(self, messages: list[GenerateMessage]) -> None:
        try:
            self.report_stale_source(messages)
        except CALL_ERRORS as error:
            reason = f"could not report that the source is gone or replaced: {error}"
            if error.retryable:
                raise Failure(FailureClass.ASSOCIATE, reason, retryable=True) from None
            log.warning("Reconcile was refused", source=messages[0].source.address, reason=reason)

    def _store(self, outcome: Outcome, picture: bytes | Failure) -> None:
        if isinstance(picture, Failure):
            raise picture
        destination = outcome.message.destination
        with _stage("upload", [outcome]), self._failing_as(FailureClass.UPLOAD, outcome):
            outcome.thumbnail = Resource(destination, self.destinations.write(destination, picture))
        with _stage("associate", [outcome]), self._failing_as(FailureClass.ASSOCIATE, outcome):
            self.associate(outcome.message, outcome.thumbnail)

    @contextmanager
    def _failing_as(self, failure_class: FailureClass, outcome: Outcome) -> Iterator[None]:
        try:
            yield
        except CredentialError as error:
            raise Failure(FailureClass.CREDENTIAL, str(error), error.retryable) from None
        except RpcFailure as failure:
            if failure.code is Code.UNAUTHENTICATED and self._is_token_useless(outcome.message.source):
                reason = f"the service token is refused: {failure}"
                raise Failure(FailureClass.CREDENTIAL, reason, retryable=True) from None
            raise Failure(failure_class, str(failure), failure.retryable) from None

    def _is_token_useless(self, source: Resource) -> bool:
        """Then the refusal is an outage. Taken as final, it would drop the whole backlog within seconds."""
        try:
            self.destinations.identity_of(source.address)
        except CALL_ERRORS as error:
            return means_outage(error)
        return False


def _generate_span(message: GenerateMessage) -> trace.Span:
    return tracer.start_span(
        "thumbnail.generate",
        parent_from(message.trace_context),
        attributes={"source": message.source.address, "destination": message.destination},
    )


@contextmanager
def _stage(name: str, outcomes: list[Outcome]) -> Iterator[None]:
    """Shared work gets a span in each message's trace. The calls that it makes appear under the first."""
    started = time.perf_counter()
    with ExitStack() as spans:
        for outcome in reversed(outcomes):
            parent = trace.set_span_in_context(outcome.span)
            spans.enter_context(tracer.start_as_current_span(f"thumbnail.{name}", parent))
        try:
            yield
        finally:
            for outcome in outcomes:
                outcome.stage_seconds[name] = time.perf_counter() - started
