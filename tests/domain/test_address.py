import pytest

from thumbnails.domain import address


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (
            "file-storage://fileservice/samples/IMG_2062 (1)-puppyo\u0308-[w^x|y\\z].jpg",
            "file-storage://fileservice/samples/IMG_2062%20(1)-puppyo%CC%88-%5Bw%5Ex%7Cy%5Cz%5D.jpg",
        ),
        ("https://[::1]/samples/[image].png", "https://[::1]/samples/%5Bimage%5D.png"),
        ("HTTPS://Host.Example:443/a/./b/../c d.png", "https://host.example/a/c%20d.png"),
        ("https://h.example/a\\b.png", "https://h.example/a/b.png"),
        ("s3://Bucket/a%2fb%zz+'.png", "s3://Bucket/a%2fb%zz+'.png"),
        ("s3://bucket", "s3://bucket"),
        ("https://h.example", "https://h.example/"),
        ('https://h.example/{a}"<>.png', "https://h.example/%7Ba%7D%22%3C%3E.png"),
        ("https://h.example/a.png?v=[1] x", "https://h.example/a.png?v=%5B1%5D%20x"),
        ("  not an address ", "not an address"),
    ],
)
def test_canonical_spelling(given, expected):
    assert address.canonical(given) == expected
    assert address.canonical(expected) == expected


def test_one_object_has_one_location_however_it_is_escaped():
    assert address.location("s3://b/a b+(é).png") == address.location("s3://b/a%20b%2B%28%c3%a9%29.png")
    assert address.location("s3://b/a%20b.png") != address.location("s3://b/a%2520b.png")


@pytest.mark.parametrize(
    ("resource", "prefix", "depth"),
    [
        ("https://h/a/b/", "https://h/", 2),
        ("https://h/img", "https://h/img/", 0),
        ("https://h/img2/x", "https://h/img/", None),
        ("https://h/IMG/x", "https://h/img/", None),
        ("https://h/a%20b/x", "https://h/a b/", None),
        ("a//b", "a", None),
        ("/a/b", "a", None),
        ("/a/b", "/a", 1),
        ("anything/at/all", "", 3),
    ],
)
def test_prefixes_match_whole_segments(resource, prefix, depth):
    assert address.depth_below(resource, prefix) == depth


@pytest.mark.parametrize("delimiter", ["?", "#"])
def test_an_escaped_delimiter_is_part_of_the_name(delimiter):
    assert address.location(f"s3://b/a.png{delimiter}x") != address.location(
        f"s3://b/a.png%{ord(delimiter):X}x"
    )
