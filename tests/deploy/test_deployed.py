"""One deployment is started as the chart describes it, does some work and stops. The tests examine what it left."""

import json
import re
import subprocess
from types import SimpleNamespace

import pytest
import yaml
from PIL import Image
from prometheus_client.parser import text_string_to_metric_families

from tests.deploy.cluster import API, WORKER, Cluster
from tests.deploy.helm import CHART
from tests.support.stack import draw
from tests.support.tools import require_tool
from tests.support.waiting import wait_until
from thumbnails.domain.failures import FailureClass

ALERTS = CHART / "files" / "alerts.yaml"
CALLERS_TRACE = "0af7651916cd43dd8448eb211c80319c"
PROBES = ("startupProbe", "livenessProbe", "readinessProbe")
WORKER_METRICS = [
    "outcomes_total",
    "failures_total",
    "conversion_duration_seconds",
    "unacknowledged_deliveries",
    "nacks_total",
    "stream_recycles_total",
    "session_ends_total",
    "stream_token_reconnects_total",
    "orphaned_blobs_total",
]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    overrides = {
        "observability.tracing.samplingRatio": "1",
        "observability.logging.level": "debug",
        "smokeTest.enabled": True,
        "smokeTest.sourceFile": "file-storage://local/smoke test.png",
    }
    with Cluster(tmp_path_factory.mktemp("cluster"), overrides) as cluster:
        pods = {name: cluster.start(name) for name in (API, WORKER)}
        for name in pods:
            for probe in PROBES:
                wait_until(lambda: cluster.passes(name, probe), f"the {probe} of {name}")  # noqa: B023
        pods[API].wait_for_log("Consuming from the durable queue")
        draw(cluster.platform.root / "secret plan.png")
        wait_until(lambda: len(cluster.thumbnails_of("secret plan.png")) == 2, "the thumbnails")
        request = {
            "resource_address": cluster.platform.address("secret plan.png"),
            "specifications": [{"image_to_image": {"width": 9}}],
        }
        headers = {"traceparent": f"00-{CALLERS_TRACE}-b7ad6b7169203331-01"}
        cluster.http.post(
            cluster.url(API, "/v1alpha/thumbnails"), json=request, headers=headers
        ).raise_for_status()
        pods[WORKER].wait_for_log("Thumbnail generated and associated", count=3)
        smoke_test = cluster.start("smoke-test")
        smoke_test.wait()
        scrapes = {name: cluster.http.get(cluster.url(name, "/metrics")).text for name in pods}
        statuses = [pod.stop() for pod in reversed(pods.values())]
    return SimpleNamespace(
        cluster=cluster, pods=pods, scrapes=scrapes, smoke_test=smoke_test, statuses=statuses
    )


def samples(run):
    families = [family for text in run.scrapes.values() for family in text_string_to_metric_families(text)]
    return [sample for family in families for sample in family.samples]


def promtool(*arguments, given=None):
    result = subprocess.run(
        [require_tool("promtool"), *arguments], input=given, capture_output=True, text=True
    )
    return result.returncode, result.stdout + result.stderr


def test_the_rendered_pods_make_thumbnails_and_stop_cleanly(run):
    with Image.open(run.cluster.platform.root / ".thumbs/512x512/secret plan.png.auto.png") as thumbnail:
        assert (thumbnail.size, thumbnail.getpixel((256, 256))) == ((512, 512), (255, 0, 0, 255))
    assert run.statuses == [0, 0]


def test_the_test_hook_passes(run):
    assert run.smoke_test.output.split() == [
        "ok",
        "health",
        "ok",
        "associate",
        "ok",
        "read",
        "ok",
        "disassociate",
    ]
    assert run.smoke_test.returncode == 0


@pytest.mark.parametrize("origin", ["storage.event", "POST /v1alpha/thumbnails"])
def test_one_trace_runs_from_its_origin_to_the_association(run, origin):
    spans = {span.span_id: span for _, span in run.cluster.collector.spans}

    def path_to(span):
        return (
            (*path_to(spans[span.parent_span_id]), span.name)
            if span.parent_span_id in spans
            else (span.name,)
        )

    paths = {path_to(span) for span in spans.values()}
    generate = (origin, "thumbnail.generate")
    assert {
        (*generate, f"thumbnail.{stage}") for stage in ("download", "convert", "upload", "associate")
    } <= paths
    assert (origin, "run/thumbnails.generate") in paths
    served = "nvidia.omniverse.thumbnail.v1alpha.ThumbnailService/AssociateThumbnail"
    assert any(
        path[:4] == (*generate, "thumbnail.associate", "AssociateThumbnail") and served in path[-1]
        for path in paths
    )


def test_logs_are_json_with_trace_ids_and_no_secret(run):
    assert len(run.pods[WORKER].logs("Thumbnail generated and associated", trace_id=CALLERS_TRACE)) == 1
    for marker in (
        "[HTTP] Server listening on",
        "[GRPC] Server listening on",
        "[PROVISION] Durable queue",
        "[SHUTDOWN]",
    ):
        assert run.pods[API].logs(marker)
    for pod in run.pods.values():
        assert all(
            {"timestamp", "level", "message"} <= json.loads(line).keys() for line in pod.output.splitlines()
        )
        assert run.cluster.platform.token not in pod.output
        assert "open sesame" not in pod.output


def test_metrics_reach_both_prometheus_and_otlp(run):
    collector = run.cluster.collector
    exported = {(service, metric.name): metric for service, metric in collector.metrics}
    for name in WORKER_METRICS:
        assert ("thumbnail-task-worker", f"thumbnail_worker_{name}") in exported
        assert f"# TYPE thumbnail_worker_{name} " in run.scrapes[WORKER]
    assert {
        ("thumbnail-service", name) for name in ("http.server.request.count", "rpc.server.duration")
    } <= exported.keys()

    points = exported["thumbnail-task-worker", "thumbnail_worker_outcomes_total"].sum.data_points
    over_otlp = {point.attributes[0].value.string_value: point.as_int for point in points}
    scraped = {
        each.labels["outcome"]: each.value
        for each in samples(run)
        if each.name == "thumbnail_worker_outcomes_total"
    }
    assert over_otlp == scraped == {"success": 3, "permanent_failure": 0, "retryable_failure": 0}
    assert {each.labels["class"] for each in samples(run) if "class" in each.labels} == set(FailureClass)
    assert not any("secret" in text for text in run.scrapes.values())
    identities = {
        (each["service.namespace"], each["service.instance.id"]) for each in collector.resources.values()
    }
    assert identities == {("omniverse", "pod-1")}


@pytest.mark.parametrize("name", [API, WORKER])
def test_promtool_accepts_the_metrics(run, name):
    assert promtool("check", "metrics", given=run.scrapes[name]) == (0, "")


def test_the_alerts_and_the_dashboard_are_valid_and_name_only_what_exists(run, tmp_path):
    panels = json.loads((CHART / "files" / "dashboard.json").read_text())["panels"]
    queries = [
        target["expr"].replace("$__rate_interval", "5m")
        for panel in panels
        for target in panel.get("targets", [])
    ]
    as_rules = [{"record": f"panel:{number}", "expr": query} for number, query in enumerate(queries)]
    (tmp_path / "panels.yaml").write_text(yaml.safe_dump({"groups": [{"name": "panels", "rules": as_rules}]}))
    status, output = promtool("check", "rules", ALERTS, tmp_path / "panels.yaml")
    assert status == 0, output

    queries += [rule["expr"] for rule in yaml.safe_load(ALERTS.read_text())["groups"][0]["rules"]]
    words = set(re.findall(r"\b[a-z_]+\b(?!\s*\()", re.sub(r'"[^"]*"', "", " ".join(queries))))
    known = {word for each in samples(run) for word in (each.name, *each.labels)}
    assert words - known == {"sum", "max", "or", "up", "namespace", "pod", "app"}


def test_synchronous_mode_as_rendered(tmp_path):
    with Cluster(tmp_path, {"synchronousMode": True, "workerRuntime.maxConcurrentConversions": 1}) as cluster:
        draw(cluster.platform.root / "a.png")
        cluster.start(API)
        wait_until(lambda: cluster.passes(API, "readinessProbe"))
        request = {"resource_address": cluster.platform.address("a.png")}
        assert cluster.http.post(cluster.url(API, "/v1alpha/thumbnails"), json=request).status_code == 200
        assert len(cluster.thumbnails_of("a.png")) == 2
