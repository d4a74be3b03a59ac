import re

import pytest

from tests.deploy.helm import CHART, MINIMAL, NVIDIA, Refused, Release, helm

API, WORKER = "thumbnail-service", "thumbnail-worker"
EXTRAS = {
    "flower.enabled": True,
    "flower.loginSecretRef.name": "flower-login",
    "ingress.enabled": True,
    "monitoring.podMonitor.enabled": True,
    "monitoring.alerts.enabled": True,
    "monitoring.dashboard.enabled": True,
}


@pytest.fixture(scope="module")
def migrated():
    return Release({"image.repository": "registry.example.test/thumbnails"}, NVIDIA)


@pytest.mark.parametrize("values", [MINIMAL, NVIDIA], ids=lambda path: path.stem)
def test_lint(values):
    flags = [f"--set={key}={str(value).lower()}" for key, value in EXTRAS.items()]
    assert "0 chart(s) failed" in helm("lint", "--strict", CHART, "--values", values, *flags)


def test_names_and_selectors_are_nvidias(migrated):
    selectors = {
        name: item["spec"]["selector"]["matchLabels"] for name, item in migrated.all("Deployment").items()
    }
    assert selectors == {
        f"prod-{name}": {"app.kubernetes.io/name": name, "app.kubernetes.io/instance": "prod"}
        for name in ("thumbnail-service", "thumbnail-task-worker")
    }
    for kind in ("ServiceAccount", "HorizontalPodAutoscaler", "PodDisruptionBudget"):
        assert migrated.all(kind).keys() == selectors.keys()
    service = migrated.all("Service")["thumbnail-service"]
    assert service["spec"]["selector"] == selectors["prod-thumbnail-service"]
    assert service["metadata"]["annotations"] == {
        "discovery.omniverse.nvidia.com/enabled": "true",
        "team": "art",
    }
    assert [(port["name"], port.get("nodePort")) for port in service["spec"]["ports"]] == [
        ("rest", 30080),
        ("grpc", None),
    ]


@pytest.mark.parametrize(
    ("release", "overrides", "deployments", "accounts"),
    [
        ("thumbnail-service", {}, {"thumbnail-service", "thumbnail-service-thumbnail-task-worker"}, None),
        (
            "p",
            {"thumbnailService.nameOverride": "a", "thumbnailWorker.fullnameOverride": "w"},
            {"p-a", "w"},
            None,
        ),
        ("r" * 45, {}, {"r" * 45 + "-thumbnail-service", "r" * 45 + "-thumbnail-task-wo"}, None),
        ("p", {"serviceAccount.name": "one"}, None, {"one"}),
        (
            "p",
            {"serviceAccount.name": "one", "thumbnailWorker.serviceAccount.name": "two"},
            None,
            {"one", "two"},
        ),
    ],
)
def test_name_overrides(release, overrides, deployments, accounts):
    rendered = Release(overrides, name=release)
    assert rendered.all("ServiceAccount").keys() == (accounts or deployments)
    assert accounts or rendered.all("Deployment").keys() == deployments


def test_nvidias_values_reach_the_variables(migrated):
    api, worker = migrated.environment(API), migrated.environment(WORKER)
    assert api["THUMBNAIL_PRESERVE_ASPECT_RATIO"] == "false"
    assert (api["RUST_LOG"], api["ENABLE_CORS"], api["STORAGE_METADATA_MAX_RETRIES"]) == ("warn", "true", "5")
    assert (worker["MAX_SOURCE_BYTES"], worker["MAX_DECODED_PIXELS"]) == ("67108864", "64000000")
    assert (
        worker["NOTIFICATIONS_QUEUE_RESOURCE_PREFIXES"] == "https://a.example.test/,https://b.example.test/"
    )
    assert worker["THUMBNAIL_SERVICE_GRPC_ENDPOINT"] == "thumbnail-service:50051"
    assert (worker["OTEL_TRACES_EXPORTER"], worker["OTEL_METRICS_EXPORTER"]) == ("otlp", "none")
    assert worker["OTEL_RESOURCE_ATTRIBUTES"] == "service.instance.id=$(POD_NAME),deployment.environment=prod"
    assert next(iter(worker)) == "POD_NAME"


def test_every_pod_runs_our_image_locked_down_with_somewhere_to_write(migrated):
    for name in (API, WORKER, "smoke-test"):
        pod, container = migrated.pod(name)["spec"], migrated.container(name)
        assert container["image"] == "registry.example.test/thumbnails:0.1.0"
        assert container["securityContext"]["readOnlyRootFilesystem"]
        assert pod["securityContext"]["runAsNonRoot"]
        assert "/tmp" in [mount["mountPath"] for mount in container["volumeMounts"]]
        [sidecar] = pod["containers"][1:] or pod["initContainers"]
        assert sidecar.get("restartPolicy") == ("Always" if name == "smoke-test" else None)
        assert [mount["mountPath"] for mount in sidecar["volumeMounts"]] == [
            "/etc/secrets/access-token",
            "/ca",
        ]
        mounted = {mount["name"] for mount in container["volumeMounts"] + sidecar["volumeMounts"]}
        assert mounted == {volume["name"] for volume in pod["volumes"]}


def test_probes_and_autoscalers(migrated):
    assert "livenessProbe" not in migrated.container(API)
    readiness = migrated.container(WORKER)["readinessProbe"]
    assert (readiness["httpGet"], readiness["periodSeconds"]) == ({"path": "/readyz", "port": "health"}, 7)
    scalers = [scaler["spec"] for scaler in migrated.all("HorizontalPodAutoscaler").values()]
    assert {scaler["metrics"][0]["containerResource"]["container"] for scaler in scalers} == {API, WORKER}
    assert all(scaler["behavior"]["scaleDown"]["stabilizationWindowSeconds"] == 600 for scaler in scalers)
    assert not any("replicas" in deployment["spec"] for deployment in migrated.all("Deployment").values())


def test_contour_serves_rest_and_grpc(migrated):
    proxies = {
        proxy["spec"]["virtualhost"]["fqdn"]: proxy["spec"] for proxy in migrated.all("HTTPProxy").values()
    }
    [certificate] = migrated.all("Certificate").values()
    assert set(certificate["spec"]["dnsNames"]) == proxies.keys()
    assert certificate["spec"]["secretName"] == "tls-cert-prod-thumbnail-service"
    grpc_route = proxies["grpc.thumbnails.example.test"]["routes"][0]
    assert grpc_route["services"] == [{"name": "thumbnail-service", "port": 50051, "protocol": "h2c"}]


@pytest.mark.parametrize(
    ("overrides", "is_disabled"),
    [({"thumbnailWorker.enabled": False}, "false"), ({"synchronousMode": True}, "true")],
)
def test_without_a_worker(overrides, is_disabled):
    release = Release(overrides)
    assert list(release.all("Deployment")) == ["prod-thumbnail-service"]
    assert not release.all("HorizontalPodAutoscaler")
    assert release.environment(API)["DISABLE_EVENT_CONSUMPTION"] == is_disabled


def test_synchronous_mode_needs_no_notifications_and_gets_memory_to_convert_in():
    release = Release({"synchronousMode": True, "notifications.eventConsumer.resourcePrefixes": []})
    assert not [name for name in release.environment(API) if name.startswith("NOTIFICATIONS")]
    assert int(release.container(API)["resources"]["limits"]["memory"].removesuffix("Mi")) > 2048


def test_the_optional_parts():
    release = Release(EXTRAS)
    assert release.environment(WORKER)["ENABLE_TASK_INSPECTION"] == "true"
    login = release.environment("flower")["FLOWER_BASIC_AUTH"]
    assert login == {"secretKeyRef": {"name": "flower-login", "key": "login"}}
    counts = [len(release.all(kind)) for kind in ("Ingress", "PodMonitor", "PrometheusRule", "ConfigMap")]
    assert counts == [1, 2, 1, 1]


def test_an_operator_job_has_the_apis_settings():
    job = {"operatorJob.args": ["backfill", "s3://b/", "--rate", 5], "operatorJob.claimName": "progress"}
    release = Release(job | {"thumbnailService.extraVars.THUMBNAIL_QUALITY": 70})
    assert release.environment("operator") == release.environment(API)
    assert release.container("operator")["command"] == ["thumbnails", "backfill", "s3://b/", "--rate", "5"]
    assert {"name": "data", "mountPath": "/data"} in release.container("operator")["volumeMounts"]


CLIENT = "serviceIdentity.clientCredentials"
WORKER_LIMIT = "thumbnailWorker.resources.limits.memory"
API_LIMIT = "thumbnailService.resources.limits.memory"
GRACE = "thumbnailWorker.terminationGracePeriodSeconds"
BLANKS = [
    "storage.endpoint",
    "thumbnailPathTemplate",
    "thumbnailSizes",
    *(f"thumbnailConfig.{key}" for key in ("encodingFormat", "transformType", "cropStrategy", "quality")),
    "thumbnailConfig.preserveAspectRatio",
    "notifications.eventConsumer.endpoint",
    f"{CLIENT}.clientId",
    f"{CLIENT}.openIdConfigurationUri",
    f"{CLIENT}.clientSecretRef.name",
    f"{CLIENT}.clientSecretRef.key",
]
BOUNDS = [
    f"workerRuntime.max{key}" for key in ("ConcurrentConversions", "DecodedPixels", "TransformPeakBytes")
]


def test_every_blank_or_zero_value_is_named_at_once():
    with pytest.raises(Refused) as raised:
        Release(dict.fromkeys(BLANKS, "") | dict.fromkeys(BOUNDS, 0))
    assert set(re.findall(r"^- (\S+)", str(raised.value), re.MULTILINE)) == {*BLANKS, *BOUNDS}


@pytest.mark.parametrize(
    ("overrides", "named"),
    [
        ({f"{CLIENT}.enabled": False}, "exactly one of"),
        ({"serviceIdentity.accessTokenFile.enabled": True}, "exactly one of"),
        ({f"{CLIENT}.enabled": False, "serviceIdentity.accessTokenFile.enabled": True}, "provisionerSidecar"),
        ({f"{CLIENT}.clientSecretRef.key": "../key"}, "clientSecretRef.key"),
        ({"notifications.eventConsumer.resourcePrefixes": [" ", ""]}, "resourcePrefixes"),
        ({WORKER_LIMIT: None}, WORKER_LIMIT),
        ({WORKER_LIMIT: "2.5Gi"}, "whole number"),
        ({WORKER_LIMIT: "2303Mi"}, "at least 2304Mi"),
        ({"workerRuntime.maxConcurrentConversions": 3}, WORKER_LIMIT),
        ({"thumbnailWorker.extraVars.MAX_TRANSFORM_PEAK_BYTES": 2**31}, WORKER_LIMIT),
        ({API_LIMIT: "64Mi"}, API_LIMIT),
        ({API_LIMIT: "2G", "synchronousMode": True}, API_LIMIT),
        ({GRACE: 32}, GRACE),
        ({"thumbnailService.extraVars.TASK_CLEANUP_TIMEOUT_SECS": 40}, "thumbnailService.terminationGrace"),
        ({"notifications.eventConsumer.resourcePrefixes": ["s3://b/a"]}, "must each end in"),
        ({"workerRuntime.shutdownDrainTimeout": "1m"}, GRACE),
        ({"workerRuntime.shutdownDrainTimeout": 44000}, GRACE),
        ({"observability.otel": {"enabled": True}}, "observability.otel"),
        ({"flower.enabled": True}, "flower.loginSecretRef.name"),
        ({"smokeTest.enabled": True}, "smokeTest.sourceFile"),
        ({"httpProxy.enabled": True, "httpProxy.authExtension.enabled": True}, "httpProxy.tls.enabled"),
        ({"thumbnailConfig.transformType": "STRETCH"}, "transformType"),
    ],
)
def test_refusals_name_the_value(overrides, named):
    with pytest.raises(Refused, match=named):
        Release(overrides)


def test_other_spellings_of_good_values_render():
    overrides = {
        "notifications.eventConsumer.resourcePrefixes": "s3://one/",
        "workerRuntime.shutdownDrainTimeout": "42500ms",
        f"{CLIENT}.extraHeaders": {"x-note": 'a "b": c'},
        WORKER_LIMIT: "3Gi",
        API_LIMIT: "0.5Gi",
        "image.tag": 20270102,
    }
    release = Release(overrides)
    worker = release.environment(WORKER)
    assert release.container(WORKER)["image"] == "thumbnails:20270102"
    assert worker["NOTIFICATIONS_QUEUE_RESOURCE_PREFIXES"] == "s3://one/"
    assert worker["CLIENT_CREDENTIALS_EXTRA_HEADERS"] == r'{"x-note":"a \"b\": c"}'
