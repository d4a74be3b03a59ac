"""EventConsumerService."""

import asyncio
import re
import uuid
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from functools import partial

from thumbnails.local.notification import filters
from thumbnails.local.notification.broker import ORIGIN_PREFIX, Broker
from thumbnails.local.notification.durable import DeadLetter, Delivery, DurableQueue, Stream
from thumbnails.local.notification.non_durable import NonDurableQueue
from thumbnails.local.notification.streams import Capacity, next_to_send, reading
from thumbnails.local.rpc import Code, Refusal, require
from thumbnails.pb import event_consumer_pb2 as pb

_Triage = pb.ManageDeadLetteredEventsRequest
_Outcome = pb.ManageDeadLetteredEventsResponse.ActionOutcome
_Result = pb.ManageDeadLetteredEventsResponse.ActionOutcome.Outcome


class ConsumerService:
    def __init__(self, broker: Broker) -> None:
        self._broker = broker
        self._durable_capacity = Capacity(broker.limits.durable_streams)
        self._non_durable_capacity = Capacity(broker.limits.non_durable_streams)

    def create_durable_queue(self, request: pb.CreateDurableQueueRequest) -> pb.CreateDurableQueueResponse:
        queue_id = _checked_id(request.queue_id or str(uuid.uuid4()))
        require(request.filter_groups, "filter_groups is required")
        with self._durable_capacity.slot():
            created = self._broker.create(queue_id, filters.bindings_of(request.filter_groups))
        return pb.CreateDurableQueueResponse(queue_id=queue_id, created=created)

    async def update_durable_queue(
        self, request: pb.UpdateDurableQueueRequest
    ) -> pb.UpdateDurableQueueResponse:
        with self._durable_capacity.slot():
            queue = await self._queue(request.queue_id)
            bindings = filters.updated(
                queue.bindings, request.current_filter_groups, request.new_filter_groups
            )
            self._broker.rebind(queue, bindings)
        return pb.UpdateDurableQueueResponse()

    async def delete_durable_queue(
        self, request: pb.DeleteDurableQueueRequest
    ) -> pb.DeleteDurableQueueResponse:
        with self._durable_capacity.slot():
            self._broker.delete(await self._queue(request.queue_id))
        return pb.DeleteDurableQueueResponse()

    async def consume_durable_events_with_acks(
        self, requests: AsyncIterator[pb.ConsumeDurableEventsWithAcksRequest]
    ) -> AsyncIterator[pb.ConsumeDurableEventsWithAcksResponse]:
        if (first := await anext(requests, None)) is None:
            return
        queue = await self._queue(first.queue_id)
        with self._attached(queue) as stream:

            def settle(request: pb.ConsumeDurableEventsWithAcksRequest) -> None:
                queue.settle(stream, request.ack_delivery_tags, request.nack_delivery_tags)

            with reading(requests, settle, stream.outbox):
                while True:
                    tag, message, _ = await next_to_send(stream.outbox)
                    event = pb.Event.FromString(message.body)
                    yield pb.ConsumeDurableEventsWithAcksResponse(events=[event], delivery_tag=tag)

    async def consume_durable_events(
        self, request: pb.ConsumeDurableEventsRequest
    ) -> AsyncIterator[pb.ConsumeDurableEventsResponse]:
        queue = await self._queue(request.queue_id)
        with self._attached(queue) as stream:
            while True:
                tag, message, _ = await next_to_send(stream.outbox)
                queue.settle(stream, acks=[tag])
                yield pb.ConsumeDurableEventsResponse(events=[pb.Event.FromString(message.body)])

    async def manage_dead_lettered_events(
        self, requests: AsyncIterator[_Triage]
    ) -> AsyncIterator[pb.ManageDeadLetteredEventsResponse]:
        if await anext(requests, None) is None:
            return
        with (
            self._attached(self._broker.dead_letters) as stream,
            reading(requests, partial(self._triage, stream), stream.outbox),
        ):
            while True:
                item = await next_to_send(stream.outbox)
                if isinstance(item, Delivery):
                    letter = DeadLetter.FromString(item.message.body)
                    letter.delivery_tag = item.tag
                    yield pb.ManageDeadLetteredEventsResponse(dead_lettered_event=letter)
                else:
                    yield pb.ManageDeadLetteredEventsResponse(action_outcome=item)

    async def consume_non_durable_events(
        self, requests: AsyncIterator[pb.ConsumeNonDurableEventsRequest]
    ) -> AsyncIterator[pb.ConsumeNonDurableEventsResponse]:
        if (first := await anext(requests, None)) is None:
            return
        with self._non_durable_capacity.slot():
            token, first_ack = self._open_non_durable(first)
            reply = partial(
                pb.ConsumeNonDurableEventsResponse, reconnect_token=token, supports_filter_update_acks=True
            )
            queue = self._broker.non_durable[token]
            listener = queue.attach()

            def update(request: pb.ConsumeNonDurableEventsRequest) -> None:
                if request.filter_groups or request.previous_filter_groups:
                    listener.outbox.put_nowait(_update_filters(queue, request))

            try:
                yield reply(filter_update_ack=first_ack)
                with reading(requests, update, listener.outbox):
                    while True:
                        item = await next_to_send(listener.outbox)
                        yield (
                            reply(events=[item])
                            if isinstance(item, pb.Event)
                            else reply(filter_update_ack=item)
                        )
            finally:
                queue.detach(listener)

    def _open_non_durable(
        self, request: pb.ConsumeNonDurableEventsRequest
    ) -> tuple[str, pb.FilterUpdateAck | None]:
        if not request.HasField("reconnect_token"):
            require(request.filter_groups, "filter_groups or reconnect_token is required")
            require(not request.previous_filter_groups, "previous_filter_groups needs a reconnect_token")
            token = self._broker.create_non_durable(filters.bindings_of(request.filter_groups))
            return token, pb.FilterUpdateAck(applied_filter_groups=request.filter_groups)
        token = request.reconnect_token
        require(re.fullmatch("[!-~]{1,200}", token), "reconnect_token must be 1 to 200 printable characters")
        if (queue := self._broker.non_durable.get(token)) is None:
            raise Refusal(Code.NOT_FOUND, "the queue of this reconnect_token has expired")
        has_filters = request.filter_groups or request.previous_filter_groups
        return token, _update_filters(queue, request) if has_filters else None

    async def _queue(self, queue_id: str) -> DurableQueue:
        if _checked_id(queue_id) not in self._broker.durable:
            await asyncio.sleep(self._broker.limits.missing_queue_delay_seconds)
        if queue := self._broker.durable.get(queue_id):
            return queue
        raise Refusal(Code.NOT_FOUND, f"there is no queue {queue_id}")

    @contextmanager
    def _attached(self, queue: DurableQueue) -> Iterator[Stream]:
        with self._durable_capacity.slot():
            stream = queue.attach()
            try:
                yield stream
            finally:
                queue.detach(stream)

    def _triage(self, stream: Stream, request: _Triage) -> None:
        for entry in request.actions:
            tag = entry.delivery_tag
            if tag not in stream.unsettled:
                continue
            with self._broker.database.transaction():
                if outcome := self._act(entry.action, stream.unsettled[tag]):
                    stream.outbox.put_nowait(_Outcome(delivery_tag=tag, outcome=outcome))
                    if outcome in (_Outcome.OUTCOME_REPLAYED, _Outcome.OUTCOME_DISCARDED):
                        self._broker.dead_letters.settle(stream, acks=[tag])
                    else:
                        self._broker.dead_letters.settle(stream, nacks=[tag])

    def _act(self, action: int, delivery: Delivery) -> _Result | None:
        if action != _Triage.ACTION_REPLAY:
            outcomes: dict[int, _Result] = {
                _Triage.ACTION_DISCARD: _Outcome.OUTCOME_DISCARDED,
                _Triage.ACTION_LEAVE: _Outcome.OUTCOME_LEFT,
            }
            return outcomes.get(action)
        letter = DeadLetter.FromString(delivery.message.body)
        origin = self._broker.durable.get(letter.origin_queue.removeprefix(ORIGIN_PREFIX))
        if origin is None:
            return _Outcome.OUTCOME_ORIGIN_QUEUE_DELETED
        origin.append(letter.resource_id, letter.event.SerializeToString())
        return _Outcome.OUTCOME_REPLAYED


def _checked_id(queue_id: str) -> str:
    require(re.fullmatch("[A-Za-z0-9._-]{1,200}", queue_id), "queue_id must be 1 to 200 of A-Z a-z 0-9 . _ -")
    return queue_id


def _update_filters(queue: NonDurableQueue, request: pb.ConsumeNonDurableEventsRequest) -> pb.FilterUpdateAck:
    old, new = request.previous_filter_groups, request.filter_groups
    require(old and new, "an update needs both filter_groups and previous_filter_groups")
    queue.bindings = filters.updated(queue.bindings, old, new)
    return pb.FilterUpdateAck(applied_filter_groups=new, unchanged=list(old) == list(new))
