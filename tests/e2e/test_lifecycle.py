"""Refusing to start, stopping, and working with a worker from outside."""

import signal

import pytest

from tests.local.calls import Calls
from tests.support.processes import THUMBNAILS, Process, is_alive
from tests.support.stack import Stack, draw
from tests.support.waiting import wait_until
from thumbnails.domain.events import worker_queue

WORK = worker_queue(["file-storage://local/"]).id


@pytest.mark.parametrize(
    ("folder", "state", "variables", "complaint"),
    [
        ("missing", "state", {}, "There is no folder missing"),
        ("papers/env", "state", {}, "Not a directory"),
        ("root", "papers", {}, "holds other files"),
        ("root", "root", {}, "must not be inside the state folder"),
        ("root", "newer", {}, "has format '2'"),
        ("root", "state", {"THUMBNAIL_SIZES": "big"}, "THUMBNAIL_SIZES"),
        ("root", "state", {"THUMBNAIL_PATH_TEMPLATE": "s3://b/{resource_address_md5}"}, "file-storage://"),
        ("root", "state", {"SHUTDOWN_DRAIN_TIMEOUT": "soon"}, "SHUTDOWN_DRAIN_TIMEOUT"),
    ],
)
def test_what_cannot_start_says_why_briefly(tmp_path, folder, state, variables, complaint):
    for name in ("root", "papers", "newer"):
        (tmp_path / name).mkdir()
    (tmp_path / "papers/env").write_text("mine")
    (tmp_path / "newer/format").write_text("2\n")
    with Process(
        [*THUMBNAILS, "local", folder, "--state", state, "--port", "0"], variables, tmp_path
    ) as process:
        assert process.wait() == 1
        error = process.output[process.output.index("Error: ") :]
    assert complaint in error and len(error.splitlines()) <= (2 if variables else 1)
    assert "Traceback" not in process.output
    assert (tmp_path / "papers/env").read_text() == "mine"


@pytest.mark.parametrize(
    ("number", "options"),
    [(signal.SIGINT, []), (signal.SIGHUP, ["--no-worker"]), (signal.SIGKILL, [])],
    ids=["SIGINT", "SIGHUP", "SIGKILL"],
)
def test_no_process_is_left_behind(tmp_path, number, options):
    with Stack(tmp_path, *options) as stack:
        family = stack.process.descendants()
        stack.process.send_signal(number)
        assert stack.process.wait() == (-number if number == signal.SIGKILL else 0)
        wait_until(lambda: not any(map(is_alive, family)), "every process to end")
        assert number == signal.SIGKILL or not (stack.state / "env").exists()


def test_the_death_of_a_child_ends_the_run(tmp_path):
    with Stack(tmp_path, "--no-worker") as stack:
        family = stack.process.descendants()
        next(process for process in family if "thumbnails.local" in process.cmdline()).kill()
        assert stack.process.wait() == 1
        assert "The platform process ended" in stack.process.output
        wait_until(lambda: not any(map(is_alive, family)), "every process to end")


def test_a_backlog_is_paced_a_new_file_goes_first_and_a_pasted_worker_does_the_work(tmp_path):
    stack = Stack(tmp_path, "--no-worker", THUMBNAIL_SIZES="16x16")
    for number in range(120):
        draw(stack.root / f"old-{number}.png")

    def pending():
        return [record["progress"]["pending"] for record in stack.logs("platform", "Progress")]

    with stack:
        wait_until(lambda: 120 in pending() and stack.platform.queue_length(WORK))
        draw(stack.root / "new.png")
        wait_until(lambda: 121 in pending())
        assert stack.platform.queue_length(WORK) < 50
        with Process(["sh", "-c", stack.process.wait_for_log("set -a")["message"]]) as worker:
            stack.process.wait_for_log("121 made, 0 skipped, 0 failed", timeout=180)
            order = [record["source"] for record in worker.logs("Thumbnail generated")]
        assert order.index(stack.address("new.png")) < 60
    assert stack.process.returncode == 0


def test_once_ends_and_says_so_when_work_is_dead_lettered(tmp_path):
    stack = Stack(tmp_path, "--no-worker", "--once", THUMBNAIL_SIZES="16x16")
    draw(stack.root / "a.png")
    with stack, Calls(stack.platform).consume(WORK) as stream:
        for _ in range(11):
            stream.send(nack_delivery_tags=[stream.reply().delivery_tag])
        assert stack.process.wait() == 1
    assert "0 made, 0 skipped, 1 failed; 1 dead-lettered" in stack.process.output
    again = Stack(tmp_path, THUMBNAIL_SIZES="16x16").once()
    assert again.returncode == 0 and "1 made" in again.output
