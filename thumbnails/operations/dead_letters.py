"""Our entries in the dead-letter queue, which every service of the deployment shares.

A stream shows ten unsettled entries and never says that there are no more. LEAVE would bring an entry straight
back, and enough of those drop it, so whatever is not ours to settle is held while further streams look past it.
"""

import queue
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

import grpc

from thumbnails.clients.credentials import Credential
from thumbnails.clients.rpc import Code, RpcFailure
from thumbnails.clients.triage import DeadLetter, Inbox, TriageStream
from thumbnails.domain.events import Queue, text_at
from thumbnails.domain.structs import from_struct
from thumbnails.pb.event_consumer_pb2 import ManageDeadLetteredEventsRequest as Request
from thumbnails.pb.event_consumer_pb2 import ManageDeadLetteredEventsResponse as Response

_WINDOW = 10
_MAX_STREAMS = 10
MOST_IN_VIEW = _WINDOW * _MAX_STREAMS
_ANSWER_TIMEOUT_SECONDS = 30


class Action(Enum):
    REPLAY = Request.ACTION_REPLAY
    DISCARD = Request.ACTION_DISCARD


@dataclass(frozen=True, slots=True)
class Entry:
    event_type: str
    source: str
    destination: str
    reason: str
    deliveries: int
    dead_lettered_at: str
    # `listed`, `replayed`, `discarded`, or the broker's word for why the entry stays.
    outcome: str
    detail: str = ""

    @property
    def has_failed(self) -> bool:
        return self.outcome not in ("listed", "replayed", "discarded")


class Triage:
    """One pass over the queue."""

    def __init__(
        self, channel: grpc.Channel, credential: Credential, ours: Sequence[Queue], quiet_seconds: float
    ) -> None:
        self._channel, self._credential, self._quiet_seconds = channel, credential, quiet_seconds
        self._origins = {(each.id, event_type) for each in ours for event_type in each.event_types}
        self._inbox: Inbox = queue.SimpleQueue()
        self._held: Counter[TriageStream] = Counter()
        self._awaited: dict[tuple[TriageStream, int], DeadLetter] = {}
        # A replayed entry that fails again comes back, and must not go round for ever.
        self._acted_on: set[int] = set()
        self.others = 0

    @property
    def is_complete(self) -> bool:
        """False if every stream filled up, so that more entries may lie behind those that were seen."""
        return any(held < _WINDOW for held in self._held.values())

    def run(self, action: Action | None, is_chosen: Callable[[str], bool]) -> Iterator[Entry]:
        """Our entries whose source is chosen, each once `action` has been answered."""
        try:
            while arrival := self._next_arrival():
                stream, response = arrival
                if response.HasField("action_outcome"):
                    yield from self._answered(stream, response.action_outcome)
                elif response.HasField("dead_lettered_event"):
                    yield from self._arrived(stream, response.dead_lettered_event, action, is_chosen)
        finally:
            for stream in self._held:
                stream.close()

    def _next_arrival(self) -> tuple[TriageStream, Response] | None:
        """None once the broker, connected and owing no answer, has stayed quiet."""
        if not self.is_complete and len(self._held) < _MAX_STREAMS:
            self._held[TriageStream(self._channel, self._credential.token(), self._inbox)] = 0
        deadline = time.monotonic() + _ANSWER_TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            is_idle = not self._awaited and all(stream.connected.is_set() for stream in self._held)
            try:
                stream, arrival = self._inbox.get(timeout=self._quiet_seconds if is_idle else 0.05)
            except queue.Empty:
                if is_idle:
                    return None
                continue
            if isinstance(arrival, RpcFailure):
                raise arrival
            return stream, arrival
        raise RpcFailure(Code.DEADLINE_EXCEEDED, "the broker does not answer")

    def _arrived(
        self,
        stream: TriageStream,
        letter: DeadLetter,
        action: Action | None,
        is_chosen: Callable[[str], bool],
    ) -> Iterator[Entry]:
        is_ours = (letter.origin_queue.removeprefix("event-queue:"), letter.event.event_type) in self._origins
        self.others += not is_ours
        is_wanted = is_ours and is_chosen(letter.resource_id)
        mark = hash((letter.origin_queue, letter.event.SerializeToString(deterministic=True)))
        if is_wanted and action and mark not in self._acted_on:
            if action is Action.REPLAY:
                self._acted_on.add(mark)
            self._awaited[stream, letter.delivery_tag] = letter
            stream.settle(letter.delivery_tag, action.value)
            return
        self._held[stream] += 1
        if is_wanted and not action:
            yield _entry(letter, "listed")

    def _answered(self, stream: TriageStream, answer: Response.ActionOutcome) -> Iterator[Entry]:
        if letter := self._awaited.pop((stream, answer.delivery_tag), None):
            entry = _entry(letter, _word(Response.ActionOutcome.Outcome.Name(answer.outcome)), answer.detail)
            self._held[stream] += entry.has_failed
            yield entry


def _entry(letter: DeadLetter, outcome: str, detail: str = "") -> Entry:
    return Entry(
        event_type=letter.event.event_type,
        source=letter.resource_id,
        destination=text_at(from_struct(letter.event.message), "destination_resource_address"),
        reason=_word(DeadLetter.Reason.Name(letter.reason)),
        deliveries=letter.delivery_count,
        dead_lettered_at=letter.dead_lettered_at.ToJsonString(),
        outcome=outcome,
        detail=detail,
    )


def _word(constant: str) -> str:
    return constant.partition("_")[2].lower()
