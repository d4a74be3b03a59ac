import json
import subprocess

import pytest

from tests.support.platform import Platform
from tests.support.processes import THUMBNAILS, clean_environment
from tests.support.proxy import FaultProxy
from tests.support.waiting import wait_until
from thumbnails.clients.credentials import CallerToken
from thumbnails.clients.notifications import OutgoingEvent, Publisher, Queues
from thumbnails.domain.events import GENERATE, Queue, worker_queue
from thumbnails.pb.event_consumer_pb2 import DeleteDurableQueueRequest
from thumbnails.pb.event_consumer_pb2 import ManageDeadLetteredEventsRequest as Request
from thumbnails.pb.event_consumer_pb2_grpc import EventConsumerServiceStub

OURS = worker_queue(["file-storage://local/"])
# The same type of event, so that only the queue tells them apart.
THEIRS = Queue("another-deployment", (GENERATE,), ("s3://theirs/",))


@pytest.fixture
def broker(tmp_path):
    """Its queues hold one message, so each further one dead-letters the last."""
    with Platform(tmp_path, queue_length=1) as platform, FaultProxy(platform.consumer_endpoint) as proxy:
        token = CallerToken(platform.token)
        publisher = Publisher(platform.channel(platform.publisher_endpoint), token, 60)

        def bury(queue, count):
            Queues(platform.channel(platform.consumer_endpoint), token, 60).ensure(queue)
            expected = len(platform.dead_letters()) + count
            for number in range(count + 1):
                message = {"destination_resource_address": f"s3://t/{number}"}
                publisher.publish(
                    OutgoingEvent(GENERATE, f"{queue.prefixes[0]}f{number % 2}/{number}", message)
                )
            wait_until(lambda: len(platform.dead_letters()) == expected)

        def run(*arguments):
            environment = platform.environment(NOTIFICATIONS_EVENT_CONSUMER_ENDPOINT=proxy.endpoint)
            command = [*THUMBNAILS, "dead-letters", *arguments]
            result = subprocess.run(
                command, env=clean_environment(**environment), capture_output=True, text=True, input=""
            )
            return result.returncode, json.loads(result.stdout) if "--json" in arguments else result.stdout

        platform.bury, platform.run, platform.proxy = bury, run, proxy
        yield platform
        requests = [Request.FromString(data) for call in proxy.calls for data in call.requests]
        assert Request.ACTION_LEAVE not in [entry.action for request in requests for entry in request.actions]


def origins(broker):
    return [letter.origin_queue.removeprefix("event-queue:") for letter in broker.dead_letters()]


def test_ours_are_found_behind_other_services_entries_and_theirs_stay(broker):
    broker.bury(THEIRS, 25)
    broker.bury(OURS, 12)
    status, listing = broker.run("list", "--json")
    assert (status, listing["counts"], listing["others"], listing["complete"]) == (
        0,
        {"listed": 12},
        25,
        True,
    )
    assert {entry["destination"] for entry in listing["entries"]} == {
        f"s3://t/{number}" for number in range(12)
    }

    assert broker.run("discard")[0] == 1
    assert len(origins(broker)) == 37

    status, text = broker.run("discard", "--yes", "--source", "file-storage://local/f1")
    assert (status, text.splitlines()[-1]) == (0, "6 discarded; 25 of other services left alone.")
    assert origins(broker) == [THEIRS.id] * 25 + [OURS.id] * 6


def test_replay_ends_even_if_what_it_replays_comes_back(broker):
    broker.bury(OURS, 3)
    status, result = broker.run("replay", "--json")
    # The message that was still queued is pushed out by the first replay, and so replayed too.
    assert (status, result["counts"]) == (0, {"replayed": 4})


def test_a_replay_with_no_queue_to_go_to_keeps_the_entry(broker):
    broker.bury(OURS, 1)
    consumer = EventConsumerServiceStub(broker.channel(broker.consumer_endpoint))
    consumer.DeleteDurableQueue(DeleteDurableQueueRequest(queue_id=OURS.id), metadata=broker.authorization)
    status, result = broker.run("replay", "--json")
    assert (status, result["counts"], origins(broker)) == (1, {"origin_queue_deleted": 1}, [OURS.id])


def test_it_says_when_ten_streams_cannot_see_the_end(broker):
    broker.bury(THEIRS, 105)
    broker.bury(OURS, 1)
    status, text = broker.run("list")
    assert status == 3
    assert "incomplete" in text
    assert len(broker.proxy.calls) == 10


def test_a_broker_that_is_down_is_not_an_empty_queue(broker):
    broker.stop()
    assert broker.run("list") == (1, "")
