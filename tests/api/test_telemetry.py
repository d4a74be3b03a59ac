"""Metrics on /metrics and over OTLP, and the spans of a request and of a storage event."""

from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from opentelemetry.proto.collector.metrics.v1 import metrics_service_pb2 as metrics
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as traces
from prometheus_client.parser import text_string_to_metric_families

from tests.api.requests import grpc_association
from tests.api.running import Api
from tests.api.watching import Events, own_store
from thumbnails.domain.events import ASSOCIATED, GENERATE

TRACE_ID = "0af7651916cd43dd8448eb211c80319c"
TRACEPARENT = f"00-{TRACE_ID}-b7ad6b7169203331-01"


class Collector(grpc.GenericRpcHandler):
    def __init__(self):
        self.spans, self.metrics = [], {}

    def service(self, details):
        return grpc.unary_unary_rpc_method_handler(
            self._traces if "Trace" in details.method else self._metrics
        )

    def _traces(self, request, _context):
        for resource in traces.ExportTraceServiceRequest.FromString(request).resource_spans:
            self.spans += [span for scope in resource.scope_spans for span in scope.spans]
        return b""

    def _metrics(self, request, _context):
        for resource in metrics.ExportMetricsServiceRequest.FromString(request).resource_metrics:
            self.metrics |= {one.name: one.unit for scope in resource.scope_metrics for one in scope.metrics}
        return b""


@pytest.fixture
def collector():
    receiver = Collector()
    server = grpc.server(ThreadPoolExecutor(2), [receiver])
    receiver.endpoint = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    yield receiver
    server.stop(0)


def test_spans_and_metrics_are_exported(platform, collector):
    source = platform.address("a.png")
    variables = {
        f"OTEL_EXPORTER_OTLP_{signal}_ENDPOINT": collector.endpoint for signal in ("TRACES", "METRICS")
    }
    with Events(platform) as events, Api(platform, OTEL_TRACES_SAMPLER_ARG=1, **variables) as api:
        api.process.wait_for_log("Consuming from the durable queue")
        own_store(platform).objects.write(source, b"a picture")
        events.wait_for(GENERATE, source, 2)
        api.http.headers["traceparent"] = TRACEPARENT
        api.create(source, {})
        api.create("")
        api.rpc(
            "AssociateThumbnail",
            metadata=(*platform.authorization, ("traceparent", TRACEPARENT)),
            **grpc_association(source),
        )
        api.refusal("GetThumbnails")
        events.wait_for(ASSOCIATED, source)
        from_event, _, from_request = events.wait_for(GENERATE, source, 3)
        api.http.close()
        assert api.process.stop() == 0

    by_id = {span.span_id.hex(): span for span in collector.spans}
    publishing = [by_id[message["traceparent"].split("-")[2]] for message in (from_event, from_request)]
    assert [span.name for span in publishing] == ["storage.event", "POST /v1alpha/thumbnails"]
    assert {one.key: one.value.string_value for one in publishing[0].attributes} == {
        "event_type": "omni.storage.created",
        "resource_address": source,
    }
    assert {span.name for span in collector.spans if span.trace_id.hex() == TRACE_ID} >= {
        "POST /v1alpha/thumbnails",
        "Stat",
        "/nvidia.omniverse.thumbnail.v1alpha.ThumbnailService/AssociateThumbnail",
        "thumbnail.association_event",
        "BatchPublishEvents",
    }
    assert (
        collector.metrics.items()
        >= {
            "http.server.request.count": "",
            "http.server.request.errors": "",
            "http.server.request.duration": "s",
            "http.server.request.body.size": "By",
            "http.server.response.body.size": "By",
            "rpc.server.request.count": "",
            "rpc.server.request.error.count": "",
            "rpc.server.duration": "ms",
            "thumbnail_api_dispatches_total": "",
        }.items()
    )


def scrape(api):
    families = text_string_to_metric_families(api.http.get("/metrics").text)
    return [sample for family in families for sample in family.samples]


def total(samples, name, **labels):
    return sum(
        sample.value for sample in samples if sample.name == name and labels.items() <= sample.labels.items()
    )


def test_requests_are_counted_under_labels_that_no_client_chooses(faulty, source):
    before = scrape(faulty.api)
    faulty.api.create(source)
    faulty.api.http.request("BREW", "/a-path-of-the-clients")
    faulty.api.refusal("GetThumbnails")
    after = scrape(faulty.api)

    def growth(name, **labels):
        return total(after, name, **labels) - total(before, name, **labels)

    assert growth("thumbnail_api_dispatches_total", outcome="published") == 2
    assert (
        growth(
            "http_server_request_count_total",
            http_route="/v1alpha/thumbnails",
            http_response_status_code="202",
        )
        == 1
    )
    assert (
        growth("http_server_request_errors_total", http_route="unmatched", http_request_method="_OTHER") == 1
    )
    assert (
        growth("rpc_server_request_error_count_total", rpc_method="GetThumbnails", rpc_grpc_status_code="3")
        == 1
    )
    assert not [sample for sample in after if "file-storage" in str(sample) or "a-path-of" in str(sample)]
