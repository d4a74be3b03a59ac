"""Whose token a call carries."""

import re
from dataclasses import dataclass, field
from typing import Protocol


class CredentialError(Exception):
    """There is no token to send. It is `retryable` unless the credentials themselves are wrong."""

    def __init__(self, reason: str, retryable: bool = True) -> None:
        super().__init__(reason)
        self.retryable = retryable


class Credential(Protocol):
    def token(self) -> str:
        """Raises CredentialError."""

    def refresh(self, rejected_token: str) -> bool:
        """Replace a token that a server refused. False if there is no way to get another."""


@dataclass(frozen=True, slots=True)
class CallerToken:
    """The token of a request that we are serving, forwarded as it came."""

    value: str = field(repr=False)

    def token(self) -> str:
        return self.value

    def refresh(self, rejected_token: str) -> bool:
        return False


def fits_in_header(token: str) -> bool:
    """gRPC carries printable ASCII only, and would print any other token as it refused it."""
    return re.fullmatch(r"[ -~]+", token) is not None
