import os
import sys

import pytest

from tests.local.calls import LOCAL, Calls
from tests.support.waiting import wait_until
from thumbnails.local.progress import LEFT_OUT


class Feed:
    def __init__(self, platform):
        self.platform = platform
        self.calls = Calls(platform)
        self.queue_id = self.calls.storage_queue()
        self.stream = self.calls.consume(self.queue_id)
        self.identities = {}

    def expect(self, *expected):
        """`+name` for a created event and `-name` for a deleted one, in any order, and no other event."""
        # The fence is changed last, so its event shows that the watcher has dealt with all before it.
        (self.platform.root / "fence").write_bytes(os.urandom(8))
        seen = []
        while len(seen) <= len(expected) or "+fence" not in seen:
            reply = self.stream.reply()
            self.stream.send(ack_delivery_tags=[reply.delivery_tag])
            message = dict(reply.events[0].message)
            name = message["resource_address"].removeprefix(LOCAL)
            self.identities[name] = message.get("resource_identity")
            seen.append(("+" if reply.events[0].event_type == "omni.storage.created" else "-") + name)
        assert sorted(seen) == sorted([*expected, "+fence"])

    def restart_around(self, change):
        wait_until(lambda: self.platform.queue_length(self.queue_id) == 0)
        self.platform.kill()
        self.stream.half_close()
        change()
        self.platform.start()
        self.calls = Calls(self.platform)
        self.stream = self.calls.consume(self.queue_id)


@pytest.fixture
def feed(platform):
    feed = Feed(platform)
    yield feed
    feed.stream.half_close()


def test_api_writes_and_disk_changes_are_each_announced_once(platform, feed):
    root = platform.root
    written = feed.calls.write(f"{LOCAL}by-api.png")
    (root / "a.png").write_bytes(b"one")
    (root / ".hidden.png").write_bytes(b"x")
    (root / ".git").mkdir()
    (root / ".git/b.png").write_bytes(b"x")
    os.mkfifo(root / "pipe.png")
    feed.expect("+by-api.png", "+a.png")
    assert feed.identities["by-api.png"] == written

    before = (root / "a.png").stat()
    (root / "a.png").write_bytes(b"two")
    os.utime(root / "a.png", ns=(before.st_atime_ns, before.st_mtime_ns))
    feed.calls.delete(f"{LOCAL}by-api.png")
    feed.expect("+a.png", "-by-api.png")
    assert feed.calls.read(feed.identities["a.png"]) == b"two"

    (root / "a.png.tmp").write_bytes(b"three")
    (root / "a.png").rename(root / "a.png~")
    (root / "a.png.tmp").rename(root / "a.png")
    (root / "a.png~").unlink()
    feed.expect("+a.png")
    assert feed.calls.read(feed.identities["a.png"]) == b"three"


def test_folders_moved_in_renamed_and_moved_out(platform, feed, tmp_path):
    root = platform.root
    (tmp_path / "in/deep").mkdir(parents=True)
    (tmp_path / "in/deep/a.png").write_bytes(b"x")
    (tmp_path / "in").rename(root / "one")
    (root / "one more.png").write_bytes(b"x")
    feed.expect("+one/deep/a.png", "+one%20more.png")
    (root / "one").rename(root / "two")
    feed.expect("-one/deep/a.png", "+two/deep/a.png")
    (root / "two/deep/b.png").write_bytes(b"x")
    feed.expect("+two/deep/b.png")
    (root / "two").rename(tmp_path / "out")
    (root / "two").write_bytes(b"now a file")
    feed.expect("-two/deep/a.png", "-two/deep/b.png", "+two")


@pytest.mark.skipif(sys.platform != "linux", reason="other file systems take only UTF-8 names")
def test_a_name_that_is_not_utf_8(platform, feed):
    (platform.root / os.fsdecode(b"caf\xe9.png")).write_bytes(b"x")
    feed.expect("+caf%E9.png")
    assert feed.calls.read(feed.identities["caf%E9.png"]) == b"x"


def test_changes_made_while_off_are_announced_and_nothing_else(platform, feed):
    root = platform.root
    for name in ("kept", "changed", "removed"):
        (root / name).write_bytes(b"1")
    feed.expect("+kept", "+changed", "+removed")

    def change():
        (root / "changed").write_bytes(b"2")
        (root / "removed").rename(root / "renamed")

    feed.restart_around(change)
    feed.expect("+changed", "-removed", "+renamed")


def test_an_empty_mount_point_deletes_nothing_but_an_emptied_folder_does(platform, feed, tmp_path):
    root = platform.root
    (root / "a.png").write_bytes(b"1")
    feed.expect("+a.png")
    feed.restart_around(lambda: (root.rename(tmp_path / "away"), root.mkdir()))
    platform.process.wait_for_log(LEFT_OUT)
    (tmp_path / "away").replace(root)
    feed.expect()
    for file in list(root.iterdir()):
        file.unlink()
    assert {feed.stream.reply().events[0].event_type for _ in range(2)} == {"omni.storage.deleted"}
