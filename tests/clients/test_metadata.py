import pytest
from google.protobuf.struct_pb2 import Value

from tests.support.platform import Platform
from tests.support.proxy import FaultProxy
from thumbnails.clients.channel import open_channel
from thumbnails.clients.credentials import CallerToken
from thumbnails.clients.metadata import Metadata, Removal, RetryPolicy
from thumbnails.clients.rpc import Code, RpcFailure

ONE = Value(number_value=1)


@pytest.fixture(scope="module")
def shared_platform(tmp_path_factory):
    with Platform(tmp_path_factory.mktemp("platform")) as platform:
        yield platform


@pytest.fixture
def proxy(shared_platform):
    with FaultProxy(shared_platform.storage_endpoint) as proxy:
        yield proxy


@pytest.fixture
def metadata(shared_platform, proxy):
    with open_channel(proxy.endpoint) as channel:
        yield Metadata(channel, CallerToken(shared_platform.token), 30, RetryPolicy(3, 0.001, 0.002))


@pytest.mark.parametrize("path", ["/a b[1].png", "/folder/", "/folder", "/folder%2f", "", "/a.png?etag=1"])
def test_listing_and_batches_find_what_single_calls_wrote(metadata, path):
    address = f"file-storage://local{path}"
    etag = metadata.update(address, "ours_1", ONE)
    assert metadata.listing(address, "ours_") == {"ours_1": (Value(number_value=1), etag)}
    assert metadata.delete_many([Removal(address, "ours_1", etag)]) == [None]
    assert metadata.get(address, "ours_1") == {}


def test_more_keys_than_a_page_or_a_batch_holds(metadata, proxy):
    address = "file-storage://local/many.png"
    removals = [Removal(address, f"k{n}", metadata.update(address, f"k{n}", ONE)) for n in range(210)]
    assert len(metadata.listing(address, "k")) == 210
    metadata.update(address, "k205", ONE)
    results = metadata.delete_many(removals)
    assert {index: result.code for index, result in enumerate(results) if result} == {
        205: Code.FAILED_PRECONDITION
    }
    assert list(metadata.listing(address, "k")) == ["k205"]
    assert {call.metadata["cache-control"] for call in proxy.calls} == {"no-cache, no-store"}


def test_a_storage_without_the_newer_calls_is_served_by_the_older(metadata, proxy):
    address = "file-storage://local/old.png"
    proxy.fail("QueryMetadata", "DeleteMetadataBatch", code=Code.UNIMPLEMENTED)
    metadata.update(address, "key", ONE)
    assert list(metadata.listing(address, "k")) == ["key"]
    assert metadata.delete_many([Removal(address, "key")]) == [None]
    assert metadata.listing(address, "k") == {}


@pytest.mark.parametrize(("code", "attempts"), [(Code.UNAVAILABLE, 3), (Code.ABORTED, 3), (Code.INTERNAL, 1)])
def test_only_transient_faults_are_retried(metadata, proxy, code, attempts):
    proxy.fail(code=code)
    with pytest.raises(RpcFailure, match=code.name):
        metadata.update("file-storage://local/a.png", "key", ONE)
    assert len(proxy.calls) == attempts


def test_an_entry_that_the_batch_never_answered_is_a_retryable_failure(metadata, proxy):
    proxy.rules.append(lambda call: setattr(call, "replies", []))
    [failure] = metadata.delete_many([Removal("file-storage://local/a.png", "key")])
    assert failure.retryable


def test_a_server_that_quotes_the_token_does_not_get_it_into_errors(metadata, proxy, shared_platform):
    proxy.fail(code=Code.PERMISSION_DENIED, details=f"{shared_platform.token} may not")
    with pytest.raises(RpcFailure, match=r"\[token\] may not"):
        metadata.get("file-storage://local/a.png")
