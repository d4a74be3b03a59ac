"""The service's own token, kept fresh."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from thumbnails.clients.credentials import CredentialError, fits_in_header
from thumbnails.telemetry.logs import log

NEAR_EXPIRY_SECONDS = 120
STARTUP_WAIT_SECONDS = 60
# A token source that is down, or has nothing newer, is not asked more often than this.
_RETRY_SECONDS = 1.0


@dataclass(frozen=True, slots=True)
class Token:
    """Times are seconds since the epoch."""

    value: str = field(repr=False)
    expires_at: float
    near_expiry_at: float
    # When to ask the source again: at near expiry, or sooner for a source that is polled.
    renew_at: float


class ServiceIdentity:
    """A Credential for any number of threads. Whoever finds the token due renews it."""

    def __init__(self, fetch: Callable[[], Token]) -> None:
        self._fetch = fetch
        self._lock = threading.Lock()
        self._token = Token("", 0, 0, 0)
        self._error = CredentialError("no service token has been fetched yet")
        self._retry_at = 0.0

    def token(self) -> str:
        return self.current().value

    def current(self) -> Token:
        now = time.time()
        # While the old token is good, nobody waits for another thread's renewal.
        if now >= self._token.renew_at and self._lock.acquire(blocking=now >= self._token.expires_at):
            try:
                if time.time() >= max(self._token.renew_at, self._retry_at):
                    self._renew()
            finally:
                self._lock.release()
        if time.time() >= self._token.expires_at:
            raise CredentialError(str(self._error), self._error.retryable)
        return self._token

    def refresh(self, rejected_token: str) -> bool:
        """Raises CredentialError if the source is down, so that the rejection is not taken as final."""
        with self._lock:
            if self._token.value == rejected_token and not self._renew():
                raise CredentialError(str(self._error), self._error.retryable)
        return True

    def wait_until_ready(
        self, timeout_seconds: float = STARTUP_WAIT_SECONDS, stop: threading.Event | None = None
    ) -> None:
        """Wait for a token that is not near expiry. Raises CredentialError at the timeout or on `stop`."""
        deadline = time.monotonic() + timeout_seconds
        stop = stop or threading.Event()
        while True:
            try:
                if self.current().near_expiry_at > time.time():
                    return
                problem = "the token is about to expire"
            except CredentialError as error:
                problem = str(error)
            if time.monotonic() >= deadline or stop.wait(0.2):
                raise CredentialError(f"no usable service token after {timeout_seconds:g} s: {problem}")

    def _renew(self) -> bool:
        try:
            token = self._fetch()
            if not fits_in_header(token.value):
                raise CredentialError("the service token has characters that no header can carry", False)
            if token.expires_at <= time.time():
                raise CredentialError("the service token has expired")
        except CredentialError as error:
            if str(error) != str(self._error):
                log.warning("Could not renew the service token", reason=str(error))
            self._error = error
            return False
        else:
            self._token, self._error = token, CredentialError("the service token has expired")
            return True
        finally:
            self._retry_at = time.time() + _RETRY_SECONDS
