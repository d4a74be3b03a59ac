"""Celery's own tools and Flower, over the same broker."""

import json
import socket
import subprocess
import threading

import httpx
import psutil
import pytest
from grpc import StatusCode as Code
from playwright.sync_api import expect, sync_playwright

from tests.support.processes import THUMBNAILS, Process, clean_environment, free_port
from tests.support.tools import require_tool
from tests.support.waiting import wait_until
from tests.worker.rig import CELERY, Rig, growth

ON = {"ENABLE_TASK_INSPECTION": "true"}
SUBSCRIBE = "ConsumeNonDurableEvents"
APP = [*CELERY, "-A", "thumbnails.worker"]
QUIET_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@pytest.fixture(scope="module")
def inspected(tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("inspected")) as rig:
        rig.start_worker(**ON).wait_for_log("Answering inspection commands", principals=["local"])
        yield rig


def celery(rig, *words, **overrides):
    environment = clean_environment(**rig.environment(**ON | overrides))
    return subprocess.run([*APP, *words], env=environment, capture_output=True, text=True)


def ask(rig, group, *words):
    """Naming the worker lets the command return as soon as it has answered."""
    node = f"celery@{socket.gethostname()}"
    result = celery(rig, group, "--json", "--timeout=60", f"--destination={node}", *words)
    assert result.returncode == 0, result.stderr
    replies = json.loads(result.stdout.splitlines()[0])
    return (replies[0] if group == "control" else replies)[node]


def test_running_tasks_are_shown_and_cannot_be_disturbed(inspected):
    with Process([*APP, "events", "--dump"], inspected.environment(**ON, PYTHONUNBUFFERED=1)) as events:
        wait_until(lambda: "heartbeat" in events.output)
        assert ask(inspected, "status") == {"ok": "pong"}
        inspected.order("watched", "wait watched", widths=(256, 512))
        wait_until(lambda: inspected.attempts("watched"))
        tasks = ask(inspected, "inspect", "active")
        messages = [message for task in tasks for message in task["args"]]
        assert {message["source"]["resource_address"] for message in messages} == {
            "file-storage://local/watched.png"
        }
        assert sorted(message["specification"]["width"] for message in messages) == [256, 512]
        for command in (["terminate", "KILL", tasks[0]["id"]], ["shutdown"]):
            assert "read-only" in ask(inspected, "control", *command)["error"]
        inspected.open_gate("watched")
        inspected.finish()
        inspected.assert_made_once(["watched"])
        wait_until(
            lambda: "succeeded" in events.output and "file-storage://local/watched.png" in events.output
        )
    wait_until(
        lambda: len(inspected.consumer.open_calls(SUBSCRIBE)) == 1, "only the worker's own subscription"
    )


def test_flower_in_a_browser(inspected, tmp_path):
    chromium, port = require_tool("chromium"), free_port()
    environment = inspected.environment(**ON, FLOWER_BASIC_AUTH="operator:secret")
    url = f"http://127.0.0.1:{port}"
    with (
        Process([*THUMBNAILS, "flower", "--port", port], environment) as flower,
        sync_playwright() as playwright,
    ):
        wait_until(lambda: "Visit me" in flower.output and len(inspected.consumer.open_calls(SUBSCRIBE)) >= 5)
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
            assert (client.get("/").status_code, client.get("/healthcheck").status_code) == (401, 200)
            login = ("operator", "secret")
            wait_until(lambda: client.get("/workers?json=1", auth=login).json()["data"], interval=0.2)
            assert client.post("/api/task/async-apply/thumbnails.generate", auth=login).status_code == 403
        inspected.order("made", widths=(256, 512))
        inspected.order("broken", "fail decode")
        inspected.order("again", "once", "raise")
        inspected.order("<b>running", "wait browser")

        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_CHROMIUM)
        page = browser.new_page(http_credentials={"username": "operator", "password": "secret"})

        def shows(*rows):
            page.goto(f"{url}/tasks", wait_until="networkidle")
            shown = page.get_by_role("row").all_inner_texts()
            return all(any(all(word in text for word in row) for text in shown) for row in rows)

        wait_until(
            lambda: shows(
                ["local/made.png", "512x512", "SUCCESS"],
                ["local/broken.png", "FAILURE", "as the test asked"],
                ["local/again.png", "REJECTED"],
                ["local/<b>running.png", "STARTED"],
            ),
            interval=1,
        )
        page.goto(f"{url}/workers")
        expect(page.get_by_role("row").filter(has_text="celery@")).to_contain_text("Online", timeout=60_000)
        browser.close()
    inspected.open_gate("browser")
    inspected.finish()


@pytest.mark.parametrize(
    ("flags", "overrides", "problem"),
    [
        (["--address", "0.0.0.0"], {}, "needs a login"),
        (["--address", ""], {"FLOWER_BASIC_AUTH": "operator:"}, "needs a login"),
        ([], {"ENABLE_TASK_INSPECTION": "false"}, "ENABLE_TASK_INSPECTION=true"),
    ],
)
def test_flower_refuses_to_start(inspected, flags, overrides, problem):
    with Process([*THUMBNAILS, "flower", *flags], inspected.environment(**ON | overrides)) as flower:
        assert flower.wait() == 1
        assert problem in flower.output


def test_a_principal_that_is_not_allowed_is_ignored(rig):
    worker = rig.start_worker(
        **ON, TASK_INSPECTION_ALLOWED_PRINCIPALS="operator", MAX_CONCURRENT_CONVERSIONS=1
    )
    worker.wait_for_log("Answering inspection commands", principals=["operator"])
    assert "No nodes replied" in celery(rig, "status").stderr
    worker.wait_for_log("Ignoring a command", principal="local")
    assert not [call for call in rig.publisher.calls if b"celery.reply" in call.requests[0][:20]]


def test_without_inspection_nothing_is_sent_or_heard(running):
    assert "ENABLE_TASK_INSPECTION" in celery(running, "status", ENABLE_TASK_INSPECTION="false").stderr
    assert (running.publisher.calls, running.consumer.calls_to(SUBSCRIBE)) == ([], [])


def test_monitoring_publishes_hang_and_then_are_denied(inspected):
    worker, release, hung = inspected.worker, threading.Event(), []
    parent, before = psutil.Process(worker.pid), worker.metrics()
    (message,) = inspected.messages("unmonitored", "fail decode")
    # Long names fill the buffer many times over: a task's events take some 20 KiB.
    message["source"]["resource_address"] += "x" * 20_000

    def work():
        for batch in range(3):
            inspected.publish([vary(message, f"{batch}-{number}") for number in range(100)])
        inspected.finish()
        return parent.memory_info().rss

    warm = work()
    inspected.publisher.rules.append(lambda call: (hung.append(call), release.wait()))
    try:
        wait_until(lambda: hung)
        while_hung = work()
    finally:
        inspected.publisher.heal()
        inspected.publisher.fail(code=Code.PERMISSION_DENIED)
        release.set()
    wait_until(
        lambda: any("PERMISSION_DENIED" in line["reason"] for line in worker.logs("Dropping inspection"))
    )
    while_denied = work()
    inspected.heal()

    assert growth(before, worker.metrics())["outcomes_total permanent_failure"] == 3 * 300
    assert max(while_hung, while_denied) - warm < 3 * 1024 * 1024


def vary(message, suffix):
    return message | {
        "source": message["source"] | {"resource_address": message["source"]["resource_address"] + suffix}
    }
