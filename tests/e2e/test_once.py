"""`thumbnails local --once`, and what a later start does and does not redo."""

import os
import re

from PIL import Image

from tests.support.processes import THUMBNAILS, Process
from tests.support.stack import Stack, draw
from tests.support.tools import require_tool

MADE = "Thumbnail generated and associated"


def worked_on(stack, message=MADE):
    return sorted({record["source"].rpartition("/")[2] for record in stack.logs("worker", message)})


def test_later_starts_redo_only_what_is_missing_or_changed(tmp_path):
    stack = Stack(tmp_path, MAX_DECODED_PIXELS=10_000, LOG_LEVEL="info")
    for name in ("a.png", "b.png", "gone.png", ".hidden/c.png"):
        draw(stack.root / name)
    draw(stack.root / "large.png", size=(200, 200))
    (stack.root / "[bold]broken\x1b[2J.png").write_bytes(b"not a picture")
    (stack.root / "notes.txt").write_text("words")
    os.mkfifo(stack.root / "pipe.png")
    (stack.root / "outside.png").symlink_to(draw(tmp_path / "outside.png"))

    first = stack.once()
    assert first.returncode == 1
    assert "3 made, 1 skipped (1 .txt), 2 failed" in first.output
    assert re.search("Failed +large.png: .*MAX_DECODED_PIXELS", first.output)
    assert r"[bold]broken\x1b[2J.png: " in first.output and "\x1b" not in first.output
    assert "links are followed only" in first.output
    assert len(list(stack.thumbnails.glob("*/*.png"))) == 6

    second = stack.once()
    assert (second.returncode, second.output) == (1, first.output)
    assert worked_on(stack) == worked_on(stack, "Permanently rejecting") == []

    next(stack.thumbnails.glob("256x256/a.png.*")).unlink()
    (stack.root / "gone.png").unlink()
    next(stack.root.glob("*broken*")).unlink()
    third = stack.once(MAX_DECODED_PIXELS=50_000)
    assert (third.returncode, worked_on(stack)) == (0, ["a.png", "large.png"])
    assert sorted(path.name.split(".")[0] for path in stack.thumbnails.glob("256x256/*")) == [
        "a",
        "b",
        "large",
    ]


def test_a_changed_specification_or_template_is_applied_to_old_files(tmp_path):
    stack = Stack(tmp_path, THUMBNAIL_SIZES="32x32")
    draw(stack.root / "a.png")
    own = draw(stack.root / ".thumbs/32x32/a.png.png", "green")
    artists_bytes = own.read_bytes()
    assert stack.once().returncode == 0

    assert stack.once(THUMBNAIL_TRANSFORM_TYPE="THUMBNAIL").returncode == 0
    [thumbnail] = stack.thumbnails.glob("*/*")
    assert Image.open(thumbnail).size == (32, 24)

    assert (
        stack.once("--beside", THUMBNAIL_TRANSFORM_TYPE="THUMBNAIL", THUMBNAIL_SIZES="32x32,16x16").returncode
        == 0
    )
    sizes = [Image.open(stack.root / f".thumbs/{size}/a.png.auto.png").size for size in ("32x32", "16x16")]
    assert sizes == [(32, 24), (16, 12)]
    assert own.read_bytes() == artists_bytes and not thumbnail.exists()


def test_with_no_folder_it_draws_pictures_and_keeps_them_in_the_cache(tmp_path):
    cache = {"HOME": tmp_path, "MAX_CONCURRENT_CONVERSIONS": 1}
    with Process([*THUMBNAILS, "local", "--once", "--port", "0"], cache) as process:
        assert process.wait(180) == 0
        assert "4 made, 0 skipped, 0 failed" in process.output
    [portrait] = tmp_path.rglob("256x256/phone portrait.jpg.*")
    assert Image.open(portrait).getchannel("A").getbbox() == (32, 0, 224, 256)


def test_unreadable_files_and_folders_are_reported_and_the_state_may_lie_inside(tmp_path):
    for name in ("fine.png", "locked.png", "closed/a.png"):
        draw(tmp_path / name)
    (tmp_path / "locked.png").chmod(0)
    (tmp_path / "closed").chmod(0)
    # Root reads everything, unless it gives up that right.
    as_user = (
        [require_tool("setpriv"), "--bounding-set=-dac_override,-dac_read_search"]
        if os.geteuid() == 0
        else []
    )
    command = [*as_user, *THUMBNAILS, "local", ".", "--state", "state", "--port", "0", "--once"]
    with Process(command, {"MAX_CONCURRENT_CONVERSIONS": 1}, tmp_path) as process:
        assert process.wait(180) == 1
    (tmp_path / "closed").chmod(0o700)
    assert "1 made, 0 skipped, 1 failed" in process.output
    assert re.search("Failed +locked.png: .*Permission denied", process.output)
    assert re.search("Left out .*closed: Permission denied", process.output)


def test_a_plain_run_leaves_the_thumbnails_that_beside_made(tmp_path):
    draw(tmp_path / "my pictures" / "a.png")
    for options in (["--beside"], []):
        command = [*THUMBNAILS, "local", "~/my pictures", "--port", "0", "--once", *options]
        with Process(command, {"HOME": tmp_path, "MAX_CONCURRENT_CONVERSIONS": 1}) as process:
            assert process.wait(timeout=180) == 0
        assert (tmp_path / "my pictures/.thumbs/256x256/a.png.auto.png").exists()


def test_a_state_folder_is_not_taken_for_another_folder(tmp_path):
    stack = Stack(tmp_path)
    draw(stack.root / "a.png")
    assert stack.once().returncode == 0
    with Process(
        [*THUMBNAILS, "local", stack.root.parent, "--state", stack.state, "--port", "0", "--once"]
    ) as other:
        assert other.wait() == 1
        assert f"belongs to {stack.root}" in other.output
    assert len(list(stack.thumbnails.rglob("*.png"))) == 2
