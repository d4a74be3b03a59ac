from urllib.parse import quote, unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from thumbnails.domain.association import Resource
from thumbnails.domain.eligibility import Eligibility, Skip
from thumbnails.domain.events import StorageEvent
from thumbnails.domain.formats import STANDARD_FORMATS, extensions_of
from thumbnails.domain.specification import Crop, Encoding, ImageSpecification, Transform
from thumbnails.domain.template import DestinationTemplate, TemplateError

SOURCE = "https://foo.example/path/file.jpg"
TAIL = "{width}x{height}/{resource_filename}.auto.{output_encoding}"
BESIDE = "{resource_path}/.thumbs/" + TAIL
HASHED = (
    "https://t.example/th/{resource_address_md5}/{resource_identity_md5}"
    "/{width}x{height}/q{quality}/{resource_filename}.auto.{output_encoding}"
)
SUFFIXED = "{resource_path}_{width}x{height}/{resource_filename}.{output_encoding}"
PNG = ImageSpecification()


@pytest.mark.parametrize(
    ("template", "source", "specification", "destination"),
    [
        (BESIDE, SOURCE, PNG, "https://foo.example/path/.thumbs/256x256/file.jpg.auto.png"),
        (
            BESIDE,
            "https://foo.example/file.jpg",
            PNG,
            "https://foo.example/.thumbs/256x256/file.jpg.auto.png",
        ),
        (
            "{resource_path}.thumbs/" + TAIL,
            SOURCE,
            PNG,
            "https://foo.example/path.thumbs/256x256/file.jpg.auto.png",
        ),
        (
            "{resource_path}//.thumbs/" + TAIL,
            SOURCE,
            PNG,
            "https://foo.example/path//.thumbs/256x256/file.jpg.auto.png",
        ),
        (
            BESIDE,
            SOURCE + "?sig=1#f",
            ImageSpecification(encoding_format=Encoding.JPEG),
            "https://foo.example/path/.thumbs/256x256/file.jpg.auto.jpeg",
        ),
        (
            BESIDE,
            "s3://bucket/my dir/a b.jpg",
            ImageSpecification(64, 32, Encoding.WEBP),
            "s3://bucket/my%20dir/.thumbs/64x32/a%20b.jpg.auto.webp",
        ),
        (
            HASHED,
            SOURCE,
            ImageSpecification(256, 128),
            "https://t.example/th/e02b64835e2c24e4a7a25837582ebbe7/7ed9f57e629025ba6bc059da95577de1"
            "/256x128/q85/file.jpg.auto.png",
        ),
        (
            "s3://t/{resource_address_md5}/{transform}-{crop}",
            "https://acct.blob.core.windows.net/assets/photos/image.jpg",
            PNG,
            "s3://t/475673a39cfd8a2fb955ee5c352c1082/fit-smart",
        ),
    ],
)
def test_destinations(template, source, specification, destination):
    template = DestinationTemplate(template)
    assert template.render(Resource(source, source + "?version=1"), specification) == destination
    assert template.matches(destination)
    assert not template.matches(source)


def test_two_spellings_of_a_source_share_a_destination():
    template = DestinationTemplate(HASHED)
    raw, escaped = (
        template.render(Resource(f"s3://b/{name}", "v"), PNG) for name in ("a b.jpg", "a%20b.jpg")
    )
    assert raw == escaped


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("s3://t/{resource_address_md5", "malformed brace syntax"),
        ("s3://t/{{resource_address_md5}}", "malformed brace syntax"),
        ("s3://t/{}/{resource_address_md5}", "malformed brace syntax"),
        ("s3://t/{Width}/{resource_address_md5}", "references unknown variable 'Width'"),
        ("s3://t/{resource_filename}", "must identify its source"),
        ("thumbs/{resource_address_md5}", "must render an absolute storage address: thumbs/"),
        ("s3://t/{resource_address_md5}/{width}{height}", "does not recognize its own rendered output"),
        ("{resource_path}{resource_filename}.png", "does not recognize its own rendered output"),
        ("{resource_path}/../t/{resource_filename}.png", "does not recognize its own rendered output"),
        ("s3://t/x?{resource_address_md5}", "does not recognize its own rendered output"),
    ],
)
def test_unusable_templates_are_refused(template, message):
    with pytest.raises(TemplateError, match=message):
        DestinationTemplate(template)


@pytest.mark.parametrize("source", ["no-scheme.jpg", "file:///a.jpg", "s3://bucket", "s3://bucket/folder/"])
def test_a_source_without_host_or_name_has_no_destination(source):
    with pytest.raises(TemplateError, match="the source address has no"):
        DestinationTemplate(BESIDE).render(Resource(source, "v"), PNG)


TEMPLATES = [
    DestinationTemplate(text)
    for text in (
        BESIDE,
        HASHED,
        SUFFIXED,
        "HTTPS://T.Example:443/my thumbs é/{resource_address_md5}{resource_identity_md5}/{resource_filename}",
        "s3://t/{resource_path}/{transform}_{crop}_{width}_{resource_filename}",
    )
]
names = st.lists(
    st.sampled_from([*"a_x1 .%+#?[é", ".auto.", "_256x256", ".thumbs", "png"]), min_size=1, max_size=6
)
specifications = st.builds(
    ImageSpecification,
    st.integers(1, 8192),
    st.integers(1, 8192),
    st.sampled_from(Encoding),
    st.sampled_from(Transform),
    st.sampled_from(Crop),
)


@given(st.sampled_from(TEMPLATES), st.lists(names.map("".join), min_size=1, max_size=3), specifications)
def test_the_guard_recognizes_all_that_a_template_renders(template, segments, specification):
    source = "s3://bucket/in/" + "/".join(quote(segment + "z", safe="+") for segment in segments)
    destination = template.render(Resource(source, "v1"), specification)
    assert template.matches(destination)
    scheme, _, rest = destination.partition("://")
    assert template.matches(f"{scheme}://{quote(unquote(rest))}?etag=1")


@pytest.mark.parametrize(
    "name",
    ["a_b/c.png", "a_1x1/sub/c.png", "a_1x/c.png", "a_1x1/c.png.bak", pytest.param("_1" * 20_000, id="long")],
)
def test_the_guard_leaves_ordinary_files_alone(name):
    assert not DestinationTemplate(SUFFIXED).matches(f"s3://bucket/{name}")


@pytest.mark.parametrize(
    ("event", "reason"),
    [
        (StorageEvent("s3://b/A%20B.JPG"), None),
        (StorageEvent("s3://b/a.webp?v=1.txt#x.doc"), None),
        (StorageEvent("s3://b/.thumbs/256x256/a.jpg.png"), None),
        (StorageEvent("s3://b/a.png/"), Skip.FOLDER),
        (StorageEvent("s3://b/a/.folder"), Skip.FOLDER),
        (StorageEvent("s3://b/.folder/a.png"), Skip.FOLDER),
        (StorageEvent("s3://b/a.png", from_thumbnail_pipeline=True), Skip.THUMBNAIL),
        (StorageEvent("s3://b/a.png", principal="thumbnailer"), Skip.THUMBNAIL),
        (StorageEvent("s3://b/.thumbs/256x256/a.jpg.auto.png"), Skip.THUMBNAIL),
        (StorageEvent("s3://b/a.png/readme"), Skip.EXTENSION),
        (StorageEvent("s3://b/a.svg"), Skip.EXTENSION),
    ],
)
def test_eligibility(event, reason):
    eligibility = Eligibility(extensions_of(STANDARD_FORMATS), (DestinationTemplate(BESIDE),), "thumbnailer")
    assert eligibility.reason_to_skip(event) is reason


@pytest.mark.parametrize("name", ["..%2F..%2Fpub%2Fa.jpg", "%2e%2E%2fa.jpg", "..%5Ca.jpg"])
def test_no_source_leads_out_of_the_templates_folder(name):
    with pytest.raises(TemplateError, match="dot segment"):
        DestinationTemplate(BESIDE).render(Resource(f"s3://b/x/y/{name}", "v"), PNG)


def test_an_escaped_slash_is_a_slash():
    destination = DestinationTemplate(BESIDE).render(Resource("s3://b/x%2Fa.jpg", "v"), PNG)
    assert destination == "s3://b/x/.thumbs/256x256/a.jpg.auto.png"
