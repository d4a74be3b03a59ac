"""The durable consumer against a scripted broker, over a real socket."""

import subprocess
import sys
import threading
import time

import pytest
from grpc import StatusCode as Code
from hypothesis import given
from hypothesis import strategies as st

from tests.support.waiting import wait_until
from tests.transport.scripted import WORK, ScriptedBroker
from thumbnails.clients.channel import open_channel
from thumbnails.clients.identity import ServiceIdentity, Token
from thumbnails.clients.rpc import RpcFailure
from thumbnails.domain.events import Queue
from thumbnails.transport import consumer as consumer_module
from thumbnails.transport.consumer import Consumer, SessionEnd
from thumbnails.transport.policy import Backoff, Policy
from thumbnails.transport.provisioning import ProvisioningError
from thumbnails.transport.stream import NackReason
from thumbnails.transport.threads import ThreadedConsumer

NEVER = 3600
QUICK = {
    "redelivery_delay_seconds": 0.3,
    "backoff": Backoff(0.02, 60),
    "token_check_seconds": 0.02,
    "close_grace_seconds": 0.3,
    "probe_interval_seconds": 0.02,
}
STUCK = Backoff(NEVER, NEVER)


class Rig:
    def __init__(self):
        self.broker = ScriptedBroker()
        self.token, self.is_token_near_expiry = "first-token", False
        self.consumer = self.thread = None

    def build(self, **policy):
        self.consumer = Consumer(
            open_channel(self.broker.endpoint),
            ServiceIdentity(self._fetch_token),
            Queue("work", (WORK,), ("s3://bucket/",)),
            Policy(**QUICK | policy),
            key_of=lambda _type, message: message["name"],
        )
        return self.consumer

    def start(self, **policy):
        self.thread = threading.Thread(target=self.build(**policy).run, daemon=True)
        self.thread.start()
        return self.broker.stream(0)

    def take(self):
        ledger = self.consumer.ledger
        return wait_until(lambda: next(filter(ledger.claim, ledger.claimable()), None), "a delivery")

    def round_trip(self, stream, tag=999):
        """Whatever was settled before this has arrived once it returns."""
        stream.deliver(tag, f"marker {tag}")
        delivery = self.take()
        assert delivery.key == f"marker {tag}"
        delivery.ack()
        wait_until(lambda: tag in stream.acks)

    def _fetch_token(self):
        now = time.time()
        return Token(self.token, now + NEVER, now + (0.3 if self.is_token_near_expiry else NEVER), now)


@pytest.fixture
def rig(monkeypatch):
    monkeypatch.setattr("thumbnails.clients.identity._RETRY_SECONDS", 0)
    rig = Rig()
    yield rig
    rig.consumer.stop()
    rig.consumer.ledger.abandon_running()
    rig.broker.server.stop(0)


def test_a_tag_is_acked_once_after_all_its_events(rig):
    stream = rig.start()
    stream.deliver(7, "a", "b")
    first, second = rig.take(), rig.take()
    first.ack()
    first.ack()
    rig.round_trip(stream)
    assert 7 not in stream.acks
    second.ack()
    wait_until(lambda: 7 in stream.acks)
    assert [tag for request in stream.requests for tag in request.ack_delivery_tags] == [999, 7]


def test_one_failed_event_nacks_its_whole_tag_after_the_delay(rig):
    stream = rig.start()
    stream.deliver(7, "a", "b")
    failed_at = time.monotonic()
    rig.take().retry()
    rig.take().ack()
    wait_until(lambda: 7 in stream.nacks)
    assert stream.nacks[7] - failed_at >= 0.3
    assert not stream.acks
    assert rig.consumer.nacks == {NackReason.RETRYABLE_FAILURE: 1, NackReason.EARLY_REDELIVERY: 0}
    stream.deliver(8, "a")
    assert rig.take().has_failed_before


def test_other_event_types_are_acked_unseen_and_heartbeats_are_ignored(rig):
    stream = rig.start()
    stream.deliver(0)
    stream.deliver(1, "a", event_type=f"{WORK}.child")
    rig.round_trip(stream)
    assert list(stream.acks) == [1, 999]


def test_an_old_streams_tag_settles_nothing_on_a_new_one(rig):
    old = rig.start()
    for tag, name in enumerate(["acked late", "failed late", "never started"], start=1):
        old.deliver(tag, name)
    acked, failed = rig.take(), rig.take()
    old.end(Code.UNAVAILABLE)
    new = rig.broker.stream(1)
    new.deliver(1, "x")
    new.deliver(2, "y")
    assert [rig.take().key, rig.take().key] == ["x", "y"]
    acked.ack()
    failed.retry()
    assert rig.consumer.unacknowledged == 2
    rig.round_trip(new)
    rig.consumer.ledger.abandon_running()
    rig.consumer.stop()
    rig.thread.join()
    assert (list(new.acks), new.nacks) == ([999], {})


def test_an_early_redelivery_is_held_unprocessed_until_it_is_due(rig):
    old = rig.start(redelivery_delay_seconds=2)
    old.deliver(1, "a")
    failed_at = time.monotonic()
    rig.take().retry()
    old.end(Code.UNAVAILABLE)
    new = rig.broker.stream(1)
    new.deliver(1, "a")
    rig.round_trip(new)
    wait_until(lambda: 1 in new.nacks)
    assert new.nacks[1] - failed_at >= 2
    assert rig.consumer.nacks[NackReason.EARLY_REDELIVERY] == 1


def test_many_duplicates_of_a_failed_message_do_not_recycle_the_stream(rig):
    stream = rig.start(redelivery_delay_seconds=NEVER)
    stream.deliver(1, "a")
    rig.take().retry()
    for tag in range(2, 12):
        stream.deliver(tag, "a")
    rig.round_trip(stream)
    assert (rig.consumer.unacknowledged, stream.nacks, len(rig.broker.streams)) == (11, {}, 1)


def test_past_the_bound_a_message_bounces_until_a_recycle_and_is_then_held(rig):
    old = rig.start(redelivery_delay_seconds=NEVER, max_held_nacks=1, early_redelivery_limit=3, backoff=STUCK)
    old.deliver(1, "held")
    old.deliver(2, "bouncing")
    rig.take().retry()
    rig.take().retry()
    for tag in (2, 3, 4):
        wait_until(lambda tag=tag: tag in old.nacks)
        old.deliver(tag + 1, "bouncing")
    new = rig.broker.stream(1)
    new.deliver(1, "held")
    new.deliver(2, "bouncing")
    rig.round_trip(new)
    assert list(old.nacks) == [2, 3, 4]
    assert (new.nacks, rig.consumer.unacknowledged) == ({}, 2)
    assert rig.consumer.session_ends[SessionEnd.RECYCLE] == 1


@pytest.mark.parametrize("code", [Code.OK, Code.INTERNAL, Code.PERMISSION_DENIED, Code.RESOURCE_EXHAUSTED])
def test_a_broken_stream_is_reopened_after_a_growing_wait(rig, code):
    rig.start(backoff=Backoff(0.1, 60))
    for attempt in range(3):
        ended_at = time.monotonic()
        rig.broker.stream(attempt).end(code)
        assert rig.broker.stream(attempt + 1).opened_at - ended_at >= 0.05 * 2**attempt
    assert (rig.consumer.session_ends[SessionEnd.INTERRUPTED], rig.broker.creations) == (3, 1)


@given(st.integers(0, 10_000))
def test_backoff_is_drawn_from_the_upper_half_of_its_interval(attempt):
    ceiling = [5, 10, 20, 40, 60][min(attempt, 4)]
    delays = {Backoff().delay(attempt) for _ in range(5)}
    assert len(delays) > 1
    assert all(ceiling / 2 <= delay <= ceiling for delay in delays)


def test_a_refused_token_is_replaced_at_once_but_a_second_refusal_backs_off(rig):
    first = rig.start(backoff=STUCK, token_check_seconds=NEVER)
    rig.token = "second-token"
    first.end(Code.UNAUTHENTICATED)
    second = rig.broker.stream(1)
    assert (first.token, second.token) == ("first-token", "second-token")
    second.end(Code.UNAUTHENTICATED)
    wait_until(lambda: rig.consumer.session_ends[SessionEnd.AUTH_REFRESHED] == 2)
    rig.thread.join(0.3)
    assert len(rig.broker.streams) == 2


def test_a_missing_queue_is_created_again_at_once(rig):
    rig.start(backoff=STUCK).end(Code.NOT_FOUND)
    rig.round_trip(rig.broker.stream(1))
    assert (rig.broker.creations, rig.consumer.session_ends[SessionEnd.QUEUE_MISSING]) == (2, 1)


def test_an_expiring_token_reopens_only_with_a_new_one_and_after_running_work(rig):
    rig.is_token_near_expiry = True
    old = rig.start(backoff=STUCK)
    old.deliver(1, "running")
    running = rig.take()
    rig.thread.join(0.5)
    rig.round_trip(old)
    rig.token, rig.is_token_near_expiry = "second-token", False
    rig.thread.join(0.2)
    running.ack()
    assert rig.broker.stream(1).token == "second-token"
    assert 1 in old.acks
    assert rig.consumer.session_ends[SessionEnd.TOKEN_EXPIRING] == 1


def test_a_token_that_is_rotated_early_costs_no_stream(rig):
    stream = rig.start()
    rig.token = "second-token"
    rig.thread.join(0.2)
    rig.round_trip(stream)
    assert len(rig.broker.streams) == 1


@pytest.mark.parametrize(
    ("errors", "attempts"),
    [
        ([Code.PERMISSION_DENIED], 1),
        ([Code.INVALID_ARGUMENT], 1),
        ([Code.UNIMPLEMENTED], 1),
        ([Code.UNAUTHENTICATED] * 2, 2),
        ([Code.UNAVAILABLE] * 5, 5),
    ],
)
def test_provisioning_gives_up(rig, errors, attempts):
    rig.broker.creation_errors = list(errors)
    with pytest.raises(ProvisioningError, match=errors[0].name):
        rig.build().run()
    assert (rig.broker.creations, rig.broker.streams) == (attempts, [])


@pytest.mark.parametrize("errors", [[Code.PERMISSION_DENIED], [Code.UNAVAILABLE] * 4])
def test_provisioning_goes_on(rig, errors):
    rig.broker.creation_errors = list(errors)
    rig.round_trip(rig.start(attach_when_denied=True))
    assert not rig.broker.creation_errors


def test_an_outage_closes_the_stream_until_the_probe_answers(rig):
    probes, is_up = [], threading.Event()

    def probe():
        probes.append(time.monotonic())
        if not is_up.is_set():
            raise RpcFailure(Code.UNAVAILABLE, "down")
        return True

    old = rig.start(redelivery_delay_seconds=NEVER)
    for tag, name in enumerate(["fails", "finishes", "waits"], start=1):
        old.deliver(tag, name)
    fails, finishes = rig.take(), rig.take()
    fails.retry(probe)
    assert rig.consumer.ledger.claimable() == []
    wait_until(lambda: rig.consumer.is_paused)
    finishes.ack()
    wait_until(lambda: old.closed_at and len(probes) > 10)
    assert (list(old.acks), old.nacks, len(rig.broker.streams)) == ([2], {}, 1)
    assert not rig.consumer.is_ready
    is_up.set()
    rig.broker.stream(1).deliver(1, "fails")
    assert rig.take().key == "fails"
    assert not rig.consumer.is_paused


def test_a_long_outage_visits_the_queue_without_taking_work(rig):
    rig.start(pause_visit_seconds=0.1).deliver(1, "a")
    rig.take().retry(lambda: False)
    visit = rig.broker.stream(1)
    visit.deliver(1, "b")
    wait_until(lambda: visit.closed_at)
    assert (visit.requests, rig.consumer.ledger.claimable(), rig.consumer.is_paused) == ([], [], True)


def test_a_failure_whose_dependency_answers_does_not_pause(rig):
    def refuses():
        raise RpcFailure(Code.PERMISSION_DENIED, "up, though")

    stream = rig.start()
    stream.deliver(1, "a")
    rig.take().retry(refuses)
    rig.round_trip(stream)
    wait_until(lambda: 1 in stream.nacks)
    assert len(rig.broker.streams) == 1


def test_stopping_waits_for_running_work_then_flushes_and_keeps_the_grace(rig):
    stream = rig.start(redelivery_delay_seconds=NEVER, settle_timeout_seconds=1)
    for tag, name in enumerate(["held", "short", "hung", "waiting"], start=1):
        stream.deliver(tag, name)
    held, short, hung = rig.take(), rig.take(), rig.take()
    held.retry()
    stopped_at = time.monotonic()
    rig.consumer.stop()
    assert (rig.consumer.is_ready, rig.consumer.ledger.claimable()) == (False, [])
    short.ack()
    wait_until(lambda: stream.nacks)
    hung.ack()
    rig.thread.join()
    wait_until(lambda: stream.closed_at)
    assert (list(stream.acks), list(stream.nacks)) == ([2], [1])
    assert stream.closed_at - stopped_at >= 1 + 0.3


def test_under_a_backlog_acks_go_out_together(rig):
    stream = rig.start(ack_batch_seconds=NEVER)
    for tag in range(1, 21):
        stream.deliver(tag, str(tag))
    wait_until(lambda: len(rig.consumer.ledger.claimable()) == 20)
    for _ in range(15):
        rig.take().ack()
    wait_until(lambda: stream.acks)
    assert [list(request.ack_delivery_tags) for request in stream.requests] == [list(range(1, 16))]


def test_statistics_are_logged(rig, monkeypatch):
    lines = []

    class Recorder:
        def info(self, message, **fields):
            lines.append({"message": message, **fields})

    monkeypatch.setattr(consumer_module, "log", Recorder())
    stream = rig.start(stats_interval_seconds=0.05, redelivery_delay_seconds=NEVER)
    stream.deliver(1, "held")
    stream.deliver(2, "running")
    stream.deliver(3, "other", event_type="other")
    rig.take().retry()
    rig.take()
    expected = {"received": 3, "filtered": 1, "failed": 1, "active": 1, "unacknowledged": 2, "deferred": 1}
    line = wait_until(lambda: next((line for line in lines if expected.items() <= line.items()), None))
    assert line["message"].startswith("[STATS]")


def test_threads_run_up_to_their_limit_and_retry_what_raises(rig):
    running, release = [], threading.Event()

    def handle(delivery):
        if delivery.key == "raises":
            raise ValueError("a defect")
        running.append(delivery.key)
        release.wait()
        delivery.ack()

    rig.broker.creation_errors = [Code.INVALID_ARGUMENT]
    threaded = ThreadedConsumer(rig.build(), handle, max_concurrent=3, restart_delay_seconds=0.01)
    threaded.start()
    stream = rig.broker.stream(0)
    for tag, name in enumerate(["raises", *"abcde"], start=1):
        stream.deliver(tag, name)
    wait_until(lambda: 1 in stream.nacks and len(running) >= 3)
    assert sorted(running) == ["a", "b", "c"]
    release.set()
    wait_until(lambda: len(stream.acks) == 5)
    threaded.stop()
    threaded.join()
    wait_until(lambda: stream.closed_at)


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("thumbnails.transport.threads", {"kombu", "celery"}),
        ("thumbnails.transport.broker", {"PIL", "flask", "pydantic"}),
        ("thumbnails.worker.parent", {"PIL", "flask", "numpy"}),
    ],
)
def test_what_an_import_does_not_need(module, unwanted):
    program = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], env={}, text=True).split()
    assert module in loaded
    assert not unwanted & set(loaded)
