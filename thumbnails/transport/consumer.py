"""Keeps one stream open on a durable queue, through every way that it can end.

The broker dead-letters a message after 11 deliveries, and each end of a stream costs one to every message
that the stream held. So nothing here reopens in a tight loop, and an outage is sat out with no stream at all.
"""

import threading
import time
from collections import Counter
from contextlib import suppress
from enum import StrEnum

import grpc

from thumbnails.clients.credentials import CredentialError
from thumbnails.clients.identity import ServiceIdentity, Token
from thumbnails.clients.notifications import Queues
from thumbnails.clients.rpc import Code
from thumbnails.domain.events import Queue
from thumbnails.telemetry.logs import log
from thumbnails.transport.deliveries import KeyOf, Ledger
from thumbnails.transport.policy import Policy
from thumbnails.transport.probing import Probe, answers
from thumbnails.transport.provisioning import ProvisioningError, provision
from thumbnails.transport.stream import NackReason, Stream


class SessionEnd(StrEnum):
    RECYCLE = "recycle"
    TOKEN_EXPIRING = "token_expiring"
    AUTH_REFRESHED = "auth_refreshed"
    QUEUE_MISSING = "queue_missing"
    INTERRUPTED = "interrupted"
    DEPENDENCY_DOWN = "dependency_down"


_END_BY_CODE = {Code.UNAUTHENTICATED: SessionEnd.AUTH_REFRESHED, Code.NOT_FOUND: SessionEnd.QUEUE_MISSING}


class Consumer:
    """`run` takes a thread. Others claim deliveries from `ledger` and settle them."""

    def __init__(
        self, channel: grpc.Channel, identity: ServiceIdentity, queue: Queue, policy: Policy, key_of: KeyOf
    ) -> None:
        self._channel, self._identity, self._queue, self._policy = channel, identity, queue, policy
        self._queues = Queues(channel, identity, policy.open_timeout_seconds)
        self._stopping, self._news = threading.Event(), threading.Event()
        self._stream: Stream | None = None
        self._fruitless_sessions = 0
        self._last_end: SessionEnd | None = None
        self._stop_deadline = float("inf")
        self._stats_due = time.monotonic() + policy.stats_interval_seconds
        self.ledger = Ledger(queue.event_types, key_of, policy, on_trouble=self._news.set)
        self.nacks = Counter(dict.fromkeys(NackReason, 0))
        self.session_ends = Counter(dict.fromkeys(SessionEnd, 0))
        self.is_paused = False
        # How many deliveries can run at once, for the statistics.
        self.capacity = 0

    @property
    def is_ready(self) -> bool:
        stream = self._stream
        return bool(stream and stream.is_established) and not self.is_stopping and not self.is_paused

    @property
    def is_stopping(self) -> bool:
        return self._stopping.is_set()

    @property
    def unacknowledged(self) -> int:
        stream = self._stream
        return self.ledger.unacknowledged(stream) if stream else 0

    def run(self) -> None:
        """Returns after `stop`. Raises CredentialError or ProvisioningError if it cannot begin."""
        try:
            self._identity.wait_until_ready(stop=self._stopping)
        except CredentialError:
            if not self.is_stopping:
                raise
        else:
            provision(self._queues, self._queue, self._policy, self._stopping)
        while not self.is_stopping:
            if end := self._session():
                self.session_ends[end] += 1
                self._recover_from(end)
        self.ledger.wait_for_running(self._stop_deadline)
        log.info("[SHUTDOWN] The consumer has stopped", queue_id=self._queue.id, abandoned=self.ledger.active)

    def run_until_stopped(self, restart_delay_seconds: float = 10) -> None:
        """For a process that should stay up even if its consumer cannot begin."""
        while not self.is_stopping:
            try:
                self.run()
            except (CredentialError, ProvisioningError) as error:
                log.error("The consumer could not start; it will try again", reason=str(error))
            except Exception:
                log.exception("The consumer crashed; it will start again")
            self._stopping.wait(restart_delay_seconds)

    def stop(self) -> None:
        """Hand out nothing more, and give running work its time to settle. Returns at once."""
        if not self.is_stopping:
            self._stop_deadline = time.monotonic() + self._policy.settle_timeout_seconds
            self._stopping.set()
            self.ledger.serve(None)
            self._news.set()

    def _session(self) -> SessionEnd | None:
        """One stream, from its opening to its end. None means that we were told to stop."""
        try:
            token = self._identity.current()
        except CredentialError as error:
            log.error("[RECONNECT] No token to open the stream with", reason=str(error))
            return SessionEnd.INTERRUPTED
        stream = self._stream = self._open(token)
        self.ledger.serve(stream)
        stream.start_reading()
        end: SessionEnd | None = SessionEnd.INTERRUPTED
        try:
            end = self._watch(stream, token)
        finally:
            self._wind_down(stream, end)
        # An idle queue gives nothing to acknowledge, so a long life counts as health too.
        if stream.has_acked or time.monotonic() - stream.opened_at > self._policy.backoff.max_seconds:
            self._fruitless_sessions, self._last_end = 0, None
        if end is SessionEnd.AUTH_REFRESHED:
            with suppress(CredentialError):
                self._identity.refresh(token.value)
        return end

    def _open(self, token: Token) -> Stream:
        return Stream(
            self._channel,
            self._queue.id,
            token.value,
            on_delivery=self.ledger.receive,
            on_nack=self._count_nack,
            on_change=self._news.set,
        )

    def _watch(self, stream: Stream, token: Token) -> SessionEnd | None:
        is_announced = False
        while True:
            self._news.clear()
            if self.is_stopping:
                return None
            if stream.is_established and not is_announced:
                is_announced = True
                log.info("Consuming from the durable queue", queue_id=self._queue.id)
            if end := self._reason_to_end(stream, token):
                return end
            self._log_stats_if_due(stream)
            self._news.wait(min(self._policy.token_check_seconds, self._stats_due - time.monotonic()))

    def _reason_to_end(self, stream: Stream, token: Token) -> SessionEnd | None:
        if probe := self.ledger.probe:
            if not answers(probe):
                return SessionEnd.DEPENDENCY_DOWN
            self.ledger.dependencies_answer(after_outage=False)
        if stream.end:
            reason = str(stream.end).replace(token.value, "[token]")
            log.error("[RECONNECT] The stream ended", queue_id=self._queue.id, reason=reason)
            return _END_BY_CODE.get(stream.end.code, SessionEnd.INTERRUPTED)
        if self.ledger.wants_recycle:
            return SessionEnd.RECYCLE
        if (
            not stream.is_established
            and time.monotonic() - stream.opened_at > self._policy.open_timeout_seconds
        ):
            log.error("[RECONNECT] The stream did not open in time", queue_id=self._queue.id)
            return SessionEnd.INTERRUPTED
        with suppress(CredentialError):
            if time.time() >= token.near_expiry_at and self._identity.token() != token.value:
                return SessionEnd.TOKEN_EXPIRING
        return None

    def _wind_down(self, stream: Stream, end: SessionEnd | None) -> None:
        self.is_paused = end is SessionEnd.DEPENDENCY_DOWN
        self.ledger.serve(None)
        if self.is_paused:
            log.warning("[CIRCUIT_BREAKER] A dependency is down; pausing", queue_id=self._queue.id)
        if stream.is_established:
            deadline = time.monotonic() + self._policy.settle_timeout_seconds
            self.ledger.wait_for_running(min(deadline, self._stop_deadline))
        # A flushed nack comes straight back and is then cut off, which costs two deliveries in place of one.
        # That is worth it only at shutdown, when another replica may take it.
        stream.seal(flush_nacks=end is None)
        stream.close(self._policy.close_grace_seconds)
        self._stream = None

    def _recover_from(self, end: SessionEnd) -> None:
        is_repeat, self._last_end = end is self._last_end, end
        is_remedied = end not in (SessionEnd.INTERRUPTED, SessionEnd.DEPENDENCY_DOWN)
        if end is SessionEnd.QUEUE_MISSING:
            try:
                provision(self._queues, self._queue, self._policy, self._stopping)
            except ProvisioningError as error:
                log.error("[PROVISION] The queue is gone", reason=str(error))
                is_remedied = False
        delay = 0.0
        if is_repeat or not is_remedied:
            delay = self._policy.backoff.delay(self._fruitless_sessions)
            self._fruitless_sessions += 1
            if self._fruitless_sessions % self._policy.reconnects_per_warning == 0:
                log.warning("[RECONNECT] Still no working stream", attempts=self._fruitless_sessions)
        log.info("[RECONNECT] The stream will be reopened", cause=end.value, delay_seconds=round(delay, 2))
        self._stopping.wait(delay)
        if self.is_paused and self.ledger.probe:
            self._sit_out_outage(self.ledger.probe)

    def _sit_out_outage(self, probe: Probe) -> None:
        last_attached_at = time.monotonic()
        while not self.is_stopping and not answers(probe):
            if time.monotonic() - last_attached_at >= self._policy.pause_visit_seconds and self._visit():
                last_attached_at = time.monotonic()
            self._log_stats_if_due(None)
            self._stopping.wait(self._policy.probe_interval_seconds)
        if not self.is_stopping:
            log.info("[CIRCUIT_BREAKER] The dependency answers again; resuming", queue_id=self._queue.id)
            self.ledger.dependencies_answer(after_outage=True)
            self.is_paused = False

    def _visit(self) -> bool:
        """Attach for a moment, so that the broker does not delete the queue as unused."""
        try:
            stream = self._open(self._identity.current())
        except CredentialError:
            return False
        stream.start_reading()
        self._stopping.wait(self._policy.close_grace_seconds)
        was_attached = stream.is_established
        stream.close(grace_seconds=0)
        return was_attached

    def _count_nack(self, reason: NackReason) -> None:
        self.nacks[reason] += 1
        log.info("[NACK] Returned a delivery to the queue", reason=reason.value)

    def _log_stats_if_due(self, stream: Stream | None) -> None:
        now, last_received_at = time.monotonic(), self.ledger.last_received_at
        if now < self._stats_due:
            return
        self._stats_due = now + self._policy.stats_interval_seconds
        log.info(
            "[STATS] Consumer statistics",
            **{name: self.ledger.totals[name] for name in ("received", "acknowledged", "failed", "filtered")},
            active=self.ledger.active,
            capacity=self.capacity,
            unacknowledged=self.unacknowledged,
            deferred=stream.held_nacks if stream else 0,
            stream_age_seconds=round(now - stream.opened_at) if stream else None,
            seconds_since_last_delivery=round(now - last_received_at) if last_received_at else None,
        )
