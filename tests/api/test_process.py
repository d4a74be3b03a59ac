"""Starting, stopping and configuring the API process, and the services beside the four operations."""

import signal
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from grpc_reflection.v1alpha import reflection_pb2

from tests.api.requests import grpc_association, rest_association
from tests.api.running import Api, api_environment
from tests.support.identity_provider import IdentityProvider
from tests.support.processes import THUMBNAILS, Process, is_alive
from tests.support.proxy import FaultProxy
from tests.support.tools import CHECKOUT
from tests.support.waiting import wait_until
from thumbnails.domain.events import ASSOCIATED
from thumbnails.pb.discovery_pb2 import ListServicesRequest
from thumbnails.pb.discovery_pb2_grpc import CapabilitiesServiceStub

GUNICORN = (sys.executable, "-m", "gunicorn", "wsgi:app")
SERVICE = "nvidia.omniverse.thumbnail.v1alpha.ThumbnailService"


def test_plain_gunicorn_gives_the_whole_process_which_ends_with_its_worker(platform):
    with (
        IdentityProvider([platform.token]) as provider,
        Api(platform, GUNICORN, CHECKOUT, **provider.environment()) as api,
    ):
        api.process.wait_for_log("Consuming from the durable queue")
        assert api.listed(platform.address("a.png")) == []
        assert api.rpc("AssociateThumbnail", **grpc_association(platform.address("a.png"))).success
        [worker] = api.process.descendants()
        worker.kill()
        assert api.process.wait() == 1


@pytest.mark.parametrize("command", [(*THUMBNAILS, "api"), GUNICORN], ids=["thumbnails", "gunicorn"])
def test_bad_settings_are_all_listed_by_name(shared_platform, command):
    bad = {
        "GRPC_PORT": 50051,
        "THUMBNAIL_SIZES": "0x0",
        "NOTIFICATIONS_QUEUE_RESOURCE_PREFIXES": None,
        "PORT": "x",
    }
    with Process(command, api_environment(shared_platform, **bad), CHECKOUT) as process:
        assert process.wait() == 1
        assert sorted(line.split(":")[0].strip() for line in process.output.splitlines()[1:]) == sorted(bad)


def test_a_taken_grpc_port_stops_the_start(shared_platform):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        variables = {"GRPC_PORT": f"127.0.0.1:{taken.getsockname()[1]}", "DISABLE_EVENT_CONSUMPTION": "TRUE"}
        with Process([*THUMBNAILS, "api"], api_environment(shared_platform, **variables)) as process:
            assert process.wait() != 0
            assert "GRPC_PORT" in process.logs("The API cannot start")[0]["reason"]
            assert "Traceback" not in process.output


def test_the_wait_for_a_token_can_be_interrupted(shared_platform, tmp_path):
    variables = api_environment(shared_platform, ACCESS_TOKEN_FILE_PATH=tmp_path / "none")
    with Process([*THUMBNAILS, "api"], variables) as process:
        process.wait_for_log("Could not renew the service token")
        assert process.stop(timeout=30) == 0
        assert not process.logs("Server listening on")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT], ids=lambda number: number.name)
def test_running_requests_and_their_events_finish_at_shutdown(shared_platform, events, source, number):
    release = threading.Event()
    with (
        FaultProxy(shared_platform.storage_endpoint) as storage,
        Api(shared_platform, STORAGE_GRPC_ENDPOINT=storage.endpoint, DISABLE_EVENT_CONSUMPTION=1) as api,
        ThreadPoolExecutor() as pool,
    ):
        storage.rules.append(lambda _call: release.wait(60))
        over_rest = pool.submit(api.associate, rest_association(source))
        over_grpc = pool.submit(api.rpc, "AssociateThumbnail", **grpc_association(source))
        wait_until(lambda: len(storage.calls) == 2)
        [worker] = api.process.descendants()
        api.process.signal_group(number)
        api.process.wait_for_log("[SHUTDOWN] Taking no new work")
        release.set()
        assert (over_rest.result().status_code, over_grpc.result().success) == (204, True)
        api.http.close()
        assert (api.process.wait(), is_alive(worker)) == (0, False)
    assert len(events.wait_for(ASSOCIATED, source, 2)) == 2


def test_development_mode_makes_reads_up_and_listens_on_loopback_only(shared_platform):
    variables = {"BIND_HOST": "0.0.0.0", "GRPC_PORT": "0.0.0.0:0", "DISABLE_EVENT_CONSUMPTION": 1}
    with Api(shared_platform, (*THUMBNAILS, "api", "--development-mode"), **variables) as api:
        api.http.headers["Authorization"] = "Bearer anything"
        [entry] = api.listed("s3://nowhere/a.png")
        assert entry["association_target"]["resource_address"] == "s3://nowhere/a.png"
        [worker] = api.process.descendants()
        listening = [one.laddr.ip for one in worker.net_connections() if one.status == psutil.CONN_LISTEN]
        assert [host.removeprefix("::ffff:") for host in listening] == ["127.0.0.1"] * 2


@pytest.mark.parametrize(
    ("origin", "allowed"), [("https://b.example", "https://b.example"), ("https://c.example", None)]
)
def test_cors_admits_only_the_listed_origins(api, faulty, origin, allowed):
    headers = {"Origin": origin, "Access-Control-Request-Method": "DELETE", "Authorization": ""}
    preflight = api.http.options("/v1alpha/associations", headers=headers)
    refusal = api.http.delete("/v1alpha/associations", headers=headers)
    assert (preflight.status_code, refusal.status_code) == (200, 401)
    assert [one.headers.get("Access-Control-Allow-Origin") for one in (preflight, refusal)] == [allowed] * 2
    assert preflight.headers.get("Access-Control-Allow-Headers") == (
        allowed and "Authorization, Content-Type, Accept"
    )
    assert "Access-Control-Allow-Origin" not in faulty.api.http.options("/health", headers=headers).headers


def test_discovery_needs_no_token(api):
    [entry] = (
        CapabilitiesServiceStub(api.channel)
        .ListServices(ListServicesRequest(page_size=9), timeout=60)
        .services
    )
    [rest] = entry.rest_services[0].endpoints
    assert (entry.service_name, entry.grpc_services[0].endpoints[0].service_name) == ("thumbnail", SERVICE)
    assert (rest.name, rest.versions[0].version, rest.versions[0].url_detail.path) == (
        "thumbnail",
        "v1alpha",
        "/v1alpha/",
    )


@pytest.mark.parametrize("version", ["v1", "v1alpha"])
def test_reflection_describes_the_service(api, version):
    call = api.channel.stream_stream(
        f"/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo",
        reflection_pb2.ServerReflectionRequest.SerializeToString,
        reflection_pb2.ServerReflectionResponse.FromString,
    )
    questions = [{"list_services": ""}, {"file_containing_symbol": SERVICE}]
    listing, file = call((reflection_pb2.ServerReflectionRequest(**one) for one in questions), timeout=60)
    assert SERVICE in [service.name for service in listing.list_services_response.service]
    assert b"GetThumbnailsRequest" in file.file_descriptor_response.file_descriptor_proto[0]
