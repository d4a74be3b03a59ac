"""The two places that a service token can come from."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from thumbnails.clients.credentials import CredentialError
from thumbnails.clients.identity import NEAR_EXPIRY_SECONDS, Token

_ASSUMED_LIFETIME_SECONDS = 300
_PROVIDER_TIMEOUT_SECONDS = 10


@dataclass(frozen=True, slots=True)
class TokenFile:
    """A JSON file that a sidecar keeps fresh. It may be caught half written, so every fault is retryable."""

    path: Path
    poll_interval_seconds: float = 15

    def __call__(self) -> Token:
        try:
            content = json.loads(self.path.read_bytes())
            value = _access_token(content)
            expires_at = datetime.fromisoformat(content["expires_on"].upper()).timestamp()
        except OSError as error:
            raise CredentialError(f"cannot read the token file {self.path}: {error.strerror}") from None
        except (ValueError, KeyError, TypeError, AttributeError):
            raise CredentialError(
                f"the token file {self.path} must be JSON with access_token and an RFC 3339 expires_on"
            ) from None
        near_expiry_at = expires_at - NEAR_EXPIRY_SECONDS
        renew_at = min(near_expiry_at, time.time() + self.poll_interval_seconds)
        return Token(value, expires_at, near_expiry_at, renew_at)


@dataclass(slots=True)
class ClientCredentials:
    """The OAuth client credentials grant, at the endpoint that OpenID discovery names."""

    discovery_url: str
    client_id: str
    client_secret: Callable[[], str]
    scope: str = ""
    extra_headers: dict[str, str] = field(default_factory=dict, repr=False)
    extra_form: dict[str, str] = field(default_factory=dict, repr=False)
    _token_endpoint: str = field(default="", init=False)

    def __call__(self) -> Token:
        self._token_endpoint = self._token_endpoint or self._discover()
        form = {
            **self.extra_form,
            "grant_type": "client_credentials",
            "client_id": self.client_id,
            "client_secret": self.client_secret(),
            "scope": self.scope,
        }
        asked_at = time.time()
        reply = _ask_provider("POST", self._token_endpoint, data=form, headers=self.extra_headers)
        try:
            value = _access_token(reply)
            lifetime = float(reply.get("expires_in") or _ASSUMED_LIFETIME_SECONDS)
        except (ValueError, KeyError, TypeError, AttributeError):
            raise CredentialError("the identity provider's reply has no usable access_token") from None
        # Some providers issue tokens that live a minute; those must not count as near expiry from the start.
        near_expiry_at = asked_at + lifetime - min(NEAR_EXPIRY_SECONDS, lifetime / 3)
        return Token(value, asked_at + lifetime, near_expiry_at, near_expiry_at)

    def _discover(self) -> str:
        document = _ask_provider("GET", self.discovery_url)
        if not (isinstance(document, dict) and document.get("issuer") and document.get("token_endpoint")):
            raise CredentialError("the OpenID configuration needs both issuer and token_endpoint")
        return str(document["token_endpoint"])


def read_secret(path: str) -> str:
    try:
        return Path(path).read_text().strip()
    except OSError as error:
        raise CredentialError(f"cannot read CLIENT_SECRET_FILE {path}: {error.strerror}") from None


def _access_token(content: Any) -> str:
    value: str = content["access_token"].strip()
    if not value:
        raise ValueError("blank access_token")
    return value


def _ask_provider(method: str, url: str, **request: Any) -> Any:
    import httpx  # Token-file deployments never need it.

    try:
        response = httpx.request(method, url, timeout=_PROVIDER_TIMEOUT_SECONDS, **request)
        return response.raise_for_status().json()
    except httpx.HTTPStatusError as error:
        # Retryable even when refused: a rotated secret is no reason to drop work.
        raise CredentialError(f"the identity provider answered HTTP {error.response.status_code}") from None
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        raise CredentialError(
            f"no usable answer from the identity provider: {type(error).__name__}"
        ) from None
