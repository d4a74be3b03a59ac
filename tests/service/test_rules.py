"""Which thumbnails are ours, which of two rivals stays, and how a watched address is spelled."""

from dataclasses import replace

import pytest

from thumbnails.domain.association import Association, Resource, TargetType
from thumbnails.domain.entries import Entry
from thumbnails.domain.generated import Ownership, survey
from thumbnails.domain.orders import watched_spelling
from thumbnails.domain.specification import Encoding, ImageSpecification, ManualSpecification
from thumbnails.domain.structs import to_value
from thumbnails.domain.template import DestinationTemplate

SOURCE = "s3://b/a(1).png"
OWNERSHIP = Ownership(
    [DestinationTemplate("{resource_path}/t/{width}/{resource_filename}.{output_encoding}")]
)
OURS = Association(
    Resource("s3://b/t/256/a(1).png.png", "t1"), Resource(SOURCE, "v1"), TargetType.FILE, ImageSpecification()
)


@pytest.mark.parametrize(
    ("changes", "is_generated"),
    [
        ({}, True),
        ({"target": Resource("s3://b/a%281%29.png", "v1")}, True),
        (
            {"target": Resource("s3://b/c.png", "v1"), "thumbnail": Resource("s3://b/t/256/c.png.png", "t1")},
            False,
        ),
        ({"thumbnail": Resource("s3://b/t/512/a(1).png.png", "t1")}, False),
        ({"specification": ManualSpecification(256, 256, Encoding.PNG)}, False),
        ({"specification": ImageSpecification(quality=85.5)}, False),
        ({"target_type": TargetType.FOLDER}, False),
    ],
)
def test_only_what_the_template_renders_for_this_source_is_generated(changes, is_generated):
    assert (OWNERSHIP.of(SOURCE, replace(OURS, **changes)) is not None) is is_generated


def test_of_two_current_rivals_the_same_is_kept_in_any_order():
    rivals = [OURS, replace(OURS, specification=ImageSpecification(quality=200))]
    generated = OWNERSHIP.of_entries(
        SOURCE, [Entry.parse(one.key(), to_value(one.to_fields()), "") for one in rivals]
    )
    forwards, backwards = (
        survey(listed, "v1", lambda _address: "t1") for listed in (generated, generated[::-1])
    )
    assert forwards == backwards
    assert (len(forwards.kept), len(forwards.superseded), forwards.stale) == (1, 1, [])


@pytest.mark.parametrize(
    ("address", "prefixes", "spelling"),
    [
        ("s3://b/a b.png", [], "s3://b/a%20b.png"),
        ("s3://b/a b.png", ["s3://c/", "s3://b/"], "s3://b/a%20b.png"),
        ("s3://b/[x]/a b.png", ["s3://b/[x]/"], "s3://b/[x]/a%20b.png"),
        ("s3://b/(x)/a.png", ["s3://b/%28x%29/"], "s3://b/%28x%29/a.png"),
        ("https://H.example:443/c/a.png", ["https://H.example:443/c/"], "https://H.example:443/c/a.png"),
        ("s3://b/img2/a.png", ["s3://b/img/"], None),
        ("s3://b/img/../a.png", ["s3://b/img/"], None),
    ],
)
def test_a_watched_address_is_spelled_so_that_the_broker_routes_it(address, prefixes, spelling):
    assert watched_spelling(address, prefixes) == spelling
