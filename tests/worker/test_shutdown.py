import signal
import time

from tests.support.processes import is_alive
from tests.support.waiting import wait_until
from tests.worker.rig import FAULTY_WORKER, WITHHELD, Worker

DRAIN_SECONDS, GRACE_SECONDS = 4, 2


def test_sigterm_acks_the_short_task_and_leaves_the_hung_one(rig):
    worker = rig.start_worker(SHUTDOWN_DRAIN_TIMEOUT=f"{DRAIN_SECONDS}s", TEST_SPACING=3600)
    rig.order("held", "raise")
    worker.wait_for_log(WITHHELD)
    rig.order("short", "wait drain")
    rig.order("hung", "hang")
    rig.order("unstarted")
    wait_until(lambda: rig.attempts("short") and rig.attempts("hung"))
    descendants = worker.descendants()

    signalled_at = time.monotonic()
    worker.send_signal(signal.SIGTERM)
    wait_until(lambda: worker.get("/healthz") == (503, "draining"))
    assert worker.get("/readyz") == (503, "not ready")
    rig.open_gate("drain")
    assert worker.wait() == 0
    # The pod's grace period leaves far more room than this; the margin is for a busy test machine.
    assert DRAIN_SECONDS <= time.monotonic() - signalled_at < DRAIN_SECONDS + GRACE_SECONDS + 5

    rig.assert_made_once(["short"])
    assert (rig.backlog(), rig.attempts("unstarted"), rig.publisher.calls) == (3, [], [])
    assert worker.logs("[NACK] Returned a delivery")
    wait_until(lambda: not any(map(is_alive, descendants)), "the children to be gone", timeout=10)
    assert all("level" in line for line in worker.logs()), worker.output


def test_kill_9_of_the_parent_leaves_no_child(rig):
    worker = rig.start_worker()
    rig.order("hung", "hang")
    wait_until(lambda: rig.attempts("hung"))
    descendants = worker.descendants()
    assert len(worker.slots()) == 2
    worker.kill()
    wait_until(lambda: not any(map(is_alive, descendants)), "the children to be gone")
    assert rig.backlog() == 1


def test_sigterm_does_not_wait_for_a_broker_that_never_answers(rig):
    rig.consumer.rules.append(lambda call: call.ended.wait())
    environment = rig.environment(SHUTDOWN_DRAIN_TIMEOUT="100ms", MAX_CONCURRENT_CONVERSIONS=1)
    with Worker(FAULTY_WORKER, environment) as worker:
        wait_until(lambda: rig.consumer.open_calls("CreateDurableQueue"))
        assert worker.stop(timeout=30) == 0
