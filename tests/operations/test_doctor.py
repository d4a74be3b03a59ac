import grpc
import pytest

from tests.support.proxy import FaultProxy
from tests.support.stack import draw
from thumbnails.domain.events import storage_queue, worker_queue

ROOT = "file-storage://local/"


def failed(result):
    return {check["name"]: check["detail"] for check in result["checks"] if check["status"] == "failed"}


def test_a_healthy_service_passes_and_nothing_changes(platform, service):
    def state():
        return sorted(platform.root.rglob("*")), sorted(platform.thumbnails.rglob("*")), platform.queue_ids()

    before = state()
    result = service.run("doctor", **platform.environment())
    assert result.returncode == 0, result.stdout
    assert result.stdout.count("\nok ") == 14
    assert storage_queue([ROOT]).id in result.stdout
    assert worker_queue([ROOT]).id in result.stdout
    assert state() == before


def test_each_missing_grant_and_dead_endpoint_is_named(service):
    storage, consumer = (
        service.env["STORAGE_GRPC_ENDPOINT"],
        service.env["NOTIFICATIONS_EVENT_CONSUMER_ENDPOINT"],
    )
    with FaultProxy(storage) as storage, FaultProxy(consumer) as consumer:
        storage.fail("Write", code=grpc.StatusCode.PERMISSION_DENIED)
        consumer.fail("ConsumeDurableEventsWithAcks")
        status, result = service.json(
            "doctor",
            STORAGE_GRPC_ENDPOINT=storage.endpoint,
            NOTIFICATIONS_EVENT_CONSUMER_ENDPOINT=consumer.endpoint,
        )
    assert status == 1
    assert failed(result) == {
        f"write thumbnails of {ROOT}": "the service identity lacks the grant (PERMISSION_DENIED: injected fault)",
        f"consume queues at {consumer.endpoint}": "UNAVAILABLE: injected fault",
    }


@pytest.mark.parametrize(
    ("variables", "check", "named"),
    [
        ({"THUMBNAIL_SIZES": "big"}, "settings", "THUMBNAIL_SIZES"),
        ({"THUMBNAIL_PATH_TEMPLATE": "", "HEALTH_PORT": "x"}, "settings", "HEALTH_PORT"),
        ({"ACCESS_TOKEN_FILE_PATH": "/no/such/file"}, "service token", "/no/such/file"),
    ],
)
def test_bad_settings_and_tokens_are_named(service, variables, check, named):
    status, result = service.json("doctor", **variables)
    assert status == 1
    assert named in failed(result)[check]


@pytest.fixture(scope="module")
def patients(service):
    folder = service.root / "patients"
    for name in ("fine.png", "old one.png", ".shy.png"):
        draw(folder / name)
    draw(folder / "huge.png", size=(2100, 2100))
    whole = draw(folder / "cut.bmp").read_bytes()
    (folder / "cut.bmp").write_bytes(whole[: len(whole) // 2])
    (folder / "notes.txt").write_text("words")
    service.wait_for_thumbnails("patients/fine.png")
    service.forget("patients/old one.png")


@pytest.mark.parametrize(
    ("address", "verdict", "explanation"),
    [
        (ROOT + "patients/fine.png", "up_to_date", "up to date"),
        (ROOT + "patients/old one.png", "not_generated_yet", "256x256, 512x512"),
        (ROOT + "patients/huge.png", "over_a_bound", "MAX_DECODED_PIXELS"),
        (ROOT + "patients/cut.bmp", "undecodable", "cannot be converted"),
        (ROOT + "patients/notes.txt", "ineligible", "extension"),
        (ROOT + "patients/absent.png", "no_such_file", "%23"),
        (ROOT + "patients/.shy.png", "not_generated_yet", "hidden"),
        ("s3://elsewhere/a.png", "outside_prefixes", ROOT),
    ],
)
def test_why_a_file_has_no_thumbnail(service, patients, address, verdict, explanation):
    status, result = service.json("doctor", address)
    assert (status, result["diagnosis"]["verdict"]) == (int(verdict != "up_to_date"), verdict)
    assert explanation in result["diagnosis"]["explanation"]
    assert not failed(result)
