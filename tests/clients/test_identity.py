import itertools
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.identity_provider import IdentityProvider
from tests.support.waiting import wait_until
from thumbnails.clients.channel import open_channel
from thumbnails.clients.credentials import CallerToken, CredentialError
from thumbnails.clients.rpc import Code, RpcFailure
from thumbnails.clients.storage import Storage
from thumbnails.settings.identity import IdentitySettings
from thumbnails.wiring import service_identity


@pytest.fixture
def identity_from(monkeypatch):
    def build(environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, str(value))
        return service_identity(IdentitySettings.load())

    return build


@pytest.fixture
def provider():
    with IdentityProvider(f"token-{number}" for number in itertools.count(1)) as provider:
        yield provider


@pytest.fixture
def token_file(tmp_path):
    path = tmp_path / "token"

    def write(token, seconds=3600):
        expires_on = (datetime.now(UTC) + timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%S.123456789Z")
        path.write_text(json.dumps({"access_token": token, "expires_on": expires_on, "other": 1}))

    write.path = path
    write.environment = {"ENABLE_ACCESS_TOKEN_FILE": "TRUE", "ACCESS_TOKEN_FILE_PATH": path}
    return write


def test_the_grant_carries_the_scope_and_the_extras(provider, identity_from):
    extras = {
        "CLIENT_CREDENTIALS_EXTRA_HEADERS": '{"x-tenant": "a"}',
        "CLIENT_CREDENTIALS_EXTRA_BODY_PARAMS": '{"audience": "storage & more"}',
    }
    provider.expires_in = None
    identity = identity_from(provider.environment() | extras)
    with ThreadPoolExecutor(8) as threads:
        assert set(threads.map(lambda _: identity.token(), range(8))) == {"token-1"}
    assert provider.forms == [
        {
            "grant_type": "client_credentials",
            "client_id": "thumbnails",
            "client_secret": "open sesame",
            "scope": "",
            "audience": "storage & more",
        }
    ]
    assert provider.requests[-1].headers["x-tenant"] == "a"


def test_a_token_is_renewed_before_it_expires(provider, identity_from):
    provider.expires_in = 2
    identity = identity_from(provider.environment())
    assert identity.token() == "token-1"
    wait_until(lambda: identity.token() != "token-1")


def test_a_rotated_secret_file_is_picked_up(provider, identity_from, tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("open sesame\n")
    identity = identity_from(provider.environment() | {"CLIENT_SECRET": "", "CLIENT_SECRET_FILE": secret})
    assert identity.token() == "token-1"
    provider.secret = "rotated"
    with pytest.raises(CredentialError, match="HTTP 401") as raised:
        identity.refresh("token-1")
    assert raised.value.retryable
    secret.write_text("rotated")
    identity.refresh("token-1")
    assert identity.token() == "token-2"


def test_start_up_waits_for_the_provider_and_then_gives_up(provider, identity_from):
    provider.is_down = True
    identity = identity_from(provider.environment())
    with pytest.raises(CredentialError, match="HTTP 503"):
        identity.wait_until_ready(0.1)
    provider.is_down = False
    identity.wait_until_ready()
    assert identity.token() == "token-1"


def test_the_token_file_is_polled_and_a_torn_one_changes_nothing(token_file, identity_from):
    token_file("first")
    identity = identity_from(token_file.environment | {"ACCESS_TOKEN_FILE_POLL_INTERVAL": "1"})
    assert identity.token() == "first"
    token_file.path.write_text('{"access_tok')
    with pytest.raises(CredentialError, match="must be JSON"):
        identity.refresh("first")
    assert identity.token() == "first"
    token_file("second")
    wait_until(lambda: identity.token() == "second")


@pytest.mark.parametrize(
    ("token", "seconds", "reason"),
    [
        ("t", -5, "expired"),
        ("t", 100, "about to expire"),
        (" ", 3600, "access_token"),
        ("a\nb", 3600, "header"),
    ],
)
def test_an_unusable_token_file_does_not_satisfy_start_up(token_file, identity_from, token, seconds, reason):
    token_file(token, seconds)
    with pytest.raises(CredentialError, match=reason):
        identity_from(token_file.environment).wait_until_ready(0)


def test_a_refused_token_is_refreshed_once_and_the_call_made_again(platform, identity_from):
    tokens = ["stale", "also stale", platform.token]
    with IdentityProvider(tokens) as provider, open_channel(platform.storage_endpoint) as channel:
        storage = Storage(channel, identity_from(provider.environment()), 30)
        with pytest.raises(RpcFailure) as raised:
            storage.write("file-storage://local/a.txt", b"a")
        assert (raised.value.code, len(provider.forms)) == (Code.UNAUTHENTICATED, 2)

        storage.write("file-storage://local/a.txt", b"a")
        assert (platform.root / "a.txt").read_bytes() == b"a"

        with pytest.raises(RpcFailure, match="UNAUTHENTICATED"):
            storage.acting_as(CallerToken("a stranger")).identity_of("file-storage://local/a.txt")
        assert len(provider.forms) == 3
