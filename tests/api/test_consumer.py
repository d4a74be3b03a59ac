"""A storage-event consumer behind proxies, whose thumbnails lie under the watched prefix."""

import pytest
from grpc import StatusCode as Code

from tests.api.conftest import QUICK_RETRIES
from tests.api.playing_worker import blobs_of, carry_out, ordered
from tests.api.running import Api
from tests.api.watching import Events, own_store
from tests.support.platform import Platform
from tests.support.proxy import FaultProxy
from tests.support.waiting import wait_until
from thumbnails.domain.events import DISASSOCIATED, GENERATE, GenerateMessage


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    with (
        Platform(tmp_path_factory.mktemp("events")) as platform,
        FaultProxy(platform.storage_endpoint) as storage,
        FaultProxy(platform.publisher_endpoint) as publisher,
        Events(platform) as events,
        Api(
            platform,
            STORAGE_GRPC_ENDPOINT=storage.endpoint,
            NOTIFICATIONS_EVENT_AGGREGATION_ENDPOINT=publisher.endpoint,
            THUMBNAIL_PATH_TEMPLATE="{resource_path}/small/{width}/{resource_filename}.{output_encoding}",
            THUMBNAIL_PREVIOUS_PATH_TEMPLATES="{resource_path}/old/{width}/{resource_filename}.{output_encoding}",
            RECONNECT_BASE_BACKOFF_SECONDS=1,
            MAX_RECONNECT_BACKOFF_SECONDS=1,
            LOG_LEVEL="debug",
            **QUICK_RETRIES,
        ) as api,
    ):
        api.process.wait_for_log("Consuming from the durable queue")
        api.storage, api.publisher, api.events, api.store = (
            storage,
            publisher,
            events,
            own_store(platform),
        )
        yield api
        assert platform.dead_letters() == []


def test_files_that_get_no_thumbnails_cost_no_call_to_arrive_and_one_to_go(rig):
    files = [rig.platform.address(name) for name in ("scene.usd", "small/64/a.png.png", "old/64/a.png.png")]
    for file in files:
        rig.store.objects.write(file, b"anything")
        rig.process.wait_for_log("Skipping CREATE event", source=file)
    assert (rig.storage.calls, rig.publisher.calls) == ([], [])
    for file in files:
        rig.store.objects.delete(file)
    wait_until(
        lambda: (
            'thumbnail_api_storage_events_total{outcome="reconciled"} 3.0' in rig.http.get("/metrics").text
        )
    )
    assert [call.method for call in rig.storage.calls] == ["QueryMetadata"] * 3


def test_a_thumbnail_of_a_previous_template_gives_way_to_the_current_one(rig):
    source = rig.platform.address("moved.png")
    rig.store.objects.write(source, b"a picture")
    message = ordered(rig.events, source)[0]
    old = GenerateMessage(
        message.source, message.destination.replace("/small/", "/old/"), message.specification
    )
    carry_out(rig, rig.store, old)
    new = carry_out(rig, rig.store, message)
    assert [entry["thumbnail"] for entry in rig.listed(source)] == [new.to_fields()]
    assert blobs_of(rig.store, [old, message]) == [message.destination]


@pytest.mark.parametrize(
    ("dependency", "fault"),
    [
        ("publisher", Code.UNAVAILABLE),
        ("publisher", Code.PERMISSION_DENIED),
        ("storage", Code.UNAVAILABLE),
    ],
)
def test_the_consumer_pauses_through_an_outage_and_loses_nothing(rig, dependency, fault):
    source, proxy = rig.platform.address(f"{dependency}-{fault.name}.png"), getattr(rig, dependency)
    if dependency == "storage":
        rig.store.objects.write(source, b"a picture")
        carry_out(rig, rig.store, ordered(rig.events, source)[0])
    proxy.fail(code=fault)
    rig.store.objects.delete(source) if dependency == "storage" else rig.store.objects.write(
        source, b"a picture"
    )
    wait_until(lambda: "thumbnail_api_dependency_paused 1.0" in rig.http.get("/metrics").text, interval=0.1)
    proxy.heal()
    assert rig.events.wait_for(DISASSOCIATED if dependency == "storage" else GENERATE, source)
