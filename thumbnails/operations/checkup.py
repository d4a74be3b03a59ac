"""Tries each endpoint and grant that the service needs, in ways that change nothing."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from google.protobuf.struct_pb2 import Value

from thumbnails.clients.channel import open_channel
from thumbnails.clients.credentials import CredentialError
from thumbnails.clients.identity import ServiceIdentity
from thumbnails.clients.listing import Listing
from thumbnails.clients.metadata import Metadata, RetryPolicy
from thumbnails.clients.notifications import OutgoingEvent, Publisher
from thumbnails.clients.rpc import CALL_ERRORS, Code, RpcFailure
from thumbnails.clients.storage import Storage
from thumbnails.clients.thumbnail_api import ThumbnailApi
from thumbnails.clients.trials import Trials, expecting, unused_name
from thumbnails.domain import address, events
from thumbnails.domain.association import Resource
from thumbnails.domain.specification import ImageSpecification
from thumbnails.domain.template import DestinationTemplate, TemplateError

_TIMEOUT_SECONDS = 10
_UNTRIABLE = {
    "receive storage events": "without consume-all-storage-create-events and consume-all-storage-delete-events, "
    "the broker drops them without a word",
    "triage dead letters": "`thumbnails dead-letters list` tries inspect-and-replay-all-dlq",
}

_Trial = tuple[str, Callable[[], object]]


class Status(StrEnum):
    OK = "ok"
    FAILED = "failed"
    NOT_TRIED = "not_tried"


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    status: Status
    detail: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Checkup:
    """What is None is not part of this process's settings, and is left out."""

    identity: ServiceIdentity
    storage_endpoint: str
    consumer_endpoint: str | None
    publisher_endpoint: str | None
    api_endpoint: str | None
    prefixes: Sequence[str]
    template: DestinationTemplate | None

    def run(self) -> Iterator[Check]:
        try:
            self.identity.wait_until_ready(timeout_seconds=0)
        except CredentialError as error:
            yield Check("service token", Status.FAILED, str(error))
            return
        yield Check("service token", Status.OK)
        trials = [*self._storage_trials(), *self._notification_trials(), *self._api_trials()]
        with ThreadPoolExecutor(16) as threads:
            yield from threads.map(_checked, trials)
        if not self.prefixes:
            yield Check("Storage's grants", Status.NOT_TRIED, "no watched prefix says where to try them")
        if self.consumer_endpoint:
            yield from (Check(name, Status.NOT_TRIED, why) for name, why in _UNTRIABLE.items())

    def _storage_trials(self) -> Iterator[_Trial]:
        connection = open_channel(self.storage_endpoint), self.identity, _TIMEOUT_SECONDS
        storage, trials = Storage(*connection), Trials(*connection)
        metadata = Metadata(*connection, RetryPolicy(attempts=1))

        def write_metadata(target: str) -> None:
            update = partial(
                metadata.update, target, "thumbnails_doctor", Value(bool_value=True), unused_name()
            )
            expecting(Code.FAILED_PRECONDITION, update)

        yield f"reach Storage at {self.storage_endpoint}", Listing(*connection).top_level_folders
        for prefix in self.prefixes:
            source = address.canonical(f"{prefix}{unused_name()}.png")
            yield f"read files in {prefix}", partial(storage.identity_of, source)
            yield f"read metadata in {prefix}", partial(metadata.listing, source)
            yield f"write metadata in {prefix}", partial(write_metadata, source)
            if self.template:
                for action, trial in (
                    ("write", trials.write),
                    ("annotate", write_metadata),
                    ("delete", storage.delete),
                ):
                    yield (
                        f"{action} thumbnails of {prefix}",
                        partial(_at_destination, self.template, source, trial),
                    )

    def _notification_trials(self) -> Iterator[_Trial]:
        if endpoint := self.consumer_endpoint:
            trials = Trials(open_channel(endpoint), self.identity, _TIMEOUT_SECONDS)
            yield f"consume queues at {endpoint}", trials.consume
            if self.prefixes:
                yield (
                    f"create queues at {endpoint}",
                    partial(trials.create_queue, events.storage_queue(self.prefixes)),
                )
        if endpoint := self.publisher_endpoint:
            publisher = Publisher(open_channel(endpoint), self.identity, _TIMEOUT_SECONDS)
            for event_type in (events.GENERATE, events.ASSOCIATED, events.DISASSOCIATED):
                event = OutgoingEvent(event_type, f"{unused_name()}://nowhere/nothing", {"probe": True})
                yield f"publish {event_type} at {endpoint}", partial(publisher.publish, event)

    def _api_trials(self) -> Iterator[_Trial]:
        if endpoint := self.api_endpoint:
            api = ThumbnailApi(open_channel(endpoint), self.identity, _TIMEOUT_SECONDS)
            yield f"reach the API at {endpoint}", api.check_health


def _at_destination(template: DestinationTemplate, source: str, trial: Callable[[str], object]) -> None:
    trial(template.render(Resource(source, source), ImageSpecification()))


def _checked(trial: _Trial) -> Check:
    name, call = trial
    try:
        call()
    except (*CALL_ERRORS, TemplateError) as error:
        is_denied = isinstance(error, RpcFailure) and error.code is Code.PERMISSION_DENIED
        return Check(
            name,
            Status.FAILED,
            f"the service identity lacks the grant ({error})" if is_denied else str(error),
        )
    return Check(name, Status.OK)
