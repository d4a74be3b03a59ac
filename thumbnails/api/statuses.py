"""What both transports share: the caller's token, and a status for each kind of refusal."""

from typing import NamedTuple

from grpc import StatusCode

from thumbnails.service.errors import Reason


class Status(NamedTuple):
    http: int
    grpc: StatusCode


STATUSES = {
    Reason.INVALID: Status(400, StatusCode.INVALID_ARGUMENT),
    Reason.UNAUTHENTICATED: Status(401, StatusCode.UNAUTHENTICATED),
    Reason.FORBIDDEN: Status(403, StatusCode.PERMISSION_DENIED),
    Reason.NOT_FOUND: Status(404, StatusCode.NOT_FOUND),
    Reason.UNPROCESSABLE: Status(422, StatusCode.FAILED_PRECONDITION),
    Reason.NOT_DISPATCHED: Status(502, StatusCode.INTERNAL),
    Reason.STORAGE_UNAVAILABLE: Status(502, StatusCode.UNAVAILABLE),
    Reason.TRY_AGAIN: Status(503, StatusCode.UNAVAILABLE),
}
MAX_REQUEST_BYTES = 2 * 1024 * 1024


def bearer_token(authorization: str) -> str | None:
    """It is never parsed. Storage is its judge."""
    match authorization.split(maxsplit=1):
        case [scheme, token] if scheme.lower() == "bearer":
            return token.strip()
    return None
