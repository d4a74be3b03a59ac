"""The gRPC listener: our methods, health, reflection and discovery."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection, reflection_pb2
from opentelemetry import trace

from thumbnails.api import metrics
from thumbnails.api.rpc.methods import Caller, Methods
from thumbnails.api.statuses import MAX_REQUEST_BYTES, STATUSES, bearer_token
from thumbnails.api.wiring import Service
from thumbnails.domain.events import ROUND_HEADER
from thumbnails.pb import discovery_pb2, reconcile_pb2, thumbnail_service_pb2
from thumbnails.service.errors import Reason, Refusal, invalid
from thumbnails.service.store import Store
from thumbnails.settings.api import Listener
from thumbnails.telemetry.logs import log
from thumbnails.telemetry.traces import parent_from, tracer

_THUMBNAILS = thumbnail_service_pb2.DESCRIPTOR.services_by_name["ThumbnailService"]
_RECONCILE = reconcile_pb2.DESCRIPTOR.services_by_name["ReconcileService"]
_DISCOVERY = discovery_pb2.DESCRIPTOR.services_by_name["CapabilitiesService"]
# Calls beyond those that run wait in line up to this many in all; the rest get RESOURCE_EXHAUSTED.
_MAX_CALLS = 1024
# gRPC's trailers hold 8 KiB, and percent-encoding may triple the text.
_MAX_DETAILS_BYTES = 2000

_Headers = dict[str, Any]
# From a serialized request, which is parsed only once the token has been checked.
_Answer = Callable[[bytes, _Headers], Message]


class GrpcServer:
    def __init__(self, service: Service, threads: int) -> None:
        options = [("grpc.so_reuseport", 0), ("grpc.max_receive_message_length", 2 * MAX_REQUEST_BYTES)]
        self._server = grpc.server(
            ThreadPoolExecutor(threads), options=options, maximum_concurrent_rpcs=_MAX_CALLS
        )
        self._health = health.HealthServicer()
        self.is_serving = False
        methods = Methods(service)
        self._add(
            _THUMBNAILS,
            service.store,
            CreateThumbnails=methods.create,
            GetThumbnails=methods.get,
            AssociateThumbnail=methods.associate,
            DisassociateThumbnail=methods.disassociate,
        )
        self._add(_RECONCILE, service.store, Reconcile=methods.reconcile)
        discover = _observed(
            _DISCOVERY.methods_by_name["ListServices"], lambda _request, _headers: _capabilities()
        )
        self._server.add_registered_method_handlers(_DISCOVERY.full_name, {"ListServices": discover})
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        self._add_reflection()

    def start(self, listener: Listener) -> int:
        """Returns the port. Raises RuntimeError if it is taken."""
        port = self._server.add_insecure_port(str(listener))
        for service in (_THUMBNAILS, _DISCOVERY):
            self._health.set(service.full_name, health_pb2.HealthCheckResponse.SERVING)
        self._server.start()
        self.is_serving = True
        return port

    def stop(self, grace_seconds: float) -> None:
        """Returns at once. New calls are refused, and running ones get this long."""
        self.is_serving = False
        self._health.enter_graceful_shutdown()
        self._server.stop(grace_seconds)

    def wait(self) -> None:
        self._server.wait_for_termination()
        self.is_serving = False

    def _add(
        self, service: ServiceDescriptor, store: Store, **methods: Callable[[Any, Caller], Message]
    ) -> None:
        handlers = {
            method.name: _observed(method, _authenticated(method, store, methods[method.name]))
            for method in service.methods
        }
        self._server.add_registered_method_handlers(service.full_name, handlers)

    def _add_reflection(self) -> None:
        ours = [service.full_name for service in (_THUMBNAILS, _RECONCILE, _DISCOVERY)]
        servicer = reflection.ReflectionServicer([*ours, health.SERVICE_NAME, reflection.SERVICE_NAME])
        handler: Any = grpc.stream_stream_rpc_method_handler(
            servicer.ServerReflectionInfo,
            reflection_pb2.ServerReflectionRequest.FromString,
            reflection_pb2.ServerReflectionResponse.SerializeToString,
        )
        # The library has only v1alpha, which differs from v1 in nothing but its name.
        for version in ("v1", "v1alpha"):
            name = f"grpc.reflection.{version}.ServerReflection"
            self._server.add_registered_method_handlers(name, {"ServerReflectionInfo": handler})


def _authenticated(
    method: MethodDescriptor, store: Store, answer: Callable[[Any, Caller], Message]
) -> _Answer:
    parse = GetMessageClass(method.input_type).FromString

    def answer_caller(serialized: bytes, headers: _Headers) -> Message:
        token = bearer_token(headers.get("authorization", ""))
        if token is None:
            raise Refusal(Reason.UNAUTHENTICATED, "authentication token is required")
        try:
            request = parse(serialized)
        except DecodeError:
            raise invalid(f"the request is not a valid {method.input_type.name}") from None
        rounds = headers.get(ROUND_HEADER, "")[:9]
        return answer(request, Caller(store.for_caller(token), int(rounds) if rounds.isdecimal() else 0))

    return answer_caller


def _observed(method: MethodDescriptor, answer: _Answer) -> Any:
    """A handler that gives each call a span, counts it, and turns a Refusal into its status."""
    service = method.containing_service.full_name
    labels, path = {"rpc.service": service, "rpc.method": method.name}, f"/{service}/{method.name}"

    def handle(serialized: bytes, context: grpc.ServicerContext) -> bytes:
        started, code, details, reply = time.perf_counter(), grpc.StatusCode.OK, "", b""
        headers: _Headers = dict(context.invocation_metadata())
        parent = parent_from(headers) if "traceparent" in headers else None
        with tracer.start_as_current_span(path, parent, trace.SpanKind.SERVER, labels) as span:
            try:
                reply = answer(serialized, headers).SerializeToString()
            except Refusal as refusal:
                code, details = STATUSES[refusal.reason].grpc, _as_status_text(refusal)
            except Exception:
                log.exception("A call failed unexpectedly", method=method.name)
                code, details = grpc.StatusCode.INTERNAL, "internal error"
            span.set_attribute("rpc.grpc.status_code", code.value[0])
            if details:
                span.set_status(trace.StatusCode.ERROR)
        metrics.record_rpc(labels, code, time.perf_counter() - started)
        if details:
            context.abort(code, details)
        return reply

    return grpc.unary_unary_rpc_method_handler(handle)


def _as_status_text(refusal: Refusal) -> str:
    text = str(refusal)
    if refusal.reason is not Reason.INVALID:  # NVIDIA's service starts these in lower case over gRPC.
        text = text[:1].lower() + text[1:]
    return text.encode()[:_MAX_DETAILS_BYTES].decode(errors="ignore")


def _capabilities() -> Message:
    response = discovery_pb2.ListServicesResponse()
    entry = response.services.add(service_name="thumbnail")
    entry.grpc_services.add().endpoints.add(service_name=_THUMBNAILS.full_name)
    rest = entry.rest_services.add().endpoints.add(name="thumbnail")
    rest.versions.add(version="v1alpha").url_detail.path = "/v1alpha/"
    return response
