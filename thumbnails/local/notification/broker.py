"""All the queues, and the routing of events to them."""

import asyncio
import itertools
import json
import math
import time
import uuid
from dataclasses import replace

from thumbnails.local.database import Database
from thumbnails.local.notification.durable import DeadLetter, DurableQueue, Message, QueueRules, Reason
from thumbnails.local.notification.filters import Binding, routing_type
from thumbnails.local.notification.limits import Limits
from thumbnails.local.notification.non_durable import NonDurableQueue
from thumbnails.local.rpc import Code, Refusal
from thumbnails.pb.event_consumer_pb2 import Event

# No client can name it, since a queue id may not hold a colon.
DEAD_LETTERS = ":dead-letters"
ORIGIN_PREFIX = "event-queue:"


class Broker:
    def __init__(self, database: Database, limits: Limits) -> None:
        self.database = database
        self.limits = limits
        self._rules = QueueRules(
            window=limits.window,
            max_returns=limits.delivery_limit,
            max_age_seconds=limits.message_age_seconds,
            max_length=limits.queue_length,
            give_up=self._dead_letter,
            next_id=itertools.count((database.value("SELECT max(id) FROM messages") or 0) + 1).__next__,
        )
        dead_letter_rules = replace(
            self._rules,
            window=limits.triage_window,
            max_returns=math.inf,
            max_age_seconds=limits.dead_letter_age_seconds,
            max_length=limits.dead_letter_length,
            give_up=lambda *_: None,
        )
        self.dead_letters = DurableQueue(database, DEAD_LETTERS, set(), dead_letter_rules)
        self.non_durable: dict[str, NonDurableQueue] = {}
        self.durable = {
            queue_id: DurableQueue(
                database, queue_id, {Binding(*row) for row in json.loads(rows)}, self._rules
            )
            for queue_id, rows in database.run("SELECT id, bindings FROM queues").fetchall()
        }

    def publish(self, event: Event, resource_id: str) -> None:
        """An event that no queue wants is lost."""
        event.published_at.GetCurrentTime()
        event_type = routing_type(event.event_type)

        def is_wanted(bindings: set[Binding]) -> bool:
            return any(binding.matches(event_type, resource_id) for binding in bindings)

        for queue in self.durable.values():
            if is_wanted(queue.bindings):
                queue.append(resource_id, event.SerializeToString())
        for private_queue in self.non_durable.values():
            if is_wanted(private_queue.bindings):
                private_queue.append(event)

    def create(self, queue_id: str, bindings: set[Binding]) -> bool:
        """False if the queue exists, in which case it keeps its filters."""
        if queue_id in self.durable:
            return False
        queue = self.durable[queue_id] = DurableQueue(self.database, queue_id, bindings, self._rules)
        self.rebind(queue, bindings)
        return True

    def rebind(self, queue: DurableQueue, bindings: set[Binding]) -> None:
        queue.bindings = bindings
        with self.database.transaction():
            self.database.run("REPLACE INTO queues VALUES (?, ?)", queue.id, json.dumps(sorted(bindings)))

    def delete(self, queue: DurableQueue) -> None:
        del self.durable[queue.id]
        with self.database.transaction():
            self.database.run("DELETE FROM queues WHERE id = ?", queue.id)
            queue.purge()
        queue.end_streams(Refusal(Code.NOT_FOUND, f"queue {queue.id} was deleted"))

    def create_non_durable(self, bindings: set[Binding]) -> str:
        """Returns the reconnect token."""
        token = str(uuid.uuid4())
        self.non_durable[token] = NonDurableQueue(bindings, self.limits, lambda: self.non_durable.pop(token))
        return token

    async def enforce_timeouts(self) -> None:
        timed_out = Refusal(Code.INTERNAL, "a delivery was not settled within the acknowledgement timeout")
        while True:
            await asyncio.sleep(self.limits.check_interval_seconds)
            for queue in [*self.durable.values(), self.dead_letters]:
                if queue is not self.dead_letters and queue.unused_seconds > self.limits.unused_queue_seconds:
                    self.delete(queue)
                else:
                    queue.end_streams(timed_out, time.time() - self.limits.ack_timeout_seconds)
                    queue.expire()

    def _dead_letter(self, queue_id: str, message: Message, reason: Reason) -> None:
        letter = DeadLetter(
            reason=reason,
            origin_queue=ORIGIN_PREFIX + queue_id,
            delivery_count=message.returns,
            event=Event.FromString(message.body),
            resource_id=message.resource_id,
        )
        letter.dead_lettered_at.GetCurrentTime()
        self.dead_letters.append(message.resource_id, letter.SerializeToString())
