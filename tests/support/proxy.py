"""A gRPC proxy on loopback that records calls and makes them fail."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import grpc

_UNLIMITED = [("grpc.max_receive_message_length", -1)]
_QUICK_RECONNECT = [("grpc.initial_reconnect_backoff_ms", 100), ("grpc.max_reconnect_backoff_ms", 200)]


@dataclass
class Call:
    method: str  # without its service, such as "Stat"
    metadata: dict
    context: grpc.ServicerContext
    requests: list = field(default_factory=list)  # serialized; the first is there before any rule runs
    ended: threading.Event = field(default_factory=threading.Event)
    # A rule may set these: bytes to answer with in place of the upstream's, or a status to end with after them.
    replies: list | None = None
    fail_afterwards: grpc.StatusCode | None = None

    def abort(self, code=grpc.StatusCode.UNAVAILABLE, details="injected fault"):
        self.context.abort(code, details)


class FaultProxy(grpc.GenericRpcHandler):
    """Point a client at `endpoint`. Each function in `rules` sees each Call first, and may block or abort it."""

    def __init__(self, upstream):
        self.rules = []
        self.calls = []
        self._channel = grpc.insecure_channel(upstream, _UNLIMITED + _QUICK_RECONNECT)
        self._server = grpc.server(ThreadPoolExecutor(128), [self], options=_UNLIMITED)
        self.endpoint = f"127.0.0.1:{self._server.add_insecure_port('127.0.0.1:0')}"
        self._server.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.stop(0).wait()
        self._channel.close()

    def fail(self, *methods, code=grpc.StatusCode.UNAVAILABLE, times=None, details="injected fault"):
        """Refuse these methods (all, if none is named), `times` times or until `heal`."""
        refused = []

        def rule(call):
            if (not methods or call.method in methods) and (times is None or len(refused) < times):
                refused.append(call)
                call.abort(code, details)

        self.rules.append(rule)

    def heal(self):
        self.rules.clear()

    def calls_to(self, method):
        return [call for call in self.calls if call.method == method]

    def open_calls(self, method):
        return [call for call in self.calls_to(method) if not call.ended.is_set()]

    def cut(self, method):
        for call in self.open_calls(method):
            call.context.cancel()

    def service(self, handler_call_details):
        # On the wire every call is a stream each way, so one handler serves all four kinds.
        return grpc.stream_stream_rpc_method_handler(
            lambda requests, context: self._forward(handler_call_details.method, requests, context)
        )

    def _forward(self, path, requests, context):
        metadata = {key: value for key, value in context.invocation_metadata() if key != "user-agent"}
        call = Call(path.rpartition("/")[2], metadata, context, [next(requests)])
        if not context.add_callback(call.ended.set):
            return
        self.calls.append(call)
        for rule in list(self.rules):
            rule(call)
        yield from self._upstream(path, call, requests) if call.replies is None else call.replies
        if call.fail_afterwards:
            call.abort(call.fail_afterwards)

    def _upstream(self, path, call, later_requests):
        def recorded_requests():
            yield call.requests[0]
            try:
                for request in later_requests:
                    call.requests.append(request)
                    yield request
            except grpc.RpcError:
                return

        replies = self._channel.stream_stream(path)(
            recorded_requests(), metadata=tuple(call.metadata.items())
        )
        if not call.context.add_callback(replies.cancel):
            replies.cancel()
        try:
            for reply in replies:
                if not call.fail_afterwards:
                    yield reply
        except grpc.RpcError as error:
            call.abort(error.code(), error.details())
