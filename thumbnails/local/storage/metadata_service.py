"""MetadataService."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from thumbnails.local.rpc import Code, Refusal, require
from thumbnails.local.storage import addresses
from thumbnails.local.storage.metadata_store import DEFAULT_NAMESPACE, Key, MetadataStore
from thumbnails.pb import metadata_pb2 as pb

_MAX_KEYS = 100
_MAX_PAGE_BYTES = 16 * 1024 * 1024
_MAX_BATCH_ENTRIES = 200
_RESULTS_PER_MESSAGE = 32

# The fields of one entry of a batch's reply.
_Result = dict[str, Any]


class MetadataService:
    def __init__(self, store: MetadataStore) -> None:
        self._store = store

    def get_metadata(self, request: pb.GetMetadataRequest) -> pb.GetMetadataResponse:
        uri, names = _uri(request.uri), request.user_metadata_keys
        require(len(names) <= _MAX_KEYS, f"at most {_MAX_KEYS} keys may be named")
        if names:
            asked = {name: self._store.get(Key(uri, DEFAULT_NAMESPACE, name)) for name in names}
            found = {name: value for name, value in asked.items() if value is not None}
        else:
            found = self._store.page(uri, DEFAULT_NAMESPACE, _MAX_KEYS + 1)
        require(len(found) <= _MAX_KEYS, f"response is too large: there are over {_MAX_KEYS} keys")
        return pb.GetMetadataResponse(user_metadata=found)

    def update_metadata(self, request: pb.UpdateMetadataRequest) -> pb.UpdateMetadataResponse:
        key = Key(_uri(request.uri), DEFAULT_NAMESPACE, request.user_metadata_key)
        return pb.UpdateMetadataResponse(etag=self._store.put(key, request.user_metadata, _etag(request)))

    def delete_metadata(self, request: pb.DeleteMetadataRequest) -> pb.DeleteMetadataResponse:
        key = Key(_uri(request.uri), DEFAULT_NAMESPACE, request.user_metadata_key)
        self._store.delete(key, _etag(request))
        return pb.DeleteMetadataResponse()

    def query_metadata(self, request: pb.QueryMetadataRequest) -> Iterator[pb.QueryMetadataResponse]:
        uri, namespace = _located(request.resource_location), request.namespace or DEFAULT_NAMESPACE
        after, has_more = "", True
        while has_more and (found := self._store.page(uri, namespace, _MAX_KEYS, after)):
            page, size = pb.QueryMetadataResponse(), 0
            for name, value in found.items():
                if (size := size + value.ByteSize()) > _MAX_PAGE_BYTES:
                    break
                page.results.add(user_metadata_key=name, user_metadata=value)
                after = name
            has_more = len(found) == _MAX_KEYS or len(page.results) < len(found)
            yield page

    def get_metadata_batch(
        self, request: pb.GetMetadataBatchRequest
    ) -> Iterator[pb.GetMetadataBatchResponse]:
        def get(key: Key, _entry: object) -> pb.UserMetadataValue:
            if (value := self._store.get(key)) is None:
                raise Refusal(Code.NOT_FOUND, "there is no such key")
            return value

        for results in self._run_batch(request.requests, get, allow_duplicates=True):
            yield pb.GetMetadataBatchResponse(results=results)

    def update_metadata_batch(
        self, request: pb.UpdateMetadataBatchRequest
    ) -> Iterator[pb.UpdateMetadataBatchResponse]:
        def update(key: Key, entry: pb.UpdateMetadataBatchRequestEntry) -> _Result:
            return {"etag": self._store.put(key, entry.user_metadata, _etag(entry))}

        for results in self._run_batch(request.requests, update):
            yield pb.UpdateMetadataBatchResponse(results=results)

    def delete_metadata_batch(
        self, request: pb.DeleteMetadataBatchRequest
    ) -> Iterator[pb.DeleteMetadataBatchResponse]:
        def delete(key: Key, entry: pb.DeleteMetadataBatchRequestEntry) -> _Result:
            self._store.delete(key, _etag(entry))
            return {}

        for results in self._run_batch(request.requests, delete):
            yield pb.DeleteMetadataBatchResponse(results=results)

    def _run_batch(
        self, entries: Sequence[Any], act: Callable[[Key, Any], object], allow_duplicates: bool = False
    ) -> list[list[Any]]:
        """The results for each message, last entry first: clients must go by `request_index`."""
        require(len(entries) <= _MAX_BATCH_ENTRIES, f"a batch may have {_MAX_BATCH_ENTRIES} entries")
        keys = [_key_or_refusal(entry) for entry in entries]
        occurrences = Counter(keys)
        results: list[_Result] = []
        with self._store.database.transaction():
            for index, (key, entry) in enumerate(zip(keys, entries, strict=True)):
                try:
                    if isinstance(key, Refusal):
                        raise key
                    require(allow_duplicates or occurrences[key] == 1, "duplicate batch entry")
                    results.append({"request_index": index, "success": act(key, entry)})
                except Refusal as refusal:
                    error = {"code": f"CODE_{refusal.code.name}", "message": str(refusal)}
                    results.append({"request_index": index, "error": error})
        results.reverse()
        starts = range(0, len(results), _RESULTS_PER_MESSAGE)
        return [results[start : start + _RESULTS_PER_MESSAGE] for start in starts]


def _etag(request: Any) -> str | None:
    return request.expected_etag if request.HasField("expected_etag") else None


def _key_or_refusal(entry: Any) -> Key | Refusal:
    try:
        uri = _located(entry.resource_location)
    except Refusal as refusal:
        return refusal
    return Key(uri, entry.namespace or DEFAULT_NAMESPACE, entry.user_metadata_key)


def _uri(text: str) -> str:
    """In the single-item calls, the spelling chooses among the three key spaces."""
    place, is_folder, etag = addresses.parse_strictly(text)
    if is_folder:
        return place.folder_address
    return place.address if etag is None else addresses.identity_of(place.address, etag)


def _located(location: pb.ResourceLocation) -> str:
    match location.WhichOneof("resource"):
        case "folder_address":
            return addresses.parse_strictly(location.folder_address.uri).place.folder_address
        case "resource_identity":
            addresses.version_in(location.resource_identity.encoded_identity)
            return _uri(location.resource_identity.encoded_identity)
    parsed = addresses.parse_strictly(location.resource_address)
    require(not parsed.is_folder, "resource_address is a folder's address; use folder_address")
    return parsed.place.address
