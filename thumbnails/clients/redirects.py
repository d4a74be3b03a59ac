"""Transfers that Storage sends over HTTP. Their URLs are credentials, so no error names one."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy

import httpx

from thumbnails.clients.rpc import Code, RpcFailure
from thumbnails.pb import fileobject_pb2 as objects
from thumbnails.pb import fileobject_service_pb2 as service

_UPLOAD_PIECE_BYTES = 256 * 1024
_CODES = {
    401: Code.PERMISSION_DENIED,
    403: Code.PERMISSION_DENIED,
    404: Code.NOT_FOUND,
    408: Code.DEADLINE_EXCEEDED,
    409: Code.ABORTED,
    412: Code.FAILED_PRECONDITION,
    429: Code.RESOURCE_EXHAUSTED,
}


def download(redirect: objects.Redirect, deadline: float, admit: Callable[[int], None]) -> Iterator[bytes]:
    """The stored bytes, piece by piece. `deadline` is on the monotonic clock."""
    headers = _pairs(redirect.additional_headers)
    with _exchange("GET", redirect.redirect_target_url, headers, deadline) as response:
        admit(int(response.headers.get("content-length", 0)))
        yield from _until(deadline, response.iter_raw())


def upload(redirect: service.WriteRedirectProperties, data: bytes, deadline: float) -> list[objects.Header]:
    """Send `data`, and return the response headers that Storage wants back."""
    method = "POST" if redirect.method == service.UPLOAD_METHOD_POST else "PUT"
    headers = httpx.Headers(_pairs(redirect.additional_headers))
    headers["content-length"] = str(len(data))
    pieces = (data[start : start + _UPLOAD_PIECE_BYTES] for start in range(0, len(data), _UPLOAD_PIECE_BYTES))
    url = redirect.redirect_target_url
    with _exchange(method, url, headers.multi_items(), deadline, _until(deadline, pieces)) as response:
        names = [name for name in redirect.completion_header_names if name in response.headers]
        return [objects.Header(name=name, value=response.headers[name]) for name in names]


def _seconds_left(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise RpcFailure(Code.DEADLINE_EXCEEDED, "the redirected transfer ran out of time")
    return seconds


@cache
def _http() -> httpx.Client:
    # Calls for different callers share this client, so it keeps no cookies.
    no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=[]))
    return httpx.Client(headers={"accept-encoding": "identity"}, cookies=no_cookies)


@contextmanager
def _exchange(
    method: str,
    url: str,
    headers: list[tuple[str, str]],
    deadline: float,
    body: Iterator[bytes] | None = None,
) -> Iterator[httpx.Response]:
    if not url.lower().startswith(("http://", "https://")):
        raise RpcFailure(Code.UNIMPLEMENTED, "storage redirected to a scheme other than http or https")
    try:
        with _http().stream(
            method, url, headers=headers, content=body, timeout=_seconds_left(deadline)
        ) as reply:
            if not reply.is_success:
                otherwise = Code.INVALID_ARGUMENT if reply.is_client_error else Code.UNAVAILABLE
                code = _CODES.get(reply.status_code, otherwise)
                raise RpcFailure(code, f"storage's redirect target answered HTTP {reply.status_code}")
            yield reply
    except httpx.InvalidURL:
        raise RpcFailure(Code.INVALID_ARGUMENT, "storage redirected to a malformed URL") from None
    except httpx.HTTPError as error:
        code = Code.DEADLINE_EXCEEDED if isinstance(error, httpx.TimeoutException) else Code.UNAVAILABLE
        raise RpcFailure(code, f"the redirected transfer failed: {type(error).__name__}") from None


def _until(deadline: float, pieces: Iterable[bytes]) -> Iterator[bytes]:
    """httpx times each read or write alone, so a trickle would never time out."""
    for piece in pieces:
        _seconds_left(deadline)
        yield piece


def _pairs(headers: Iterable[objects.Header]) -> list[tuple[str, str]]:
    return [(header.name, header.value) for header in headers]
