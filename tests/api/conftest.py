"""One platform and one API process for most tests. Each test works on files of its own."""

import uuid
from types import SimpleNamespace

import pytest

from tests.api.running import Api
from tests.api.watching import Events, own_store
from tests.support.platform import Platform
from tests.support.proxy import FaultProxy

QUICK_RETRIES = {"STORAGE_METADATA_INITIAL_DELAY": "1ms", "NACK_REDELIVERY_DELAY_SECS": 1}


@pytest.fixture(scope="session")
def shared_platform(tmp_path_factory):
    with Platform(tmp_path_factory.mktemp("api")) as platform:
        yield platform


@pytest.fixture(scope="session")
def api(shared_platform):
    """It consumes storage events. No worker runs."""
    variables = {
        "LOG_LEVEL": "debug",
        "ENABLE_CORS": "true",
        "CORS_ALLOWED_ORIGINS": "https://a.example, https://b.example",
    }
    with Api(shared_platform, **variables) as running:
        running.process.wait_for_log("Consuming from the durable queue")
        yield running
        assert "Traceback" not in running.process.output
        assert shared_platform.token not in running.process.output


@pytest.fixture(scope="session")
def store(shared_platform):
    return own_store(shared_platform)


@pytest.fixture
def events(shared_platform):
    with Events(shared_platform) as watching:
        yield watching


@pytest.fixture
def source(shared_platform, store):
    """The address of a file that exists, and that gets no thumbnails by itself."""
    address = shared_platform.address(f"{uuid.uuid4()}.usd")
    store.objects.write(address, b"a scene")
    return address


@pytest.fixture(scope="session")
def _proxied(shared_platform):
    with (
        FaultProxy(shared_platform.storage_endpoint) as storage,
        FaultProxy(shared_platform.publisher_endpoint) as publisher,
        Api(
            shared_platform,
            STORAGE_GRPC_ENDPOINT=storage.endpoint,
            NOTIFICATIONS_EVENT_AGGREGATION_ENDPOINT=publisher.endpoint,
            EVENT_CONSUMER_SERVER="none",
            LOG_LEVEL="debug",
            **QUICK_RETRIES,
        ) as running,
    ):
        yield SimpleNamespace(api=running, storage=storage, publisher=publisher)
        assert "Traceback" not in running.process.output
        assert shared_platform.token not in running.process.output


@pytest.fixture
def faulty(_proxied):
    """An `api` that consumes no events, behind `storage` and `publisher` proxies."""
    for proxy in (_proxied.storage, _proxied.publisher):
        proxy.heal()
        proxy.calls.clear()
    return _proxied
