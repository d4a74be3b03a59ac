"""Why a request was not done. Each transport has a status for each reason."""

from enum import Enum, auto

from thumbnails.clients.rpc import CallError, Code, RpcFailure


class Reason(Enum):
    INVALID = auto()
    UNAUTHENTICATED = auto()
    FORBIDDEN = auto()
    NOT_FOUND = auto()
    UNPROCESSABLE = auto()
    NOT_DISPATCHED = auto()
    STORAGE_UNAVAILABLE = auto()
    TRY_AGAIN = auto()


class Refusal(Exception):
    """`str()` is the message for the caller."""

    def __init__(self, reason: Reason, message: str) -> None:
        # Messages may quote what the caller sent, and must fit in a gRPC trailer.
        super().__init__(message if len(message) <= 4096 else f"{message[:4093]}...")
        self.reason = reason


def invalid(message: str) -> Refusal:
    return Refusal(Reason.INVALID, message)


def code_of(error: CallError) -> Code | None:
    return error.code if isinstance(error, RpcFailure) else None


def callers_fault(error: CallError) -> Refusal | None:
    """The refusal for a Storage error that the caller's token or address caused. 401 and 403 give no details."""
    match code_of(error):
        case Code.UNAUTHENTICATED:
            return Refusal(Reason.UNAUTHENTICATED, "Authentication token was rejected by storage")
        case Code.PERMISSION_DENIED:
            return Refusal(Reason.FORBIDDEN, "Access to the requested resource was denied")
        case Code.INVALID_ARGUMENT:
            return invalid(f"storage refused the address: {error}")
    return None
