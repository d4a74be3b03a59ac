"""Turns generate events into Celery tasks, one for each source, so that its sizes share a download and a decode."""

import json
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from thumbnails.domain.address import without_query
from thumbnails.domain.events import GenerateMessage, text_at
from thumbnails.domain.failures import Failure
from thumbnails.transport.deliveries import Delivery, Ledger, fingerprint
from thumbnails.transport.feeds import Envelope, Feed, NotYet, Parcel
from thumbnails.worker.configuration import QUEUE_NAME
from thumbnails.worker.outcomes import Outcomes
from thumbnails.worker.task import TASK_NAME
from thumbnails.worker.verdicts import Verdict

_MAX_GROUP = 10
# How long an idle worker waits for a source's second size, and then for each further one.
_SECOND_SIZE_WAIT_SECONDS = 0.020
_FURTHER_SIZE_WAIT_SECONDS = 0.002


def delivery_key(_event_type: str, message: dict[str, Any]) -> str:
    """Most templates give a source's next version the same destination. It must not wait on this one's failure."""
    work = [message.get(name) for name in ("schema_version", "source", "specification")]
    destination = text_at(message, "destination_resource_address")
    return f"{without_query(destination)} {fingerprint([destination, *work])}"


@dataclass(frozen=True, kw_only=True)
class Job(Parcel):
    outcomes: Outcomes


class Intake(Feed):
    def __init__(self, ledger: Ledger, outcomes: Outcomes) -> None:
        self._ledger, self._outcomes = ledger, outcomes

    def start(self, wake: Callable[[], None]) -> None:
        self._ledger.on_claimable = wake

    def take(self) -> Job | NotYet | None:
        while waiting := self._ledger.claimable():
            group = _oldest_group(waiting)
            wait = _SECOND_SIZE_WAIT_SECONDS if len(group) == 1 else _FURTHER_SIZE_WAIT_SECONDS
            if (remaining := group[-1].received_at + wait - time.monotonic()) > 0:
                return NotYet(remaining)
            if valid := self._validated(list(filter(self._ledger.claim, group))):
                return Job(_task_message(list(valid.values())), list(valid), outcomes=self._outcomes)
        return None

    def _validated(self, deliveries: list[Delivery]) -> dict[Delivery, GenerateMessage]:
        valid = {}
        for delivery in deliveries:
            try:
                valid[delivery] = GenerateMessage.from_message(delivery.message)
            except Failure as failure:
                self._outcomes.settle([delivery], [Verdict(failure)])
        return valid


def _oldest_group(waiting: list[Delivery]) -> list[Delivery]:
    """What has failed goes alone, so that a size that crashes the encoder cannot take the others down with it."""
    oldest = waiting[0]
    if oldest.has_failed_before:
        return [oldest]
    source = oldest.message.get("source")
    return [each for each in waiting if each.message.get("source") == source and not each.has_failed_before][
        :_MAX_GROUP
    ]


def _task_message(messages: list[GenerateMessage]) -> Envelope:
    """Version 2 of Celery's protocol. The two reprs are what Flower shows."""
    sizes = ", ".join(f"{each.specification.width}x{each.specification.height}" for each in messages)
    return {
        "body": json.dumps([[message.to_message() for message in messages], {}, {}]),
        "content-type": "application/json",
        "content-encoding": "utf-8",
        "headers": {
            "task": TASK_NAME,
            "id": str(uuid.uuid4()),
            "argsrepr": without_query(messages[0].source.address),
            "kwargsrepr": sizes,
            **messages[0].trace_context,
        },
        "properties": {"delivery_info": {"exchange": "", "routing_key": QUEUE_NAME}},
    }
