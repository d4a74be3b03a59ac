import pytest

from thumbnails.domain.association import Resource
from thumbnails.domain.events import GenerateMessage, storage_queue, worker_queue
from thumbnails.domain.failures import Failure, FailureClass
from thumbnails.domain.specification import Crop, Encoding, ImageSpecification, Transform
from thumbnails.domain.structs import from_struct, to_struct

# Schema version 1, as it waits in a queue. Every later release must read it.
QUEUED = {
    "schema_version": 1.0,
    "source": {"resource_address": "s3://b/a b.jpg", "resource_identity": "v1"},
    "destination_resource_address": "s3://t/a.jpeg",
    "target_type": "FILE",
    "specification": {
        "width": 64.0,
        "height": 32.0,
        "encoding_format": "JPEG",
        "transform_type": "CROP",
        "crop_strategy": "TOP",
        "quality": 70.0,
        "preserve_aspect_ratio": False,
    },
}
MESSAGE = GenerateMessage(
    Resource("s3://b/a b.jpg", "v1"),
    "s3://t/a.jpeg",
    ImageSpecification(64, 32, Encoding.JPEG, Transform.CROP, Crop.TOP, 70, False),
)


def parse(specification=None, **members):
    message = QUEUED | {"specification": QUEUED["specification"] | (specification or {})} | members
    return GenerateMessage.from_message(from_struct(to_struct(message)))


def test_queue_ids_come_from_the_sorted_distinct_prefixes():
    digest = "698b7fc90afb4816ecd2a118e882b197ab8e074ef0e3e71f982716bf1551af47"
    prefixes = ["s3://b/", " s3://a/", "s3://b/"]
    assert storage_queue(prefixes).id == f"thumbnail-service-storage-{digest}"
    assert worker_queue(prefixes).id == f"thumbnail-service-worker-{digest}"


def test_a_queued_message_reads_and_writes_unchanged():
    assert parse() == MESSAGE
    assert MESSAGE.to_message() == QUEUED


def test_older_spellings_and_unknown_members_are_accepted():
    older = {"encoding_format": "JPG", "crop_strategy": " ", "crop_direction": "TOP"}
    assert parse(older, traceparent=5, unknown=[1]) == MESSAGE


@pytest.mark.parametrize(
    ("specification", "members", "named"),
    [
        ({}, {"schema_version": 0}, "schema_version"),
        ({}, {"schema_version": 1.5}, "schema_version"),
        ({}, {"schema_version": True}, "schema_version"),
        ({}, {"source": "s3://b/a"}, "source.resource_address"),
        ({}, {"source": {"resource_address": "s3://b/a", "resource_identity": " "}}, "resource_identity"),
        ({}, {"target_type": "FOLDER"}, "resource_identity"),
        ({}, {"target_type": "file"}, "TargetType"),
        ({}, {"destination_resource_address": "a.png"}, "absolute"),
        ({}, {"destination_resource_address": "s3://b/x/../%61%20b.jpg?v=2"}, "must differ"),
        ({"width": 8193}, {}, "width"),
        ({"height": 1.5}, {}, "height"),
        ({"quality": 101}, {}, "quality"),
        ({"quality": float("nan"), "encoding_format": "PNG"}, {}, "quality"),
        ({"transform_type": "fit"}, {}, "transform_type"),
        ({"preserve_aspect_ratio": None}, {}, "preserve_aspect_ratio"),
    ],
)
def test_a_bad_message_fails_for_good_and_names_the_member(specification, members, named):
    with pytest.raises(Failure, match=named) as raised:
        parse(specification, **members)
    assert (raised.value.failure_class, raised.value.retryable) == (FailureClass.VALIDATION, False)


def test_a_newer_schema_is_left_for_a_newer_worker():
    with pytest.raises(Failure) as raised:
        parse(schema_version=2, source=None)
    assert raised.value.retryable
