"""One `thumbnails local` that keeps watching while its folder changes."""

import io
import json
import os
import shlex
import stat
import subprocess
import sys

import psutil
import pytest
from PIL import Image

from tests.support.processes import THUMBNAILS, Process, clean_environment
from tests.support.stack import Stack, draw
from tests.support.tools import require_tool
from tests.support.waiting import wait_until

RED, BLUE = (255, 0, 0), (0, 0, 255)
ODD_NAMES = [
    "two words.png",
    "100%.png",
    "50%20off.png",
    "a%2Fb.png",
    "take #2.png",
    "a+b&c=d.png",
    "why?.png",
    "[final] {v2} ^|\\.png",
    "caf\u00e9/cre\u0300me 写真 🙂.png",
    "SHOUT.JPG",
    " padded /line\nbreak.png",
    "x" * 251 + ".png",
    *([os.fsdecode(b"latin-1 \xe9.png")] if sys.platform == "linux" else []),
]


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    """Started from a shell that is set up for some other deployment."""
    elsewhere = {
        "STORAGE_GRPC_ENDPOINT": "not an endpoint",
        "notifications_event_consumer_endpoint": "not an endpoint",
        "ENABLE_CLIENT_CREDENTIALS": "true",
        "CLIENT_SECRET": "production-secret",
        "BIND_HOST": "not a host",
        "DISABLE_EVENT_CONSUMPTION": "true",
        "DEVELOPMENT_MODE": "true",
    }
    stack = Stack(tmp_path_factory.mktemp("it's $HOME"), **elsewhere)
    draw(stack.root / "a 'first' $(one) & more%.png")
    with stack:
        stack.process.wait_for_log("Watching")
        yield stack


def colours(stack, path):
    """The middle pixel of each listed thumbnail, by its size."""
    found = {}
    for entry in stack.listed(path):
        with Image.open(stack.file_at(entry["thumbnail"]["resource_address"])) as picture:
            found[picture.size] = picture.convert("RGB").getpixel((picture.width // 2, picture.height // 2))
    return found


def both(colour):
    return {(256, 256): colour, (512, 512): colour}


def test_the_api_follows_an_added_overwritten_and_deleted_file(running):
    source = draw(running.root / "photo.bmp", "red")
    first = running.wait_for_thumbnails("photo.bmp")
    assert colours(running, "photo.bmp") == both(RED)

    before = source.stat()
    draw(source, "blue")
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert source.stat().st_size == before.st_size

    def is_replaced():
        entries = running.listed("photo.bmp")
        return len(entries) == 2 and not any(entry in first for entry in entries)

    wait_until(is_replaced)
    assert colours(running, "photo.bmp") == both(BLUE)

    source.unlink()
    running.wait_for_thumbnails("photo.bmp", count=0)
    assert not any(running.file_at(entry["thumbnail"]["resource_address"]).exists() for entry in first)


def test_odd_names_get_thumbnails_of_their_own_and_lose_them(running):
    for number, name in enumerate(ODD_NAMES):
        draw(running.root / "odd" / name, (number, 0, 0), image_format="PNG")
    for number, name in enumerate(ODD_NAMES):
        assert len(running.wait_for_thumbnails(f"odd/{name}")) == 2
        assert colours(running, f"odd/{name}") == both((number, 0, 0)), name
    as_typed = {"association_target_resource_address": "file-storage://local/odd/two words.png"}
    assert len(running.http.get("/v1alpha/thumbnails", params=as_typed).json()["thumbnails"]) == 2

    old = [
        entry["thumbnail"]["resource_address"]
        for name in ODD_NAMES
        for entry in running.listed(f"odd/{name}")
    ]
    (running.root / "odd").rename(running.root / "renamed")
    for name in ODD_NAMES:
        running.wait_for_thumbnails(f"renamed/{name}")
        running.wait_for_thumbnails(f"odd/{name}", count=0)
    assert not any(running.file_at(address).exists() for address in old)


def test_a_copy_that_stalls_halfway_leaves_no_lasting_failure(running):
    content = io.BytesIO()
    Image.new("RGB", (64, 48), "blue").save(content, "PNG")
    with (running.root / "slow.png").open("wb", buffering=0) as file:
        file.write(content.getvalue()[:20])
        running.process.wait_for_log("slow.png")
        file.write(content.getvalue()[20:])
    running.wait_for_thumbnails("slow.png")
    assert colours(running, "slow.png") == both(BLUE)
    wait_until(lambda: running.process.logs("Files")[-1]["message"].endswith(" 0 failed"))


def test_the_printed_query_works_when_pasted(running):
    require_tool("curl")
    command = running.process.logs("curl ")[0]["message"]
    reply = subprocess.run(["sh", "-c", command], env=clean_environment(), capture_output=True, check=True)
    assert len(json.loads(reply.stdout)["thumbnails"]) == 2
    assert f"{running.url}/console#token={running.token}" in running.process.output


def test_the_state_is_private_and_all_listens_on_loopback(running):
    modes = [stat.S_IMODE((running.state / name).stat().st_mode) for name in ("", "env", "token.json")]
    assert modes == [0o700, 0o600, 0o600]
    assert "production-secret" not in shlex.join(running.env.values())
    sockets = [each for process in running.process.descendants() for each in process.net_connections()]
    hosts = [each.laddr.ip.removeprefix("::ffff:") for each in sockets if each.status == psutil.CONN_LISTEN]
    assert len(hosts) >= 6 and set(hosts) == {"127.0.0.1"}


def test_a_busy_port_and_a_state_folder_in_use_get_one_line(running, tmp_path):
    port = running.url.rpartition(":")[2]
    for state, complaint in [(tmp_path / "state", f"port {port}"), (running.state, "in use by another run")]:
        with Process([*THUMBNAILS, "local", running.root, "--state", state, "--port", port]) as second:
            assert second.wait() == 1
            [line] = second.output.splitlines()
            assert complaint in line
    assert (running.state / "env").exists()


def test_a_size_made_on_request_follows_its_source(running):
    draw(running.root / "asked.png", "red")
    running.wait_for_thumbnails("asked.png")
    request = {
        "resource_address": running.address("asked.png") + "?v=1",
        "specifications": [{"image_to_image": {"width": 64}}],
    }
    running.http.post("/v1alpha/thumbnails", json=request).raise_for_status()
    running.wait_for_thumbnails("asked.png", 3)
    draw(running.root / "asked.png", "blue")
    wait_until(lambda: colours(running, "asked.png") == both(BLUE) | {(64, 256): BLUE})
    running.wait_for_thumbnails("asked.png", 3)
