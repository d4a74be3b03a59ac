"""User metadata in Storage. Every address is canonicalized here, as Storage accepts no other spelling."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import parse_qs

import grpc
from google.protobuf.struct_pb2 import Value

from thumbnails.clients.credentials import Credential
from thumbnails.clients.rpc import CallOptions, Client, Code, Result, RpcFailure
from thumbnails.clients.storage import NO_CACHE
from thumbnails.domain import address as addresses
from thumbnails.pb import metadata_pb2 as pb
from thumbnails.pb.metadata_pb2_grpc import MetadataServiceStub
from thumbnails.telemetry.logs import log

MAX_BATCH_ENTRIES = 200
_TRANSIENT_CODES = {Code.UNAVAILABLE, Code.DEADLINE_EXCEEDED, Code.RESOURCE_EXHAUSTED, Code.ABORTED}


@dataclass(frozen=True, slots=True)
class RetryPolicy:
    attempts: int = 3
    initial_delay_seconds: float = 0.2
    max_delay_seconds: float = 2


class Stored(NamedTuple):
    value: Value
    etag: str


class Removal(NamedTuple):
    address: str
    key: str
    # With an etag, the key stays if it was written again since it was listed.
    etag: str | None = None


class Metadata(Client):
    _headers = NO_CACHE

    def __init__(
        self, channel: grpc.Channel, credential: Credential, timeout_seconds: float, retries: RetryPolicy
    ) -> None:
        super().__init__(credential, timeout_seconds)
        self._stub = MetadataServiceStub(channel)
        self._retries = retries

    def listing(self, address: str, key_prefix: str = "") -> dict[str, Stored]:
        """Every key with this prefix, however many there are."""
        request = pb.QueryMetadataRequest(resource_location=_location(address))

        def query(options: CallOptions) -> dict[str, Stored]:
            return {
                entry.user_metadata_key: _stored(entry.user_metadata)
                for page in self._stub.QueryMetadata(request, **options)
                for entry in page.results
                if entry.user_metadata_key.startswith(key_prefix)
            }

        try:
            return self._retried("QueryMetadata", query)
        except RpcFailure as failure:
            if failure.code is not Code.UNIMPLEMENTED:
                raise
        # Storage before 1.2 has only GetMetadata, which fails above 100 keys.
        return {key: stored for key, stored in self.get(address).items() if key.startswith(key_prefix)}

    def get(self, address: str, *keys: str) -> dict[str, Stored]:
        request = pb.GetMetadataRequest(uri=addresses.canonical(address), user_metadata_keys=keys)
        reply = self._retried("GetMetadata", lambda options: self._stub.GetMetadata(request, **options))
        return {key: _stored(value) for key, value in reply.user_metadata.items()}

    def update(self, address: str, key: str, value: Value, etag: str | None = None) -> str:
        """Returns the new etag."""
        request = pb.UpdateMetadataRequest(
            uri=addresses.canonical(address), user_metadata_key=key, user_metadata=value, expected_etag=etag
        )
        return self._retried(
            "UpdateMetadata", lambda options: self._stub.UpdateMetadata(request, **options)
        ).etag

    def delete(self, removal: Removal) -> None:
        """A missing key counts as deleted, but with an etag Storage answers FAILED_PRECONDITION for it."""
        request = pb.DeleteMetadataRequest(
            uri=addresses.canonical(removal.address),
            user_metadata_key=removal.key,
            expected_etag=removal.etag,
        )
        try:
            self._retried("DeleteMetadata", lambda options: self._stub.DeleteMetadata(request, **options))
        except RpcFailure as failure:
            if failure.code is not Code.NOT_FOUND:
                raise

    def delete_many(self, removals: Sequence[Removal]) -> list[RpcFailure | None]:
        """One result for each removal, in order; None means that the key is gone. Removals must be distinct."""
        results: list[RpcFailure | None] = []
        for start in range(0, len(removals), MAX_BATCH_ENTRIES):
            batch = removals[start : start + MAX_BATCH_ENTRIES]
            try:
                results += self._delete_batch(batch)
            except RpcFailure as failure:
                is_old_server = failure.code is Code.UNIMPLEMENTED
                results += [self._delete_alone(removal) if is_old_server else failure for removal in batch]
        return results

    def _delete_batch(self, batch: Sequence[Removal]) -> list[RpcFailure | None]:
        request = pb.DeleteMetadataBatchRequest(
            requests=[
                pb.DeleteMetadataBatchRequestEntry(
                    resource_location=_location(address), user_metadata_key=key, expected_etag=etag
                )
                for address, key, etag in batch
            ]
        )
        pages = self._call(
            "DeleteMetadataBatch", lambda options: list(self._stub.DeleteMetadataBatch(request, **options))
        )
        answers = {result.request_index: _entry_failure(result) for page in pages for result in page.results}
        unanswered = RpcFailure(Code.UNAVAILABLE, "storage did not answer this batch entry")
        return [answers.get(index, unanswered) for index in range(len(batch))]

    def _delete_alone(self, removal: Removal) -> RpcFailure | None:
        try:
            self.delete(removal)
        except RpcFailure as failure:
            return failure
        return None

    def _retried(self, name: str, attempt: Callable[[CallOptions], Result]) -> Result:
        delay = self._retries.initial_delay_seconds
        for number in range(1, self._retries.attempts):
            try:
                return self._call(name, attempt)
            except RpcFailure as failure:
                if failure.code not in _TRANSIENT_CODES:
                    raise
                log.debug("[RETRY] Storage metadata call failed", method=name, attempt=number)
            time.sleep(min(delay, self._retries.max_delay_seconds))
            delay *= 2
        return self._call(name, attempt)


def _stored(value: pb.UserMetadataValue) -> Stored:
    return Stored(value.value, value.etag)


def _entry_failure(result: pb.DeleteMetadataBatchResponseEntry) -> RpcFailure | None:
    if result.HasField("success") or result.error.code == pb.BatchErrorEntry.CODE_NOT_FOUND:
        return None
    # The batch's own codes have gRPC's names but not its numbers.
    known = pb.BatchErrorEntry.Code.DESCRIPTOR.values_by_number.get(result.error.code)
    name = known.name.removeprefix("CODE_") if known else ""
    return RpcFailure(Code.__members__.get(name, Code.UNKNOWN), result.error.message)


def _location(address: str) -> pb.ResourceLocation:
    """The key space in which the single-item calls put this address. Its spelling decides, not the target type."""
    uri = addresses.canonical(address)
    url = addresses.parse(uri)
    if url and (not url.pathname or url.pathname.upper().endswith(("/", "%2F"))):
        return pb.ResourceLocation(folder_address={"uri": uri})
    if url and url.search and "etag" in parse_qs(url.search.removeprefix("?"), keep_blank_values=True):
        return pb.ResourceLocation(resource_identity={"encoded_identity": uri})
    return pb.ResourceLocation(resource_address=uri)
