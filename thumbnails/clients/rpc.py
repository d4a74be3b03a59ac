"""What every outbound call shares: a token, a deadline, a span, and one refresh when the token is refused."""

import copy
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Self, TypedDict, TypeVar

import grpc
from opentelemetry.trace import SpanKind, get_current_span

from thumbnails.clients.credentials import Credential, CredentialError, fits_in_header
from thumbnails.telemetry.logs import log
from thumbnails.telemetry.traces import current_trace_context, tracer

Code = grpc.StatusCode
Headers = tuple[tuple[str, str], ...]
Result = TypeVar("Result")

RETRYABLE_CODES = frozenset(
    {
        Code.UNAVAILABLE,
        Code.DEADLINE_EXCEEDED,
        Code.RESOURCE_EXHAUSTED,
        Code.ABORTED,
        Code.INTERNAL,
        Code.UNKNOWN,
        Code.CANCELLED,
        Code.DATA_LOSS,
    }
)


class RpcFailure(Exception):
    """A call failed. `details` is the server's text."""

    def __init__(self, code: grpc.StatusCode, details: str) -> None:
        super().__init__(code, details)
        self.code = code
        self.details = details

    @classmethod
    def from_grpc(cls, error: grpc.RpcError) -> Self:
        return cls(error.code(), error.details() or "")

    @property
    def retryable(self) -> bool:
        return self.code in RETRYABLE_CODES

    def __str__(self) -> str:
        return f"{self.code.name}: {self.details}"


# Whatever a client's method may raise. Both kinds have `retryable`.
CALL_ERRORS = (RpcFailure, CredentialError)
CallError = RpcFailure | CredentialError


def means_outage(error: CallError) -> bool:
    """The service is down, or it refuses our token. Any other refusal is an answer."""
    return not isinstance(error, RpcFailure) or error.retryable or error.code is Code.UNAUTHENTICATED


class CallOptions(TypedDict):
    """The keyword arguments for a stub's method."""

    timeout: float
    metadata: Headers


def authorization(token: str) -> tuple[str, str]:
    if not fits_in_header(token):
        raise RpcFailure(Code.UNAUTHENTICATED, "the token has characters that no header can carry")
    return "authorization", f"Bearer {token}"


def _client_span(name: str) -> AbstractContextManager[object]:
    """None outside a trace that is being kept, where it would cost a tenth of the call for nothing."""
    if not get_current_span().is_recording():
        return nullcontext()
    attributes = {"rpc.system": "grpc", "rpc.method": name}
    return tracer.start_as_current_span(name, kind=SpanKind.CLIENT, attributes=attributes)


class Client:
    """The base of each service's client. Safe to share between threads."""

    _headers: Headers = ()

    def __init__(self, credential: Credential, timeout_seconds: float) -> None:
        self._credential = credential
        self._timeout_seconds = timeout_seconds

    def acting_as(self, credential: Credential) -> Self:
        """The same connection under another token."""
        client = copy.copy(self)
        client._credential = credential
        return client

    def _call(
        self, name: str, attempt: Callable[[CallOptions], Result], headers: Iterable[tuple[str, str]] = ()
    ) -> Result:
        """`attempt` makes the whole call, reading any stream to its end, so that it can be made twice."""
        with _client_span(name):
            metadata = (*self._headers, *headers, *current_trace_context().items())
            token = self._credential.token()
            try:
                return self._attempt(name, attempt, token, metadata)
            except RpcFailure as failure:
                if failure.code is not Code.UNAUTHENTICATED or not self._credential.refresh(token):
                    raise
            return self._attempt(name, attempt, self._credential.token(), metadata)

    def _attempt(
        self, name: str, attempt: Callable[[CallOptions], Result], token: str, metadata: Headers
    ) -> Result:
        try:
            return attempt({"timeout": self._timeout_seconds, "metadata": (authorization(token), *metadata)})
        except grpc.RpcError as error:
            # A server may quote the token that it refused.
            details = (error.details() or "").replace(f"Bearer {token}", "Bearer [token]")
            failure = RpcFailure(
                error.code(), details.replace(token, "[token]") if len(token) > 7 else details
            )
        # NOT_FOUND is an ordinary answer here: it is how Storage says that a file is gone.
        report = log.debug if failure.code is Code.NOT_FOUND else log.warning
        report("rpc.client.call.exception", method=name, code=failure.code.name, details=failure.details)
        raise failure
