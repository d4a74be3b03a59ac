"""Serves plain Python methods as gRPC services that demand the bearer token."""

import errno
import hmac
import inspect
import re
from collections.abc import AsyncIterator, Callable
from typing import Any, NoReturn

import grpc
from google.protobuf.descriptor import ServiceDescriptor
from google.protobuf.message_factory import GetMessageClass

Code = grpc.StatusCode
_Context = grpc.aio.ServicerContext[Any, Any]

_CODES_BY_ERRNO = {
    errno.ENOENT: Code.NOT_FOUND,
    errno.EACCES: Code.PERMISSION_DENIED,
    errno.EPERM: Code.PERMISSION_DENIED,
    errno.EROFS: Code.PERMISSION_DENIED,
    errno.ENAMETOOLONG: Code.INVALID_ARGUMENT,
    errno.EEXIST: Code.FAILED_PRECONDITION,
    errno.EISDIR: Code.FAILED_PRECONDITION,
    errno.ENOTDIR: Code.FAILED_PRECONDITION,
    errno.ENOTEMPTY: Code.FAILED_PRECONDITION,
    errno.ELOOP: Code.FAILED_PRECONDITION,
    errno.ENOSPC: Code.RESOURCE_EXHAUSTED,
    errno.EDQUOT: Code.RESOURCE_EXHAUSTED,
}
# A status travels in a trailer, and clients drop trailers over 8 KiB.
_MAX_REASON_LENGTH = 500


class Refusal(Exception):
    """Ends the call with this status."""

    def __init__(self, code: Code, reason: str) -> None:
        super().__init__(reason)
        self.code = code


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Refusal(Code.INVALID_ARGUMENT, reason)


def handlers(descriptor: ServiceDescriptor, service: object, token: str) -> dict[str, Any]:
    """`service.read_from_address` answers ReadFromAddress, and so on. The rest is UNIMPLEMENTED.

    A unary method returns its reply, or is a coroutine. A streaming one is a generator of either kind.
    """
    credential = f"Bearer {token}".encode()
    table = {}
    for method in descriptor.methods:
        answer = getattr(service, re.sub("(?<=.)(?=[A-Z])", "_", method.name).lower(), None)
        if answer is None:
            continue
        make_handler: Callable[..., Any] = grpc.unary_unary_rpc_method_handler
        if method.client_streaming:
            make_handler = grpc.stream_stream_rpc_method_handler
        elif method.server_streaming:
            make_handler = grpc.unary_stream_rpc_method_handler
        table[method.name] = make_handler(
            (_streaming if method.server_streaming else _unary)(answer, credential),
            GetMessageClass(method.input_type).FromString,
            GetMessageClass(method.output_type).SerializeToString,
        )
    return table


def _unary(answer: Callable[[Any], Any], credential: bytes) -> Callable[..., Any]:
    is_coroutine = inspect.iscoroutinefunction(answer)

    async def handle(request: Any, context: _Context) -> Any:
        try:
            _authenticate(context, credential)
            return await answer(request) if is_coroutine else answer(request)
        except (Refusal, OSError) as error:
            await _abort(context, error)

    return handle


def _streaming(answer: Callable[[Any], Any], credential: bytes) -> Callable[..., Any]:
    async def handle(request: Any, context: _Context) -> None:
        try:
            _authenticate(context, credential)
            await _send_all(answer(request), context)
        except (Refusal, OSError) as error:
            await _abort(context, error)

    return handle


async def _send_all(replies: Any, context: _Context) -> None:
    """Closes the generator at once when the caller goes, since that is what releases its deliveries."""
    if isinstance(replies, AsyncIterator):
        try:
            async for reply in replies:
                await context.write(reply)
        finally:
            await replies.aclose()  # type: ignore[attr-defined]
    else:
        try:
            for reply in replies:
                await context.write(reply)
        finally:
            replies.close()


def _authenticate(context: _Context, credential: bytes) -> None:
    for name, value in context.invocation_metadata() or ():
        if name == "authorization" and hmac.compare_digest(str(value).encode(), credential):
            return
    raise Refusal(Code.UNAUTHENTICATED, "a valid bearer token is required")


async def _abort(context: _Context, error: Refusal | OSError) -> NoReturn:
    if isinstance(error, Refusal):
        await context.abort(error.code, str(error)[:_MAX_REASON_LENGTH])
    # Only the cause: the rest of the message is a path on this machine.
    await context.abort(_CODES_BY_ERRNO.get(error.errno or 0, Code.UNAVAILABLE), error.strerror or "")
