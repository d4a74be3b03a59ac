"""What callers are told, and what is left behind, when Storage fails."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from grpc import StatusCode as Code

from tests.api.requests import grpc_association, resource, rest_association, thumbnail_of
from tests.api.watching import stored
from tests.support.waiting import wait_until
from thumbnails.pb import metadata_pb2
from thumbnails.pb import thumbnail_service_pb2 as pb

SECRET = "what the backend said"


def fail_thumbnail_side(proxy, code=Code.INTERNAL):
    def rule(call):
        if call.method == "UpdateMetadata" and b"thumbnail_metadata" in call.requests[0]:
            call.abort(code)

    proxy.rules.append(rule)


@pytest.mark.parametrize(
    ("fault", "status", "on_create", "on_read"),
    [
        (Code.UNAUTHENTICATED, 401, Code.UNAUTHENTICATED, Code.UNAUTHENTICATED),
        (Code.PERMISSION_DENIED, 403, Code.PERMISSION_DENIED, Code.PERMISSION_DENIED),
        (Code.INVALID_ARGUMENT, 400, Code.INVALID_ARGUMENT, Code.INVALID_ARGUMENT),
        (Code.UNAVAILABLE, 502, Code.INTERNAL, Code.UNAVAILABLE),
    ],
)
def test_creating_and_reading(faulty, source, fault, status, on_create, on_read):
    faulty.storage.fail(code=fault, details=SECRET)
    responses = faulty.api.create(source), faulty.api.get(source)
    refusals = (
        faulty.api.refusal("CreateThumbnails", resource_address=source),
        faulty.api.refusal("GetThumbnails", association_target_resource_address=source),
    )
    assert [response.status_code for response in responses] == [status, status]
    assert [code for code, _ in refusals] == [on_create, on_read]
    if status in (401, 403):
        assert SECRET not in str([refusals, [response.text for response in responses]])


def test_reading_what_storage_does_not_know_gives_nothing(faulty, source):
    faulty.storage.fail(code=Code.NOT_FOUND)
    assert faulty.api.listed(source) == []


@pytest.mark.parametrize(
    ("fault", "status", "kind", "start"),
    [
        (Code.NOT_FOUND, 500, "PERMANENT", "storage metadata key was not found"),
        (Code.PERMISSION_DENIED, 500, "PERMANENT", "Storage service call failed: "),
        (Code.INTERNAL, 500, "RETRYABLE", "Storage service call failed: "),
    ],
)
def test_associating(faulty, source, fault, status, kind, start):
    faulty.storage.fail(code=fault)
    response = faulty.api.associate(rest_association(source))
    assert response.status_code == status
    assert response.json()["error_message"].startswith(f"Failed to associate thumbnail: {start}")
    reply = faulty.api.rpc("AssociateThumbnail", **grpc_association(source))
    assert (reply.success, reply.failure_kind) == (False, getattr(pb, f"ASSOCIATION_FAILURE_KIND_{kind}"))
    assert reply.error_message.startswith(start)


def test_the_callers_token_is_what_storage_judges(faulty, source):
    api, header = faulty.api, {"authorization": "bEaReR \t a-wrong-token"}
    response = api.http.post("/v1alpha/associations", json=rest_association(source), headers=header)
    assert response.status_code == 401
    metadata = (("authorization", "bearer a-wrong-token"),)
    assert (
        api.refusal("AssociateThumbnail", metadata=metadata, **grpc_association(source))[0]
        is Code.UNAUTHENTICATED
    )
    assert [call.metadata["authorization"] for call in faulty.storage.calls] == ["Bearer a-wrong-token"] * 2
    assert "a-wrong-token" not in api.process.output


@pytest.mark.parametrize(("failures", "status"), [(2, 204), (3, 500)])
def test_a_metadata_call_gets_three_attempts(faulty, source, failures, status):
    faulty.storage.fail("UpdateMetadata", times=failures)
    assert faulty.api.associate(rest_association(source)).status_code == status


def test_a_half_written_association_is_rolled_back(faulty, store, source):
    fail_thumbnail_side(faulty.storage)
    assert faulty.api.associate(rest_association(source)).status_code == 500
    first_write = metadata_pb2.UpdateMetadataRequest.FromString(
        faulty.storage.calls_to("UpdateMetadata")[0].requests[0]
    )
    assert (first_write.uri, stored(store, source)) == (source, {})


def test_a_failed_repeat_leaves_the_existing_association(faulty, store, source):
    faulty.api.associate(rest_association(source))
    before = stored(store, source)
    fail_thumbnail_side(faulty.storage)
    assert (
        faulty.api.associate(rest_association(source, association_target=resource(source, "v2"))).status_code
        == 500
    )
    assert stored(store, source) == before != {}


def test_a_failed_rollback_names_the_key_and_is_classified_by_the_write(faulty, store, source):
    fail_thumbnail_side(faulty.storage, Code.PERMISSION_DENIED)
    faulty.storage.fail("DeleteMetadata")
    reply = faulty.api.rpc("AssociateThumbnail", **grpc_association(source))
    [key] = stored(store, source)
    assert reply.failure_kind == pb.ASSOCIATION_FAILURE_KIND_PERMANENT
    assert (
        f"(and the association-target-side key '{key}' on {source} could not be rolled back: "
        in reply.error_message
    )
    assert faulty.api.process.logs("could not be rolled back", level="error", target=source, key=key)


@pytest.mark.parametrize(
    "fault", [Code.PERMISSION_DENIED, Code.NOT_FOUND, Code.INTERNAL, Code.UNAUTHENTICATED]
)
def test_disassociating_when_the_target_cannot_be_listed(faulty, source, fault):
    faulty.storage.fail(code=fault)
    response = faulty.api.disassociate(source, source)
    code, _ = faulty.api.refusal(
        "DisassociateThumbnail", association_target=resource(source), thumbnail=resource(source)
    )
    if fault is Code.UNAUTHENTICATED:
        assert (response.status_code, code) == (401, Code.UNAUTHENTICATED)
    else:
        assert (response.status_code, response.json(), code) == (
            502,
            {"succeeded": [], "failed": []},
            Code.UNAVAILABLE,
        )


def test_a_failed_removal_is_reported_in_the_body(faulty, store, source):
    thumbnail = thumbnail_of(source)
    faulty.api.associate(rest_association(source))
    faulty.storage.fail("DeleteMetadata", code=Code.PERMISSION_DENIED)
    error = f"failed to remove source key '{next(iter(stored(store, source)))}': PERMISSION_DENIED: injected fault"

    response = faulty.api.disassociate(source, thumbnail["resource_address"])
    assert (response.status_code, response.json()) == (
        502,
        {"succeeded": [], "failed": [{**thumbnail, "error": error}]},
    )
    reply = faulty.api.rpc("DisassociateThumbnail", association_target=resource(source), thumbnail=thumbnail)
    assert ([one.error_message for one in reply.failed], len(reply.succeeded)) == ([error], 0)


def test_a_hanging_publisher_does_not_delay_an_association(faulty, source):
    release = threading.Event()
    faulty.publisher.rules.append(lambda _call: release.wait(60))
    try:
        assert (
            faulty.api.http.post(
                "/v1alpha/associations", json=rest_association(source), timeout=20
            ).status_code
            == 204
        )
    finally:
        release.set()


def test_the_probes_answer_while_storage_hangs(faulty, source):
    is_over = threading.Event()
    faulty.storage.rules.append(lambda _: is_over.wait(60))
    with ThreadPoolExecutor(48) as threads:
        requests = [threads.submit(faulty.api.get, source) for _ in range(48)]
        try:
            wait_until(lambda: len(faulty.storage.calls) == 32)
            assert faulty.api.http.get("/health/live", timeout=30).status_code == 200
            wait_until(lambda: sum(request.done() for request in requests) == 16)
        finally:
            is_over.set()
    assert Counter(request.result().status_code for request in requests) == {200: 32, 503: 16}


def test_a_burst_waits_its_turn(faulty, source):
    with ThreadPoolExecutor(64) as threads:
        assert set(threads.map(lambda _: faulty.api.get(source).status_code, range(256))) == {200}
