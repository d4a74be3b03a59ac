"""Associating, reading and disassociating, and what they store and announce."""

import json
import re

import pytest

from tests.api.requests import (
    flat,
    grpc_association,
    image_to_image,
    on_the_wire,
    resource,
    rest_association,
    thumbnail_of,
)
from tests.api.watching import as_value, stored
from thumbnails.domain.events import ASSOCIATED, DISASSOCIATED
from thumbnails.domain.structs import from_struct, to_struct
from thumbnails.pb import metadata_pb2
from thumbnails.pb.metadata_pb2_grpc import MetadataServiceStub

MANUAL = {"width": 32, "height": 16, "encoding_format": "JPEG"}


def addresses_in(entries):
    return [entry["thumbnail"]["resource_address"] for entry in entries]


def read_on_both(api, address, **filters):
    """The thumbnails' addresses, which must be the same on REST and gRPC."""
    wire = on_the_wire(filters)
    if "specification" in wire:
        wire["specification"] = "THUMBNAIL_SPECIFICATION_TYPE_IMAGE_TO_IMAGE"
    reply = api.rpc("GetThumbnails", association_target_resource_address=address, **wire)
    found = addresses_in(api.listed(address, **filters))
    assert [entry.thumbnail.resource_address for entry in reply.thumbnails] == found
    return found


@pytest.mark.parametrize(
    ("over_rest", "over_grpc", "expected"),
    [
        (
            flat(quality=None, preserve_aspect_ratio=None),
            image_to_image(quality=None, preserve_aspect_ratio=None),
            flat(quality=85, preserve_aspect_ratio=True),
        ),
        (
            flat(encoding_format="JPG", quality=70.0, preserve_aspect_ratio=False),
            image_to_image(encoding_format="JPEG", quality=70, preserve_aspect_ratio=False),
            flat(encoding_format="JPEG", quality=70, preserve_aspect_ratio=False),
        ),
        ({"type": "MANUAL", **MANUAL}, {"manual": on_the_wire(MANUAL)}, {"type": "MANUAL", **MANUAL}),
    ],
)
def test_both_transports_store_and_announce_the_same(
    api, store, events, source, over_rest, over_grpc, expected
):
    thumbnail = thumbnail_of(source)
    record = {
        "thumbnail": thumbnail,
        "association_target": resource(source),
        "target_type": "FILE",
        "specification": expected,
    }
    for associate in (
        lambda: api.associate(rest_association(source, specification=over_rest, ignored=1)),
        lambda: api.rpc("AssociateThumbnail", **grpc_association(source, specification=over_grpc)),
    ):
        associate()
        [(key, value)] = stored(store, source).items()
        assert re.fullmatch(r"thumbnail_\d+x\d+_(PNG|JPEG)_[0-9a-f]{24}", key)
        assert stored(store, thumbnail["resource_address"]) == {"thumbnail_metadata": value}
        assert api.listed(source) == [value]
        assert re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]+\+00:00", value.pop("create_time"))
        assert value == record
    assert events.wait_for(ASSOCIATED, source, 2) == [record, record]
    [entry] = api.rpc("GetThumbnails", association_target_resource_address=source).thumbnails
    assert from_struct(entry.specification) == expected


def test_a_fractional_quality_is_kept(api, source):
    api.associate(rest_association(source, specification=flat(encoding_format="JPEG", quality=85.5)))
    assert api.listed(source)[0]["specification"]["quality"] == 85.5


@pytest.mark.parametrize("ending", ["/", ""])
def test_a_folder_has_thumbnails_and_no_identity(api, events, source, ending):
    folder = f"{source}.d{ending}"
    body = rest_association(source, association_target=resource(folder, " "), target_type="FOLDER")
    assert api.associate(body).status_code == 204
    [entry] = api.listed(folder)
    assert (entry["target_type"], entry["association_target"]) == ("FOLDER", {"resource_address": folder})

    assert api.disassociate(folder, body["thumbnail"]["resource_address"]).json()["succeeded"] == [
        body["thumbnail"]
    ]
    assert events.wait_for(DISASSOCIATED, folder) == [
        {
            "thumbnail": body["thumbnail"],
            "association_target": {"resource_address": folder},
            "target_type": "FOLDER",
        }
    ]


def test_raw_and_escaped_spellings_are_one_target_and_a_read_echoes_the_callers(api, store, source):
    raw, escaped = f" {source}/é [1].png", f"{source}/%C3%A9%20%5B1%5D.png"
    api.associate(
        rest_association(source, association_target=resource(raw, "v1"), thumbnail=resource(f"{raw}.t", "t"))
    )
    [value] = stored(store, escaped).values()
    assert value["association_target"] == resource(escaped, "v1")
    assert api.listed(raw)[0]["association_target"] == resource(raw, "v1")
    assert api.disassociate(escaped, f"{raw}.t").json()["succeeded"] == [resource(f"{escaped}.t", "t")]


def test_filters_narrow_and_entries_are_sorted(api, source):
    specifications = {
        "c": flat(),
        "a": flat(width=64, encoding_format="JPEG", transform_type="FIT"),
        "b": {"type": "MANUAL", **MANUAL},
        "d": flat(crop_strategy="TOP"),
    }
    for name, specification in specifications.items():
        api.associate(
            rest_association(source, thumbnail=resource(source + name), specification=specification)
        )
    for filters, names in [
        ({}, "abcd"),
        ({"specification": "IMAGE_TO_IMAGE"}, "acd"),
        ({"width": 128}, "cd"),
        ({"height": 16}, "b"),
        ({"encoding_format": "JPEG"}, "ab"),
        ({"transform_type": "FIT"}, "a"),
        ({"crop_strategy": "CENTER", "width": 128}, "c"),
        ({"width": 5}, ""),
    ]:
        assert read_on_both(api, source, **filters) == [source + name for name in names], filters


def test_what_older_writers_left_is_read_as_far_as_it_goes(api, store, source):
    def record(name, identity="id", **more):
        return {"thumbnail": resource(f" {source}{name} ", identity), **more}

    lower_case = {"type": "image_to_image", "transform_type": "fit", "quality": float("nan")}
    values = {
        "thumbnail_64x64_png_0e1f-uuid": record("a", specification=lower_case, target_type="ELSE"),
        "thumbnail_64x64_PNG_text": json.dumps(record("b", specification=flat(transform_type="FIT"))),
        "thumbnail_64x64_PNG_blank": record("c", " ", specification="not an object", create_time="yesterday"),
        "thumbnail_64x64_PNG_anonymous": record("d", None),
        "thumbnail_64x64_PNG_nowhere": {"thumbnail": {"resource_identity": "id"}},
        "thumbnail_64x64_PNG_broken": "[" * 5000,
        "thumbnail_large": record("e"),
        "thumbnail_metadata": record("f"),
        "acl": record("g"),
    }
    for key, value in values.items():
        store.metadata.update(source, key, as_value(value))

    assert (
        read_on_both(api, source)
        == read_on_both(api, source, encoding_format="PNG")
        == [source + name for name in "abc"]
    )
    assert read_on_both(api, source, transform_type="FIT", specification="IMAGE_TO_IMAGE") == [f"{source}a"]
    first, _, third = api.listed(source)
    assert (first["target_type"], first["specification"]["quality"], "create_time" in first) == (
        "FILE",
        None,
        False,
    )
    assert (third["thumbnail"], third["specification"]) == (resource(f"{source}c", None), "not an object")
    assert (
        not api.rpc("GetThumbnails", association_target_resource_address=source)
        .thumbnails[2]
        .HasField("specification")
    )
    assert api.process.logs("Some thumbnail entries were skipped", target=source, skipped=4)
    assert api.disassociate(source, f"{source}b").json()["succeeded"] == []


def test_disassociating_removes_every_entry_of_the_thumbnail_and_nothing_else(api, store, events, source):
    thumbnail = f"{source}.bin"
    store.objects.write(thumbnail, b"the caller's")
    for identity in ("v1", "v2"):
        api.associate(rest_association(source, thumbnail=resource(thumbnail, identity)))
    api.associate(rest_association(source))

    assert api.disassociate(source, thumbnail).json() == {
        "succeeded": [resource(thumbnail, "v2")],
        "failed": [],
    }
    assert read_on_both(api, source) == [thumbnail_of(source)["resource_address"]]
    assert store.objects.identity_of(thumbnail)
    assert list(stored(store, thumbnail)) == ["thumbnail_metadata"]
    # Events leave in order, so after this one no other can come.
    api.disassociate(source, thumbnail)
    api.associate(rest_association(source))
    events.wait_for(ASSOCIATED, source, 4)
    assert [event["thumbnail"] for event in events.about(DISASSOCIATED, source)] == [
        resource(thumbnail, "v2")
    ]


def test_a_target_with_1500_entries_is_read_disassociated_and_swept(api, store, source):
    def entry(number):
        # The last 250 name one thumbnail, so that disassociating it takes two batches.
        thumbnail = resource(f"{source}.{min(number, 1250):04}", f"v{number}")
        return metadata_pb2.UpdateMetadataBatchRequestEntry(
            resource_location={"resource_address": source},
            user_metadata_key=f"thumbnail_128x128_PNG_{number}",
            user_metadata={"struct_value": to_struct(rest_association(source, thumbnail=thumbnail))},
        )

    with api.platform.channel(api.platform.storage_endpoint) as channel:
        for start in range(0, 1500, 150):
            batch = metadata_pb2.UpdateMetadataBatchRequest(requests=map(entry, range(start, start + 150)))
            list(MetadataServiceStub(channel).UpdateMetadataBatch(batch, metadata=api.platform.authorization))

    assert read_on_both(api, source) == [f"{source}.{number:04}" for number in range(1000)]
    assert len(api.disassociate(source, f"{source}.1250").json()["succeeded"]) == 1
    assert len(stored(store, source)) == 1250
    store.objects.delete(source)
    api.process.wait_for_log(
        f"sweep on {source} complete: 1250 succeeded, 0 failed, 1250 blobs left as caller-owned."
    )
    assert stored(store, source) == {}
