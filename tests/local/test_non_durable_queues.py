import time

import grpc
import pytest

from tests.local.calls import Code, event, group, refused, unique
from tests.support.waiting import wait_until


def test_each_stream_gets_its_own_copy_and_may_change_its_filters(calls):
    old, new = unique(), unique()
    with (
        calls.listen(filter_groups=[group(old)]) as first,
        calls.listen(filter_groups=[group(old)]) as second,
    ):
        for stream in (first, second):
            greeting = stream.reply()
            assert greeting.HasField("filter_update_ack") and greeting.reconnect_token and not greeting.events
        second.send()
        second.send(previous_filter_groups=[group(old)], filter_groups=[group(new)])
        assert second.reply().filter_update_ack.applied_filter_groups[0].event_type == new
        calls.publish(event(old, n=1), event(new, n=2))
        assert (first.message(), second.message()) == ({"n": 1}, {"n": 2})
        second.send(filter_groups=[group(old)])
        with refused(Code.INVALID_ARGUMENT):
            second.reply()


def test_a_resumed_stream_repeats_recent_events_until_its_queue_expires(calls):
    name = unique()
    with calls.listen(filter_groups=[group(name)]) as stream:
        token = stream.reply().reconnect_token
        calls.publish(event(name, n=1))
        stream.reply()
    calls.publish(event(name, n=2))
    with calls.listen(reconnect_token=token) as stream:
        assert not stream.reply().HasField("filter_update_ack")
        assert {stream.message()["n"], stream.message()["n"]} == {1, 2}

    def has_expired():
        # Half an update is refused without attaching, so asking does not keep the queue alive.
        with calls.listen(reconnect_token=token, filter_groups=[group(name)]) as probe:
            return probe.call.code() == grpc.StatusCode.NOT_FOUND

    wait_until(has_expired, interval=0.2)


def test_a_burst_stalls_after_15_events(calls):
    name = unique()
    with calls.listen(filter_groups=[group(name)]) as stream:
        stream.reply()
        published_at = time.monotonic()
        calls.publish(*(event(name, n=n) for n in range(16)))
        assert [stream.message()["n"] for _ in range(16)] == list(range(16))
        assert time.monotonic() - published_at >= 3


@pytest.mark.parametrize(
    "first",
    [
        {},
        {"reconnect_token": "has space"},
        {"filter_groups": [group("a")], "previous_filter_groups": [group("a")]},
    ],
)
def test_bad_first_requests(calls, first):
    with calls.listen(**first) as stream, refused(Code.INVALID_ARGUMENT):
        stream.reply()
