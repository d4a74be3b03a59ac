import pytest

from tests.local.calls import LOCAL, Code, refused, unique
from thumbnails.pb import metadata_pb2 as pb

Error = pb.BatchErrorEntry


@pytest.fixture
def uri():
    return LOCAL + unique()


def put(calls, uri, key="key", text="value", **fields):
    request = pb.UpdateMetadataRequest(
        uri=uri, user_metadata_key=key, user_metadata={"string_value": text}, **fields
    )
    return calls.UpdateMetadata(request).etag


def get(calls, uri, *keys):
    reply = calls.GetMetadata(pb.GetMetadataRequest(uri=uri, user_metadata_keys=keys))
    return {key: stored.value.string_value for key, stored in reply.user_metadata.items()}


def query(calls, **location):
    pages = calls.QueryMetadata(pb.QueryMetadataRequest(resource_location=location))
    return [[entry.user_metadata.value.string_value for entry in page.results] for page in pages]


def entry(uri, key, **fields):
    return {"resource_location": {"resource_address": uri}, "user_metadata_key": key, **fields}


def put_batch(calls, uri, keys):
    entries = [entry(uri, key, user_metadata={"string_value": key}) for key in keys]
    return list(calls.UpdateMetadataBatch(pb.UpdateMetadataBatchRequest(requests=entries)))


def codes(pages):
    results = sorted(
        (result for page in pages for result in page.results), key=lambda each: each.request_index
    )
    return [None if result.HasField("success") else result.error.code for result in results]


def test_metadata_needs_no_object_and_outlives_one(calls, uri):
    put(calls, uri)
    calls.write(uri)
    assert get(calls, uri).keys() == {"key", "created_timestamp"}
    calls.delete(uri)
    assert get(calls, uri) == get(calls, uri, "key", "absent") == {"key": "value"}


def test_addresses_identities_and_folders_are_three_key_spaces(calls, uri):
    for spelling, text in [
        (f"{uri}?other=1#f", "object"),
        (f"{uri}?etag=1", "identity"),
        (f"{uri}%2F", "folder"),
    ]:
        put(calls, spelling, text=text)
    assert query(calls, resource_address=uri) == [["object"]]
    assert query(calls, resource_identity={"encoded_identity": f"{uri}?etag=1"}) == [["identity"]]
    assert query(calls, folder_address={"uri": uri}) == [["folder"]]


def test_escapes_are_normalised(calls, uri):
    put(calls, f"{uri}/%61%c3%a9%28+")
    assert get(calls, f"{uri.replace('file-storage://local', 'FILE-storage://Local')}/a%C3%A9(%2B") == {
        "key": "value"
    }


@pytest.mark.parametrize(
    "bad",
    [
        *(LOCAL + name for name in ("a b", "é", "[a]", "100%.png")),
        "file-storage://me@local/a",
        "s3://b/a",
        "a",
    ],
)
def test_only_strict_uris_in_a_root_are_taken(calls, bad):
    with refused(Code.INVALID_ARGUMENT):
        get(calls, bad)


def test_an_expected_etag_must_match_even_for_an_absent_key(calls, uri):
    stale = put(calls, uri)
    current = put(calls, uri, expected_etag=stale)
    for key, etag in [("key", stale), ("key", ""), ("absent", current)]:
        with refused(Code.FAILED_PRECONDITION):
            put(calls, uri, key, expected_etag=etag)
        with refused(Code.FAILED_PRECONDITION):
            calls.DeleteMetadata(pb.DeleteMetadataRequest(uri=uri, user_metadata_key=key, expected_etag=etag))
    calls.DeleteMetadata(pb.DeleteMetadataRequest(uri=uri, user_metadata_key="key", expected_etag=current))
    assert get(calls, uri) == {}


def test_above_100_keys_only_a_query_lists_them(calls, uri):
    put_batch(calls, uri, [str(n) for n in range(100)])
    assert len(get(calls, uri)) == 100
    put(calls, uri)
    with refused(Code.INVALID_ARGUMENT, "response is too large"):
        get(calls, uri)
    assert [len(page) for page in query(calls, resource_address=uri)] == [100, 1]


def test_a_batch_takes_200_entries_and_answers_in_several_messages(calls, uri):
    with refused(Code.INVALID_ARGUMENT):
        put_batch(calls, uri, [str(n) for n in range(201)])
    pages = put_batch(calls, uri, [str(n) for n in range(200)])
    assert [len(page.results) for page in pages] == [32] * 6 + [8]
    assert codes(pages) == [None] * 200
    assert put_batch(calls, uri, []) == []


def test_entries_fail_one_by_one_and_duplicates_all_fail(calls, uri):
    put_batch(calls, uri, ["twice", "guarded", "plain"])
    entries = [
        entry(uri, "twice"),
        entry(f"{uri}#same", "twice"),
        entry(uri, "guarded", expected_etag="x"),
        entry(uri, "plain"),
        entry(uri, "absent"),
        entry(uri, "twice", namespace="other"),
        entry(f"{uri} raw", "key"),
    ]
    invalid = Error.CODE_INVALID_ARGUMENT
    deleted = calls.DeleteMetadataBatch(pb.DeleteMetadataBatchRequest(requests=entries))
    assert codes(deleted) == [invalid, invalid, Error.CODE_FAILED_PRECONDITION, None, None, None, invalid]
    read = calls.GetMetadataBatch(
        pb.GetMetadataBatchRequest(requests=[entry(uri, "twice"), entry(uri, "plain")])
    )
    assert codes(read) == [None, Error.CODE_NOT_FOUND]


def test_a_value_is_required_and_at_most_2_mib(calls, uri):
    with refused(Code.INVALID_ARGUMENT, "required"):
        calls.UpdateMetadata(pb.UpdateMetadataRequest(uri=uri, user_metadata_key="key"))
    with refused(Code.INVALID_ARGUMENT, "over"):
        put(calls, uri, text="x" * 2**21)
