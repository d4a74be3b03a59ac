"""The transport under an app that has nothing to do with thumbnails."""

import re
import subprocess
import sys

import grpc
import kombu
import pytest
from celery import Celery, chain

import thumbnails.transport.broker  # noqa: F401
from tests.support.platform import Platform
from tests.support.processes import Process, clean_environment
from tests.support.proxy import FaultProxy
from tests.support.tools import CHECKOUT
from tests.support.waiting import wait_until
from thumbnails.transport.link import BrokerError, broker_url
from thumbnails.transport.task_queues import durable_queue

CELERY = [sys.executable, "-m", "celery"]
REPORTS = "reports & more"


@pytest.fixture(scope="module")
def platform(tmp_path_factory):
    with Platform(tmp_path_factory.mktemp("broker")) as platform:
        yield platform


def client_of(platform, publisher=None):
    return Celery(
        broker=broker_url(platform.consumer_endpoint, publisher or platform.publisher_endpoint),
        broker_transport_options={"namespace": "other", "token_file": str(platform.token_file)},
        task_routes={"report": {"queue": REPORTS}},
        set_as_current=False,
    )


@pytest.fixture(scope="module")
def client(platform):
    with client_of(platform) as app:
        yield app


def start_worker(platform, *flags):
    environment = {
        "TEST_BROKER_URL": broker_url(platform.consumer_endpoint, platform.publisher_endpoint),
        "ACCESS_TOKEN_FILE_PATH": platform.token_file,
    }
    return Process(
        [*CELERY, "-A", "tests.transport.other_app", "worker", "-c1", *flags], environment, CHECKOUT
    )


@pytest.fixture(scope="module")
def worker(platform):
    with start_worker(platform, "-Q", "celery") as worker:
        yield worker


def backlog(platform, name="celery"):
    return platform.queue_length(durable_queue("other", name).id)


def test_a_chain_runs_and_its_integers_stay_exact(client, worker):
    chain(client.signature("add", (2**60, 1)), client.signature("add", (10,)), app=client).delay()
    assert worker.wait_for_log("added", total=2**60 + 11)["is_whole"]


def test_retry(platform, client, worker):
    client.send_task("retried")
    worker.wait_for_log("retried", retries=2)
    wait_until(lambda: backlog(platform) == 0)
    assert [line["retries"] for line in worker.logs("retried") if "retries" in line] == [0, 1, 2]


@pytest.mark.parametrize("how", ["reject", "raise"])
def test_a_failed_task_is_redelivered_after_the_spacing(platform, client, worker, how):
    client.send_task("fail_once", (how,))
    worker.wait_for_log("attempted", count=2, how=how)
    wait_until(lambda: backlog(platform) == 0)
    first, second = worker.logs("attempted", how=how)
    assert second["at"] - first["at"] >= 0.5


def test_routed_tasks_wait_for_their_own_worker_and_are_acknowledged_late(platform, client, worker):
    client.send_task("report")
    client.send_task("add", (20, 22))
    worker.wait_for_log("added", total=42)
    assert (worker.logs("reported"), backlog(platform, REPORTS)) == ([], 1)

    with start_worker(platform, "-Q", f"{REPORTS},slow") as second:
        second.wait_for_log("reported")
        wait_until(lambda: backlog(platform, REPORTS) == 0)
        client.send_task("block", queue="slow")
        second.wait_for_log("blocking")
    assert backlog(platform, "slow") == 1


def test_a_message_over_64_kib_is_refused(platform, client):
    client.send_task("add", ("x" * 45_000, ""), queue="large")
    with pytest.raises(BrokerError, match=r"takes \d+ bytes and the broker's limit is 65536"):
        client.send_task("add", ("x" * 50_000, ""), queue="large")
    assert backlog(platform, "large") == 1


def test_a_failed_publish_is_retried_and_a_denied_one_is_raised(platform):
    with FaultProxy(platform.publisher_endpoint) as proxy, client_of(platform, proxy.endpoint) as app:
        proxy.fail(times=2)
        app.send_task("add", (1, 1), queue="shaky")
        proxy.fail(code=grpc.StatusCode.PERMISSION_DENIED)
        with pytest.raises(BrokerError, match="PERMISSION_DENIED"):
            app.send_task("add", (1, 1), queue="shaky")
    assert (backlog(platform, "shaky"), len(proxy.calls)) == (1, 4)


@pytest.mark.parametrize(
    ("action", "problem"),
    [
        (lambda channel: channel.queue_purge("celery"), "cannot purge"),
        (lambda channel: channel.basic_get("celery"), "cannot fetch"),
        (
            lambda channel: kombu.Producer(channel, kombu.Exchange("all", "fanout")).publish({}),
            "no broadcast",
        ),
        (lambda channel: kombu.Producer(channel, kombu.Exchange("lonely")).publish({}, "key"), "no queue"),
    ],
)
def test_what_the_broker_cannot_do_is_said(client, action, problem):
    with client.connection_for_write() as connection, pytest.raises(BrokerError, match=problem):
        action(connection.default_channel)


def test_the_documented_example_runs_when_published_before_any_worker(platform, tmp_path):
    page = (CHECKOUT / "docs" / "broker.md").read_text()
    (tmp_path / "tasks.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    environment = {name: value for name, value in platform.environment().items() if "THUMBNAIL" not in name}
    program = re.search(r"python -c '(.*)'", page)[1]
    assert (
        subprocess.check_output(
            [sys.executable, "-c", program], env=clean_environment(**environment), cwd=tmp_path
        )
        == b""
    )

    with Process([*CELERY, "-A", "tasks", "worker", "-c1"], environment, tmp_path) as worker:
        worker.wait_for_log("Hello, world")
        assert worker.stop() == 0
    assert platform.queue_length(durable_queue("default", "celery").id) == 0
