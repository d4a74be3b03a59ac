"""The chart's pods as plain processes: their rendered commands and variables, against the embedded platform."""

import itertools
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import grpc
import httpx
from opentelemetry.proto.collector.metrics.v1 import metrics_service_pb2, metrics_service_pb2_grpc
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2, trace_service_pb2_grpc

from tests.deploy.helm import Release
from tests.support.identity_provider import IdentityProvider
from tests.support.platform import Platform
from tests.support.processes import Process, free_port

API, WORKER = "thumbnail-service", "thumbnail-worker"


class Collector:
    """Receives OTLP. `spans` and `metrics` hold pairs of a service's name and one item."""

    def __init__(self):
        self.spans, self.metrics, self.resources = [], [], {}
        self.server = grpc.server(ThreadPoolExecutor(2))
        traces, metrics = (
            trace_service_pb2_grpc.TraceServiceServicer(),
            metrics_service_pb2_grpc.MetricsServiceServicer(),
        )
        traces.Export, metrics.Export = self._take_spans, self._take_metrics
        trace_service_pb2_grpc.add_TraceServiceServicer_to_server(traces, self.server)
        metrics_service_pb2_grpc.add_MetricsServiceServicer_to_server(metrics, self.server)
        self.endpoint = f"127.0.0.1:{self.server.add_insecure_port('127.0.0.1:0')}"
        self.server.start()

    def _take_spans(self, request, _context):
        for batch in request.resource_spans:
            self.spans += [
                (self._service(batch), span) for scope in batch.scope_spans for span in scope.spans
            ]
        return trace_service_pb2.ExportTraceServiceResponse()

    def _take_metrics(self, request, _context):
        for batch in request.resource_metrics:
            self.metrics += [
                (self._service(batch), each) for scope in batch.scope_metrics for each in scope.metrics
            ]
        return metrics_service_pb2.ExportMetricsServiceResponse()

    def _service(self, batch):
        attributes = {pair.key: pair.value.string_value for pair in batch.resource.attributes}
        self.resources[attributes["service.name"]] = attributes
        return attributes["service.name"]


class Cluster(ExitStack):
    def __init__(self, home, overrides=None):
        super().__init__()
        self.platform = self.enter_context(Platform(home))
        provider = self.enter_context(IdentityProvider(itertools.repeat(self.platform.token)))
        self.collector = Collector()
        self.callback(self.collector.server.stop, 0)
        self._secret_file = Path(home, "secret")
        self._secret_file.write_text(provider.secret)
        self._grpc_port, rest_port = free_port(), free_port()
        self.release = Release(
            {
                "storage.endpoint": self.platform.storage_endpoint,
                "notifications.eventConsumer.endpoint": self.platform.consumer_endpoint,
                "notifications.eventAggregation.endpoint": self.platform.publisher_endpoint,
                "serviceIdentity.clientCredentials.openIdConfigurationUri": f"{provider.url}/discovery",
                "observability.tracing.endpoint.grpc": f"http://{self.collector.endpoint}",
                "observability.metrics.endpoint.grpc": self.collector.endpoint,
                "service.restPort": rest_port,
                "service.grpcPort": self._grpc_port,
                "workerRuntime.healthPort": free_port(),
                "smokeTest.serviceUrl": f"http://127.0.0.1:{rest_port}",
                **(overrides or {}),
            }
        )
        headers = {"Authorization": f"Bearer {self.platform.token}"}
        self.http = self.enter_context(
            httpx.Client(headers=headers, timeout=60, trust_env=False, verify=False)
        )

    def start(self, container_name):
        """Only what a kubelet supplies, and where things listen, differ from what the chart renders."""
        variables = self.release.environment(container_name) | {"POD_NAME": "pod-1"}
        variables = {name: value.replace("$(POD_NAME)", "pod-1") for name, value in variables.items()}
        loopback = f"127.0.0.1:{self._grpc_port}"
        moved = {
            "GRPC_PORT": loopback,
            "THUMBNAIL_SERVICE_GRPC_ENDPOINT": loopback,
            "CLIENT_SECRET_FILE": self._secret_file,
        }
        variables |= {name: value for name, value in moved.items() if name in variables} | {
            "BIND_HOST": "127.0.0.1"
        }
        program, *arguments = self.release.container(container_name)["command"]
        return self.enter_context(Process([Path(sys.executable).with_name(program), *arguments], variables))

    def url(self, container_name, path, port_name=None):
        ports = {
            port["name"]: port["containerPort"] for port in self.release.container(container_name)["ports"]
        }
        return f"http://127.0.0.1:{ports[port_name or next(iter(ports))]}{path}"

    def passes(self, container_name, probe):
        target = self.release.container(container_name)[probe]["httpGet"]
        try:
            return self.http.get(self.url(container_name, target["path"], target["port"])).status_code == 200
        except httpx.TransportError:
            return False

    def thumbnails_of(self, name):
        query = {"association_target_resource_address": self.platform.address(name)}
        return self.http.get(self.url(API, "/v1alpha/thumbnails"), params=query).json()["thumbnails"]
