"""The stream breaks. Work resumes on exactly one stream, and /readyz follows it."""

from tests.support.waiting import wait_until
from tests.worker.rig import CONSUME, MADE, QUEUE, destination, growth
from thumbnails.pb.event_consumer_pb2 import ConsumeDurableEventsWithAcksRequest as Settlement
from thumbnails.pb.event_consumer_pb2 import DeleteDurableQueueRequest
from thumbnails.pb.event_consumer_pb2_grpc import EventConsumerServiceStub


def assert_resumes_on_one_stream(rig, name):
    wait_until(rig.worker.is_ready, "readiness")
    rig.order(name)
    rig.finish()
    assert rig.thumbnail(name)
    assert len(rig.consumer.open_calls(CONSUME)) == 1


def cut_stream(rig):
    (stream,) = wait_until(lambda: rig.consumer.open_calls(CONSUME), "a stream")
    stream.context.cancel()
    return wait_until(lambda: [call for call in rig.consumer.open_calls(CONSUME) if call is not stream])[0]


def delete_queue(platform):
    with platform.channel(platform.consumer_endpoint) as channel:
        request = DeleteDurableQueueRequest(queue_id=QUEUE.id)
        EventConsumerServiceStub(channel).DeleteDurableQueue(request, metadata=platform.authorization)


def test_the_stream_is_cut_five_times_in_a_row(running):
    before, known = running.worker.metrics(), len(running.platform.dead_letters())
    names = [f"cut-{number}" for number in range(30)]
    running.publish([message for name in names for message in running.messages(name, "wait cut")])
    wait_until(lambda: running.attempts("cut-0"))
    for _ in range(5):
        cut_stream(running)
    running.open_gate("cut")
    assert_resumes_on_one_stream(running, "after-cuts")
    assert all(running.thumbnail(name) for name in names)
    assert len(running.platform.dead_letters()) == known
    assert growth(before, running.worker.metrics())["session_ends_total interrupted"] == 5


def test_readiness_follows_the_stream_and_liveness_does_not(running):
    running.consumer.fail(CONSUME)
    running.consumer.cut(CONSUME)
    wait_until(lambda: running.worker.get("/readyz") == (503, "not ready"))
    assert running.worker.get("/healthz") == (200, "ok")
    running.heal()
    assert_resumes_on_one_stream(running, "after-refusals")


def test_the_broker_restarts(running):
    running.order("across-restart", "wait restart")
    wait_until(lambda: running.attempts("across-restart"))
    running.platform.kill()
    wait_until(lambda: not running.worker.is_ready())
    running.platform.start()
    running.open_gate("restart")
    running.finish()
    assert running.thumbnail("across-restart")
    assert_resumes_on_one_stream(running, "after-restart")


def test_the_queue_is_deleted(running):
    before = running.worker.metrics()
    created = len(running.worker.logs("[PROVISION] Durable queue created"))
    delete_queue(running.platform)
    running.worker.wait_for_log("[PROVISION] Durable queue created", count=created + 1)
    assert_resumes_on_one_stream(running, "after-deletion")
    assert growth(before, running.worker.metrics())["session_ends_total queue_missing"] == 1


def test_a_new_stream_reuses_the_tag_of_a_running_task(running):
    cut_stream(running)
    running.order("old-tag", "wait old-tag")
    wait_until(lambda: running.attempts("old-tag"))
    # It runs under tag 1. With its message out of the way, the next stream gives that tag to other work.
    running.consumer.fail(CONSUME)
    running.consumer.cut(CONSUME)
    delete_queue(running.platform)
    running.queues.ensure(QUEUE)
    running.order("new-tag", "wait new-tag")
    running.heal()
    wait_until(lambda: running.attempts("new-tag"))
    (stream,) = running.consumer.open_calls(CONSUME)

    running.open_gate("old-tag")
    running.worker.wait_for_log(MADE, destination=destination("old-tag"))
    running.order("marker")
    wait_until(lambda: running.thumbnail("marker") and len(stream.requests) > 1)
    assert (acked(stream), running.backlog() >= 1) == ([2], True)
    running.open_gate("new-tag")
    running.finish()
    assert acked(stream) == [2, 1]


def acked(stream):
    return [tag for request in stream.requests for tag in Settlement.FromString(request).ack_delivery_tags]
