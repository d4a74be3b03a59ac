import pytest

from tests.local.calls import EQ, GREEDY, LAZY, LOCAL, Code, event, group, refused, unique
from thumbnails.pb import event_consumer_pb2 as pb

RESOURCES = ["", "one", "s3://b/img", "s3://b/img/x", "s3://b/img/x/y", "s3://b/img2/x", "s3://b/%69mg/x"]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ([(EQ, "s3://b/img/")], ["s3://b/img"]),
        ([(LAZY, "s3://b/img")], ["s3://b/img/x"]),
        ([(GREEDY, "s3://b/img/"), (LAZY, "s3://b/img")], ["s3://b/img", "s3://b/img/x", "s3://b/img/x/y"]),
        ([(LAZY, "")], ["", "one"]),
        ([(GREEDY, "")], RESOURCES),
        ([], [""]),
    ],
)
def test_what_filters_match(shared, calls, filters, expected):
    name = unique()
    entries = [{"filter_type": kind, "resource_id": resource} for kind, resource in filters]
    queue_id = calls.create({"event_type": name, "filters": entries})
    calls.publish(*(event(name.upper(), resource, id=resource) for resource in RESOURCES))
    assert shared.queue_length(queue_id) == len(expected)
    with calls.consume(queue_id) as stream:
        assert [stream.message()["id"] for _ in expected] == expected


def test_everything_of_a_type_takes_in_longer_types(shared, calls):
    name = unique()
    queue_id = calls.create(group(name))
    calls.publish(event(f"{name}.longer"), event(f"{name}x"))
    assert shared.queue_length(queue_id) == 1


@pytest.mark.parametrize(
    "groups",
    [
        [],
        [group("")],
        [group("a/b")],
        [group("a.b.c.d.e.f")],
        [group("a", "", EQ)],
        [group("a", "x", 9)],
        [group("a", "x" * 4097)],
        [group("a", "x/" * 36)],
        [{"event_type": "a", "filters": [{"resource_id": "x"}] * 101}],
        [{"event_type": "omni.storage.created"}],
        [group("omni.storage.created", "")],
        [group("omni.storage.deleted", LOCAL, EQ)],
        [group("omni.storage.dir_created", LOCAL, GREEDY)],
    ],
)
def test_bad_filters_are_refused(calls, groups):
    with refused(Code.INVALID_ARGUMENT):
        calls.create(*groups)


def test_an_existing_queue_keeps_its_filters_and_an_update_goes_by_groups(shared, calls):
    name = unique()
    both = {"event_type": name, "filters": [{"resource_id": "a"}, {"resource_id": "b"}]}
    calls.create(both, queue_id=name)
    again = pb.CreateDurableQueueRequest(queue_id=name, filter_groups=[group(name, "c")])
    assert not calls.CreateDurableQueue(again).created
    calls.publish(event(name, "a"), event(name, "c"))
    assert shared.queue_length(name) == 1
    new = [{"event_type": name, "filters": [{"resource_id": "b"}, {"resource_id": "c"}]}]
    calls.UpdateDurableQueue(
        pb.UpdateDurableQueueRequest(queue_id=name, current_filter_groups=[both], new_filter_groups=new)
    )
    calls.publish(event(name, "a"), event(name, "b"))
    assert shared.queue_length(name) == 1
    calls.publish(event(name, "c"))
    assert shared.queue_length(name) == 2


def test_one_bad_event_stops_its_whole_batch(shared, calls):
    name = calls.filled_queue(1)
    undated, empty = event(name), event(name)
    undated.ClearField("occurred_at")
    empty.ClearField("message")
    bad_events = {
        "occurred_at": undated,
        "message is required": empty,
        "message is over": event(name, text="é" * 11_000),
        "event_type": event("x" * 257),
        "resource": event(name, "x" * 2049),
    }
    for field, bad in bad_events.items():
        with refused(Code.INVALID_ARGUMENT, f"events[1].{field}"):
            calls.publish(event(name), bad)
    for count in (0, 1001):
        with refused(Code.INVALID_ARGUMENT):
            calls.publish(*[event(name)] * count)
    assert shared.queue_length(name) == 1


def test_the_size_limit_counts_json_with_every_number_a_float(calls):
    room = 65536 - len('{"n": 1.0, "text": ""}')
    assert calls.publish(event(unique(), n=1, text="x" * room))[0].success
    with refused(Code.INVALID_ARGUMENT):
        calls.publish(event(unique(), n=1, text="x" * (room + 1)))


def test_an_unroutable_type_fails_in_its_result_and_an_unwanted_event_succeeds(calls):
    results = calls.publish(event("a/b"), event("a.b.c.d.e.f"), event(unique()))
    assert [result.success for result in results] == [False, False, True]
