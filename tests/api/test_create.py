"""CreateThumbnails, when workers do the work."""

import pytest
from grpc import StatusCode

from tests.api.requests import image_to_image
from tests.api.running import Api
from tests.api.watching import delete_queue
from tests.support.waiting import wait_until
from thumbnails.domain.events import GENERATE, GenerateMessage, worker_queue
from thumbnails.domain.specification import Encoding, ImageSpecification
from thumbnails.local.storage.addresses import SOURCES
from thumbnails.pb import event_publisher_pb2 as publisher


def test_each_configured_size_is_ordered_in_one_call(faulty, store, events, source):
    response = faulty.api.create(f" {source} ")
    messages = [GenerateMessage.from_message(message) for message in events.wait_for(GENERATE, source, 2)]

    assert [message.specification for message in messages] == [
        ImageSpecification(),
        ImageSpecification(512, 512),
    ]
    assert {message.source.identity for message in messages} == {store.objects.identity_of(source)}
    assert response.json()["succeeded"] == [
        {
            "specification": {"image_to_image": message.specification.to_fields()},
            "thumbnail": {"resource_address": message.destination},
        }
        for message in messages
    ]
    assert sum(GENERATE.encode() in call.requests[0] for call in faulty.publisher.calls) == 1


def test_omitted_members_take_the_defaults_and_a_worker_can_read_every_message(api, events, source):
    api.create(
        source, {"height": 9, "preserve_aspect_ratio": False}, {"encoding_format": "GIF", "quality": -5}
    )
    assert [
        GenerateMessage.from_message(one).specification for one in events.wait_for(GENERATE, source, 2)
    ] == [
        ImageSpecification(256, 9, preserve_aspect_ratio=False),
        ImageSpecification(encoding_format=Encoding.GIF, quality=0),
    ]


def test_a_different_specification_for_a_taken_destination_fails_and_a_repeat_does_not(api, source):
    body = api.create(source, {}, {"transform_type": "CROP"}, {}).json()
    [failed] = body["failed"]
    assert (len(body["succeeded"]), failed["specification"]["image_to_image"]["transform_type"]) == (
        2,
        "CROP",
    )
    assert "same destination" in failed["error_message"]

    specifications = [image_to_image(), image_to_image(transform_type="CROP", processor_identity=None)]
    [failed] = api.rpc("CreateThumbnails", resource_address=source, specifications=specifications).failed
    assert failed.specification == type(failed.specification)(**image_to_image(transform_type="CROP"))


def test_a_thousand_specifications_are_ordered(faulty, source):
    def accept(call):
        count = len(publisher.BatchPublishEventsRequest.FromString(call.requests[0]).events)
        call.replies = [
            publisher.BatchPublishEventsResponse(results=[{"success": True}] * count).SerializeToString()
        ]

    faulty.publisher.rules.append(accept)
    assert (
        len(faulty.api.create(source, *({"width": width} for width in range(1, 1001))).json()["succeeded"])
        == 1000
    )


def test_a_missing_source_is_not_found(api, source):
    message = "resource_address was not found in storage; cannot generate thumbnails"
    response = api.create(f"{source}.missing")
    assert (response.status_code, response.json()["error_message"]) == (404, message)
    assert api.refusal("CreateThumbnails", resource_address=f"{source}.missing") == (
        StatusCode.NOT_FOUND,
        message,
    )


def test_a_source_that_no_worker_would_get_is_refused_with_the_prefixes(api, store):
    store.objects.write("file-storage://thumbnails/unwatched.png", b"a picture")
    response = api.create("file-storage://thumbnails/unwatched.png")
    assert response.status_code == 502
    assert f"outside the watched prefixes ({SOURCES})" in response.json()["error_message"]


@pytest.mark.parametrize(("results", "status"), [([True, False], 202), ([False, False], 502)])
def test_messages_that_the_broker_did_not_take_are_reported(faulty, source, results, status):
    reply = publisher.BatchPublishEventsResponse(results=[{"success": success} for success in results])
    faulty.publisher.rules.append(lambda call: setattr(call, "replies", [reply.SerializeToString()]))
    response = faulty.api.create(source)
    assert response.status_code == status
    if status == 202:
        assert [one["error_message"][:24] for one in response.json()["failed"]] == [
            "generate publish failed:"
        ]
    else:
        assert response.json()["error_message"].startswith("all 2 thumbnail generate publishes failed")
        assert faulty.api.refusal("CreateThumbnails", resource_address=source)[0] is StatusCode.INTERNAL


def test_the_workers_queue_is_created_before_publishing_and_again_once_deleted(
    shared_platform, store, source
):
    # The canonical spelling of this prefix differs from the configured one, which is what the broker compares.
    prefix = f"{source} [new]/"
    queue_id = worker_queue([prefix]).id
    store.objects.write(f"{source}%20%5Bnew%5D/a.usd", b"a scene")
    with Api(
        shared_platform, NOTIFICATIONS_QUEUE_RESOURCE_PREFIXES=prefix, DISABLE_EVENT_CONSUMPTION=1
    ) as api:
        assert api.create(f"{prefix}a.usd").status_code == 202
        assert shared_platform.queue_length(queue_id) == 2
        delete_queue(shared_platform, queue_id)
        wait_until(
            lambda: api.create(f"{prefix}a.usd") and shared_platform.queue_length(queue_id), interval=0.3
        )
        assert shared_platform.queue_length(queue_id) == 2
