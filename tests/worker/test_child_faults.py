"""A child fails. Only its source is retried, and every slot comes back."""

import itertools

import pytest

from tests.support.waiting import wait_until
from tests.worker.rig import SPACING, WITHHELD, destination


@pytest.mark.parametrize(("fault", "reason"), [("segfault", "SIGSEGV"), ("memory", "MemoryError")])
def test_both_slots_fail_at_once(running, fault, reason):
    names = [f"{fault}-a", f"{fault}-b"]
    for name in names:
        running.order(name, "once", f"wait {fault}", fault)
    wait_until(lambda: all(running.attempts(name) for name in names))
    bystanders = running.order_many(f"beside-{fault}", 6)
    running.open_gate(fault)
    running.finish()

    assert_only_these_were_retried(running, names, bystanders, reason)
    running.assert_every_slot_works(fault)


def test_both_slots_hang_in_native_code(rig):
    rig.start_worker(CONVERSION_TIME_LIMIT="4s")
    names = ["hang-a", "hang-b"]
    for name in names:
        rig.order(name, "once", "hang")
    bystanders = rig.order_many("beside", 6)
    rig.finish()

    assert_only_these_were_retried(rig, names, bystanders, "CONVERSION_TIME_LIMIT")
    wait_until(
        lambda: not {slot.pid for slot in rig.worker.slots()} & {rig.attempts(name)[0].pid for name in names}
    )
    wait_until(lambda: len(rig.worker.slots()) == 2)
    rig.order_many("afterwards", 4)
    rig.finish()


def assert_only_these_were_retried(rig, names, bystanders, reason):
    rig.assert_made_once(names + bystanders)
    assert [len(rig.attempts(name)) for name in names + bystanders] == [2] * len(names) + [1] * len(
        bystanders
    )
    for name in names:
        (line,) = rig.worker.logs(WITHHELD, destination=destination(name), failure_class="decode")
        assert reason in line["reason"]


def test_a_child_takes_six_seconds_to_start(running):
    running.assert_every_slot_works("before-slow-start")
    running.open_gate("start slowly")
    running.order("slow-start", "once", "segfault")
    bystanders = running.order_many("beside-slow-start", 6)
    running.finish()
    wait_until(lambda: not (running.gates / "start slowly").exists())
    slots = running.worker.slots()

    assert_only_these_were_retried(running, ["slow-start"], bystanders, "SIGSEGV")
    running.assert_every_slot_works("slow-start")
    assert running.worker.slots() == slots


def test_children_are_replaced_twenty_times_and_the_file_that_always_crashes_is_dead_lettered_alone(running):
    known = len(running.platform.dead_letters())
    crashing_once, good = (
        [f"crash-{number}" for number in range(9)],
        [f"good-{number}" for number in range(50)],
    )
    messages = [running.messages(name)[0] for name in good]
    for position, name in enumerate(crashing_once):
        messages.insert(position * 6, running.messages(name, "once", "segfault")[0])
    running.publish(running.messages("poison", "segfault") + messages)
    running.finish()

    assert_only_these_were_retried(running, crashing_once, good, "SIGSEGV")
    attempts = running.attempts("poison")
    assert len(attempts) == 11
    assert all(later.time - earlier.time >= SPACING for earlier, later in itertools.pairwise(attempts))
    (letter,) = running.platform.dead_letters()[known:]
    assert letter.event.message["destination_resource_address"] == destination("poison")
    assert (
        len({attempt.pid for attempt in attempts + [running.attempts(name)[0] for name in crashing_once]})
        == 20
    )
    running.assert_every_slot_works("replaced")
