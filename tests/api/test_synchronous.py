"""SYNCHRONOUS_MODE: the API converts, in child processes, before it replies."""

import io
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from grpc import StatusCode
from PIL import Image

from tests.api.requests import image_to_image
from tests.api.running import Api
from tests.support.proxy import FaultProxy
from tests.support.waiting import wait_until
from thumbnails.domain.conversion import ConversionOptions
from thumbnails.domain.specification import ImageSpecification
from thumbnails.service.converters import Converter


@pytest.fixture(scope="module")
def _api(shared_platform):
    no_notifications = {
        name: None for name in shared_platform.environment() if name.startswith("NOTIFICATIONS_")
    }
    with (
        FaultProxy(shared_platform.storage_endpoint) as storage,
        Api(
            shared_platform,
            SYNCHRONOUS_MODE="true",
            STORAGE_GRPC_ENDPOINT=storage.endpoint,
            MAX_CONCURRENT_CONVERSIONS=1,
            MAX_WAITING_CONVERSIONS=0,
            **no_notifications,
        ) as api,
    ):
        api.storage = storage
        yield api
        children = api.process.descendants()
        api.http.close()
        assert api.process.stop() == 0
        assert psutil.wait_procs(children, timeout=30)[1] == []


@pytest.fixture
def api(_api):
    _api.storage.heal()
    return _api


def put_picture(store, address, colour):
    content = io.BytesIO()
    Image.new("RGB", (300, 300), colour).save(content, "PNG")
    store.objects.write(address, content.getvalue())


@pytest.fixture
def picture(shared_platform, store):
    address = shared_platform.address(f"{uuid.uuid4()}.picture")
    put_picture(store, address, "red")
    return address


def test_thumbnails_exist_and_are_listed_once_when_the_reply_comes(api, store, picture):
    api.create(picture)
    put_picture(store, picture, "blue")
    response = api.create(picture)
    made = [one["thumbnail"] for one in response.json()["succeeded"]]
    assert (response.status_code, [entry["thumbnail"] for entry in api.listed(picture)]) == (200, made)
    images = [Image.open(io.BytesIO(store.objects.read(one["resource_identity"], print))) for one in made]
    assert [(image.width, image.convert("RGB").getpixel((9, 9))) for image in images] == [
        (256, (0, 0, 255)),
        (512, (0, 0, 255)),
    ]

    [success] = api.rpc(
        "CreateThumbnails", resource_address=picture, specifications=[image_to_image()]
    ).succeeded
    assert success.thumbnail.resource_identity == store.objects.identity_of(
        success.thumbnail.resource_address
    )


@pytest.mark.skipif(not hasattr(psutil.Process, "memory_maps"), reason="needs a process's memory map")
def test_only_the_child_loads_pillow(api, picture):
    api.create(picture)
    processes = [psutil.Process(api.process.pid), *api.process.descendants()]
    with_pillow = [one for one in processes if any("/PIL/" in region.path for region in one.memory_maps())]
    assert ["spawn_main" in " ".join(one.cmdline()) for one in with_pillow] == [True]


def test_a_file_that_is_no_picture_is_unprocessable(api, source):
    response = api.create(source)
    assert response.status_code == 422
    assert response.json()["error_message"].startswith("unsupported_format: ")
    assert api.refusal("CreateThumbnails", resource_address=source)[0] is StatusCode.FAILED_PRECONDITION


@pytest.mark.parametrize(
    ("method", "fault", "status"),
    [
        ("Read", StatusCode.PERMISSION_DENIED, 403),
        ("Read", StatusCode.UNAVAILABLE, 503),
        ("Stat", StatusCode.UNAVAILABLE, 503),
        ("Write", StatusCode.PERMISSION_DENIED, 503),
    ],
)
def test_a_storage_fault_is_the_callers_only_when_reading(api, picture, method, fault, status):
    api.storage.fail(method, code=fault)
    assert api.create(picture).status_code == status


def test_one_output_may_fail_alone(api, picture):
    api.storage.fail("Write", times=1)
    body = api.create(picture).json()
    assert [len(body["succeeded"]), len(body["failed"]), len(api.listed(picture))] == [1, 1, 1]


def test_a_request_is_shed_when_every_slot_is_taken(api, picture):
    reading, release = threading.Event(), threading.Event()
    api.storage.rules.append(lambda call: call.method == "Read" and (reading.set(), release.wait(60)))
    with ThreadPoolExecutor() as pool:
        first = pool.submit(api.create, picture)
        wait_until(reading.is_set)
        shed, (code, _) = api.create(picture), api.refusal("CreateThumbnails", resource_address=picture)
        release.set()
    assert (shed.status_code, shed.headers["Retry-After"], code) == (503, "5", StatusCode.UNAVAILABLE)
    assert first.result().status_code == 200


def test_a_crash_or_a_hang_costs_one_source():
    converter = Converter(ConversionOptions(), 1, "tests.api.renderers:misbehave")
    try:
        for source, reason in [
            (b"crash", "died"),
            (b"hang", "CONVERSION_TIME_LIMIT"),
            (b"exhaust", "MemoryError"),
        ]:
            [failure] = converter.render(source, [ImageSpecification()])
            assert failure.retryable
            assert reason in failure.reason
            assert converter.render(b"fine", [ImageSpecification()]) == [b"fine"]
    finally:
        converter.close()
