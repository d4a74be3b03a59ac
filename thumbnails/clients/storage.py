"""Objects in Storage."""

import io
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import grpc

from thumbnails.clients.credentials import Credential
from thumbnails.clients.rpc import CallOptions, Client, Code, RpcFailure
from thumbnails.clients.uploads import Upload
from thumbnails.pb import fileobject_pb2 as objects
from thumbnails.pb import fileobject_service_pb2 as service
from thumbnails.pb.fileobject_service_pb2_grpc import FileObjectServiceStub

# Without this, Stat may answer from a cache that is 15 minutes old.
NO_CACHE = (("cache-control", "no-cache, no-store"),)

# Called with the declared size and then with each running total; it raises to stop the download.
Admit = Callable[[int], None]


class Storage(Client):
    _headers = NO_CACHE

    def __init__(self, channel: grpc.Channel, credential: Credential, timeout_seconds: float) -> None:
        super().__init__(credential, timeout_seconds)
        self._stub = FileObjectServiceStub(channel)

    def identity_of(self, address: str) -> str | None:
        """The identity of the current version, or None if there is no object."""
        request = service.StatRequest(resource_address=address)
        try:
            reply = self._call("Stat", lambda options: self._stub.Stat(request, **options))
        except RpcFailure as failure:
            if failure.code is Code.NOT_FOUND:
                return None
            raise
        if not reply.resource_info.resource_identity.encoded_identity.strip():
            raise RpcFailure(Code.INTERNAL, "storage returned no resource identity")
        return reply.resource_info.resource_identity.encoded_identity

    def read(self, identity: str, admit: Admit) -> bytes:
        request = service.ReadRequest(
            resource_identity=objects.ResourceIdentity(encoded_identity=identity),
            download_preference=service.DOWNLOAD_PREFERENCE_BODY,
        )
        return self._call("Read", lambda options: _download(self._stub.Read, request, options, admit))

    def read_address(self, address: str, admit: Admit) -> bytes:
        request = service.ReadFromAddressRequest(
            resource_address=address, download_preference=service.DOWNLOAD_PREFERENCE_BODY
        )
        read = self._stub.ReadFromAddress
        return self._call("ReadFromAddress", lambda options: _download(read, request, options, admit))

    def write(self, address: str, data: bytes) -> str:
        """The last writer wins. Returns the new version's identity."""
        return self._call("Write", lambda options: Upload(self._stub, address, data, options).run())

    def delete(self, address: str) -> None:
        """A missing object counts as deleted."""
        request = service.DeleteRequest(resource_address=address)
        try:
            self._call("Delete", lambda options: self._stub.Delete(request, **options))
        except RpcFailure as failure:
            if failure.code is not Code.NOT_FOUND:
                raise


def _download(method: Callable[..., Any], request: object, options: CallOptions, admit: Admit) -> bytes:
    deadline = time.monotonic() + options["timeout"]
    replies = method(request, **options)
    content = io.BytesIO()
    try:
        for piece in _pieces(replies, deadline, admit):
            admit(content.tell() + len(piece))
            content.write(piece)
    finally:
        replies.cancel()
    return content.getvalue()


def _pieces(replies: Iterable[Any], deadline: float, admit: Admit) -> Iterator[bytes]:
    for reply in replies:
        match reply.WhichOneof("reply_type"):
            case "chunk":
                yield reply.chunk.chunk
            case "metadata":
                admit(reply.metadata.data_object_size)
            case "resource_info":
                admit(reply.resource_info.metadata.data_object_size)
            case "redirect":
                from thumbnails.clients import (
                    redirects,
                )  # Most workers never meet one, and httpx is not small.

                yield from redirects.download(reply.redirect, deadline, admit)
                return
