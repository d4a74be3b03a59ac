import json
import signal

import pytest

from tests.support.processes import THUMBNAILS, Process
from tests.support.proxy import FaultProxy
from tests.support.stack import draw
from tests.support.waiting import wait_until
from thumbnails.clients.channel import open_channel
from thumbnails.clients.credentials import CallerToken
from thumbnails.clients.notifications import Queues
from thumbnails.domain.events import worker_queue

ROOT = "file-storage://local/"


def counted(result):
    return {name: count for name, count in result["counts"].items() if count}


def old_files(service, folder, names):
    paths = [f"{folder}/{name}" for name in names]
    for path in paths:
        draw(service.root / path, image_format="PNG")
    service.forget(*paths)
    return paths


def test_only_what_is_missing_gets_ordered(service):
    lacking = old_files(service, "old", ["a b#1%.png", "deep/er/é.JPG"])
    draw(service.root / "old/fine.png")
    draw(service.root / "old/.hidden/x.png")
    (service.root / "old/notes.txt").write_text("no picture")
    fine = service.wait_for_thumbnails("old/fine.png")

    status, result = service.json("backfill", ROOT + "old", "--dry-run")
    assert (status, counted(result)) == (0, {"listed": 5, "skipped": 2, "current": 1, "needed": 2})
    assert {entry["address"] for entry in result["files"]} == set(map(service.address, lacking))
    assert not service.listed(lacking[0])

    assert counted(service.json("backfill", ROOT + "old/", "--ext", ".jpg")[1])["made"] == 1
    finished = service.run("backfill", ROOT + "old/")
    assert (finished.returncode, finished.stdout) == (
        0,
        "5 listed, 2 skipped, 1 dispatched, 2 current, 1 made\n",
    )
    assert [len(service.listed(path)) for path in lacking] == [2, 2]
    assert service.listed("old/fine.png") == fine

    assert counted(service.json("backfill", ROOT + "old/", "--force")[1])["made"] == 3
    assert service.wait_for_thumbnails("old/fine.png") != fine


def test_a_new_size_or_specification_makes_thumbnails_stale(service):
    draw(service.root / "changed/a.png")
    service.wait_for_thumbnails("changed/a.png")
    for change, sizes in [
        ({"THUMBNAIL_SIZES": "256x256,32x32"}, "32x32"),
        ({"THUMBNAIL_TRANSFORM_TYPE": "SQUARE"}, "256x256, 512x512"),
    ]:
        _, result = service.json("backfill", ROOT + "changed/", "--dry-run", **change)
        assert [entry["detail"] for entry in result["files"]] == [sizes]


def test_a_file_that_never_converts_is_reported_and_holds_up_nothing(service):
    [good] = old_files(service, "mixed", ["good.png"])
    (service.root / "mixed/bad.png").write_text("not a picture")
    _, result = service.json("backfill", ROOT + "mixed/", "--max-in-flight", 1, "--timeout", 1)
    assert {"address": service.address("mixed/bad.png"), "result": "timed_out"}.items() <= min(
        result["files"], key=lambda entry: entry["address"]
    ).items()
    service.wait_for_thumbnails(good)


def test_it_resumes_from_its_checkpoint(service, tmp_path):
    paths = old_files(service, "resumed", [f"{number}.png" for number in range(8)])
    arguments = ["backfill", ROOT + "resumed/", "--force", "--checkpoint", tmp_path / "place"]
    with Process(
        [*THUMBNAILS, *arguments, "--max-in-flight", 1, "--rate", 2, "--json"], service.env
    ) as first:
        wait_until(lambda: sum(bool(service.listed(path)) for path in paths) >= 2)
        first.send_signal(signal.SIGTERM)
        assert first.wait() == 130
        made = json.loads(first.output)["counts"]["made"]
    status, result = service.json(*arguments)
    assert status == 0
    assert result["counts"]["done_earlier"] == made > 0
    assert result["counts"]["made"] == 8 - made

    other = service.run("backfill", ROOT + "old/", "--checkpoint", tmp_path / "place")
    assert other.returncode == 1
    assert "another prefix" in other.stderr


def test_with_no_worker_it_orders_one_window_and_then_gives_up(platform):
    for number in range(260):
        draw(platform.root / f"{number}.png", size=(4, 4))
    queue = worker_queue([ROOT])
    with open_channel(platform.consumer_endpoint) as channel:
        Queues(channel, CallerToken(platform.token), 60).ensure(queue)
    with FaultProxy(platform.storage_endpoint) as storage:
        environment = platform.environment(STORAGE_GRPC_ENDPOINT=storage.endpoint)
        with Process([*THUMBNAILS, "backfill", ROOT, "--max-in-flight", 5], environment):
            wait_until(lambda: platform.queue_length(queue.id) >= 10)
            looks = len(storage.calls_to("QueryMetadata"))
            wait_until(lambda: len(storage.calls_to("QueryMetadata")) > looks + 80)
            assert platform.queue_length(queue.id) == 10

    command = [*THUMBNAILS, "backfill", ROOT, "--max-in-flight", 40, "--timeout", 0.01]
    with Process(command, platform.environment()) as stalled:
        assert stalled.wait() == 1
        assert "no worker seems to be running" in stalled.output
    assert platform.queue_length(queue.id) < 10 + 2 * 260

    for path in platform.root.iterdir():
        path.write_text("not a picture")
    with Process(command, platform.environment()) as patient:
        patient.wait()
        assert "260 listed, 260 dispatched, 260 timed out" in patient.output


def test_a_prefix_may_be_one_file_but_not_nothing(service):
    [path] = old_files(service, "single", ["a.png"])
    assert counted(service.json("backfill", service.address(path))[1]) == {
        "listed": 1,
        "dispatched": 1,
        "made": 1,
    }
    typo = service.run("backfill", ROOT + "singel/")
    assert typo.returncode == 1
    assert "no file at or under" in typo.stderr


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["s3://elsewhere/"], "outside the watched prefixes"),
        (["photos"], "address"),
        ([ROOT, "--ext", "doc"], "doc"),
    ],
)
def test_bad_arguments_are_named(service, arguments, named):
    result = service.run("backfill", *arguments)
    assert result.returncode == 2
    assert named in result.stderr


def test_a_file_that_is_no_checkpoint_is_left_as_it_is(service, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("precious " * 100)
    result = service.run("backfill", ROOT, "--checkpoint", notes)
    assert (result.returncode, notes.read_text()) == (1, "precious " * 100)
    assert "cannot use" in result.stderr
