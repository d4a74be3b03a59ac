"""The worker as users start it, with the real renderer."""

import io
import socket
import subprocess

import pytest
from grpc import StatusCode as Code
from PIL import Image

from tests.support.processes import THUMBNAILS, Process, clean_environment
from tests.support.tools import CHECKOUT, require_tool
from tests.support.waiting import wait_until
from tests.worker.rig import CELERY, FAULTY_WORKER, MADE, WITHHELD, Worker
from thumbnails.domain.failures import FailureClass

TRACE_ID = "4bf92f3577b34da6a3ce929d0e0e4736"
CONTRACT_COUNTERS = [
    *(f"outcomes_total {each}" for each in ("success", "permanent_failure", "retryable_failure")),
    *(f"failures_total {each}" for each in FailureClass),
    *(f"nacks_total {each}" for each in ("retryable_failure", "early_redelivery")),
    *(
        f"session_ends_total {each}"
        for each in ("recycle", "token_expiring", "auth_refreshed", "queue_missing", "interrupted")
    ),
    *(
        f"conversion_duration_seconds_bucket {bound}"
        for bound in ("0.05", "0.1", "0.25", "0.5", "1", "2.5", "5", "10", "30", "+Inf")
    ),
    "unacknowledged_deliveries",
    "stream_recycles_total",
    "stream_token_reconnects_total",
    "orphaned_blobs_total",
]


def run(*command, **environment):
    return subprocess.run(command, env=clean_environment(**environment), capture_output=True, text=True)


def assert_promtool_accepts(text):
    checked = subprocess.run(
        [require_tool("promtool"), "check", "metrics"], input=text, text=True, capture_output=True
    )
    assert checked.returncode == 0, checked.stderr


@pytest.mark.parametrize(
    "command",
    [[*THUMBNAILS, "worker"], [*CELERY, "-A", "thumbnails.worker", "worker"], [*CELERY, "worker"]],
    ids=["thumbnails", "celery", "celeryconfig"],
)
def test_each_way_to_start_makes_a_thumbnail(rig, command):
    worker = rig.start_worker(command, MAX_CONCURRENT_CONVERSIONS=1, CELERY_BROKER_URL="memory://")
    before = worker.metrics()
    assert set(CONTRACT_COUNTERS) <= before.keys()
    assert {name for name, value in before.items() if value} == {"consumer_ready"}

    picture = io.BytesIO()
    Image.new("RGB", (600, 600), "teal").save(picture, "PNG")
    (message,) = rig.messages("teal", content=picture.getvalue())
    rig.publish([message | {"traceparent": f"00-{TRACE_ID}-00f067aa0ba902b7-01"}])
    assert worker.wait_for_log(MADE)["trace_id"] == TRACE_ID
    thumbnail = Image.open(io.BytesIO(rig.thumbnail("teal"))).convert("RGB")
    assert (thumbnail.size, thumbnail.getpixel((128, 128))) == ((256, 256), (0, 128, 128))
    assert TRACE_ID in rig.api.calls_to("AssociateThumbnail")[0].metadata["traceparent"]
    after = worker.metrics()
    assert after.keys() == before.keys()
    assert after["queue_lag_seconds_count"] == after["conversion_duration_seconds_count"] == 1
    assert len(worker.slots()) == 1

    assert worker.stop() == 0
    assert rig.backlog() == 0
    assert {line.get("level") for line in worker.logs()} == {"info"}, worker.output


def test_promtool_accepts_the_metrics(running):
    assert_promtool_accepts(running.worker.get("/metrics")[1])


def test_the_probes_answer_before_there_is_a_token(rig, tmp_path):
    token_file = tmp_path / "late-token"
    environment = rig.environment(ACCESS_TOKEN_FILE_PATH=token_file, MAX_CONCURRENT_CONVERSIONS=1)
    with Worker([*THUMBNAILS, "worker"], environment) as worker:
        probe = [*THUMBNAILS, "worker", "--probe-ready", "--health-port", str(worker.port)]
        assert (worker.get("/healthz"), worker.get("/other")[0]) == ((200, "ok"), 404)
        unready = run(*probe)
        assert (unready.returncode, unready.stdout) == (1, "not ready\n")
        token_file.write_bytes(rig.platform.token_file.read_bytes())
        wait_until(worker.is_ready)
        assert run(*probe).returncode == 0


def test_a_worker_that_may_not_create_its_queue_fails(rig):
    rig.consumer.fail("CreateDurableQueue", code=Code.PERMISSION_DENIED)
    with Process([*THUMBNAILS, "worker"], rig.environment(MAX_CONCURRENT_CONVERSIONS=1)) as worker:
        assert worker.wait() == 1
        assert "PERMISSION_DENIED" in worker.wait_for_log("The worker could not start")["reason"]


def test_a_worker_whose_children_cannot_start_fails_and_spends_no_message(rig):
    rig.order("kept")
    with Process(
        FAULTY_WORKER, rig.environment(TEST_GATES=None, SHUTDOWN_DRAIN_TIMEOUT="1s"), CHECKOUT
    ) as worker:
        assert worker.wait() == 1
        assert "TEST_GATES" in worker.wait_for_log("A conversion process could not start")["exception"]
        assert (worker.logs(WITHHELD), rig.backlog()) == ([], 1)


def test_a_busy_port_is_one_line(running):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = run(*THUMBNAILS, "worker", **running.environment(HEALTH_PORT=port))
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith(f"Error: cannot listen on 127.0.0.1:{port} (HEALTH_PORT)")
    assert result.stderr.count("\n") == 1


@pytest.mark.parametrize("command", [[*THUMBNAILS, "worker"], [*CELERY, "-A", "thumbnails.worker", "worker"]])
def test_bad_settings_are_named(command):
    result = run(*command, REDELIVERY_RECYCLE_INTERVAL="4s", ENABLE_TASK_INSPECTION="true")
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    for problem in (
        "REDELIVERY_RECYCLE_INTERVAL: must be at least 5s",
        "STORAGE_GRPC_ENDPOINT: is required",
        "NOTIFICATIONS_EVENT_AGGREGATION_ENDPOINT: is required with ENABLE_TASK_INSPECTION",
    ):
        assert problem in result.stderr
