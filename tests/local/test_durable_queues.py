from contextlib import ExitStack

import psutil

from tests.local.calls import LOCAL, Calls, Code, event, group, refused, unique
from tests.support.platform import Platform
from tests.support.waiting import wait_until
from thumbnails.pb import event_consumer_pb2 as pb
from thumbnails.pb.metadata_pb2 import GetMetadataRequest

Letter = pb.ManageDeadLetteredEventsResponse.DeadLetteredEvent
Outcome = pb.ManageDeadLetteredEventsResponse.ActionOutcome
Action = pb.ManageDeadLetteredEventsRequest


def test_a_stream_holds_20_and_an_ack_makes_room_for_one(calls):
    with calls.consume(calls.filled_queue(25)) as stream:
        assert [stream.message()["n"] for _ in range(20)] == list(range(20))
        assert stream.is_quiet()
        stream.send(ack_delivery_tags=[7, 999], nack_delivery_tags=[7])
        assert stream.message()["n"] == 20
        assert stream.is_quiet()


def test_nacks_and_disconnects_share_11_deliveries(shared, calls):
    name = calls.filled_queue(1)
    for _ in range(5):
        with calls.consume(name) as stream:
            assert stream.reply().delivery_tag == 1
    with calls.consume(name) as stream:
        for _ in range(6):
            stream.send(nack_delivery_tags=[stream.reply().delivery_tag])
        assert stream.is_quiet()
    wait_until(lambda: shared.queue_length(name) == 0)
    [letter] = [letter for letter in shared.dead_letters() if letter.origin_queue == f"event-queue:{name}"]
    assert (letter.reason, letter.delivery_count) == (Letter.REASON_DELIVERY_LIMIT, 11)
    assert letter.resource_id == "some/resource"


def test_there_is_no_greeting_and_a_half_close_ends_nothing(calls):
    name = calls.create(group(event_type := unique()))
    with calls.consume(name) as stream:
        stream.half_close()
        assert stream.is_quiet()
        assert stream.call._state.initial_metadata is None  # The public accessor would block.
        calls.publish(event(event_type, n=1))
        delivered = stream.reply().events[0]
    assert (delivered.principal_identity, delivered.occurred_at.seconds) == ("local", 1)
    assert delivered.published_at.seconds > 1


def test_a_missing_deleted_or_misnamed_queue(calls):
    name = calls.filled_queue(1)
    with calls.consume(name) as stream:
        stream.reply()
        calls.DeleteDurableQueue(pb.DeleteDurableQueueRequest(queue_id=name))
        with refused(Code.NOT_FOUND):
            stream.reply()
    for queue_id, code in [
        (name, Code.NOT_FOUND),
        ("a@b", Code.INVALID_ARGUMENT),
        ("", Code.INVALID_ARGUMENT),
    ]:
        with calls.consume(queue_id) as stream, refused(code):
            stream.reply()
    assert list(calls.ConsumeDurableEventsWithAcks(iter(()))) == []


def test_100_streams_need_no_threads_and_one_more_is_refused(platform):
    calls = Calls(platform)
    names = [calls.filled_queue(1) for _ in range(100)]
    with ExitStack() as streams:
        for name in names:
            streams.enter_context(calls.consume(name)).reply()
        assert calls.read(calls.write(f"{LOCAL}a")) == b"content"
        assert psutil.Process(platform.process.pid).num_threads() < 60
        with refused(Code.RESOURCE_EXHAUSTED):
            calls.create(group("a"))


def test_what_was_accepted_survives_kill_9(platform):
    calls, token_file = Calls(platform), platform.token_file.read_bytes()
    name = calls.filled_queue(30)
    identity = calls.write(f"{LOCAL}a")
    with calls.consume(name) as stream:
        stream.send(ack_delivery_tags=[stream.reply().delivery_tag])
        wait_until(lambda: platform.queue_length(name) == 29)
        platform.kill()
    platform.start()
    calls = Calls(platform)
    assert (platform.token_file.read_bytes(), calls.read(identity)) == (token_file, b"content")
    assert "created_timestamp" in calls.GetMetadata(GetMetadataRequest(uri=f"{LOCAL}a")).user_metadata
    calls.publish(event(name, n=30))
    with calls.consume(name) as stream:
        for n in range(1, 31):
            assert stream.message() == {"n": n}
            stream.send(ack_delivery_tags=[n])


def test_the_three_timeouts(tmp_path):
    limits = {"ack_timeout_seconds": 0.2, "message_age_seconds": 1.5, "unused_queue_seconds": 3}
    with Platform(tmp_path, **limits) as platform:
        calls = Calls(platform)
        name = calls.filled_queue(1)
        with calls.consume(name) as stream:
            stream.reply()
            with refused(Code.INTERNAL):
                stream.reply()
        [letter] = wait_until(platform.dead_letters)
        assert (letter.reason, letter.delivery_count) == (Letter.REASON_EXPIRED, 1)
        wait_until(lambda: name not in platform.queue_ids())


def test_overflow_and_triage(tmp_path):
    with Platform(tmp_path, queue_length=2) as platform:
        calls = Calls(platform)
        name = calls.filled_queue(14)

        def act(tag, action):
            stream.send(
                actions=[{"delivery_tag": 999, "action": action}, {"delivery_tag": tag, "action": action}]
            )
            return stream.reply().action_outcome.outcome, stream.reply().dead_lettered_event.event.message[
                "n"
            ]

        with calls.triage() as stream:
            letters = [stream.reply().dead_lettered_event for _ in range(10)]
            assert [(each.reason, each.event.message["n"]) for each in letters] == [
                (Letter.REASON_MAXLEN, n) for n in range(10)
            ]
            assert stream.is_quiet()
            assert act(1, Action.ACTION_LEAVE) == (Outcome.OUTCOME_LEFT, 0)
            assert act(2, Action.ACTION_DISCARD) == (Outcome.OUTCOME_DISCARDED, 10)
            assert act(3, Action.ACTION_REPLAY) == (Outcome.OUTCOME_REPLAYED, 11)
            with calls.consume(name) as origin:
                assert [origin.message()["n"], origin.message()["n"]] == [13, 2]
            calls.DeleteDurableQueue(pb.DeleteDurableQueueRequest(queue_id=name))
            assert act(4, Action.ACTION_REPLAY) == (Outcome.OUTCOME_ORIGIN_QUEUE_DELETED, 3)
