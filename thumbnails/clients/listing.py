"""What Storage holds. Listings can be long, so they are handed over as they stream in."""

from collections.abc import Callable, Iterator
from typing import Any

import grpc

from thumbnails.clients.credentials import Credential
from thumbnails.clients.rpc import CallOptions, Client, Code, Result, RpcFailure
from thumbnails.clients.storage import NO_CACHE
from thumbnails.pb.capabilities_pb2 import ListTopLevelAddressesRequest
from thumbnails.pb.capabilities_pb2_grpc import CapabilitiesServiceStub
from thumbnails.pb.filefolder_service_pb2 import ListRequest
from thumbnails.pb.filefolder_service_pb2_grpc import FileFolderServiceStub
from thumbnails.pb.fileobject_service_pb2 import EnumerateRequest
from thumbnails.pb.fileobject_service_pb2_grpc import FileObjectServiceStub

# Reads a listing. It starts afresh if the call is made again with a new token.
Reader = Callable[[Iterator[str]], Result]


class Listing(Client):
    """A folder that does not exist lists as empty, since object stores cannot tell the two apart."""

    _headers = NO_CACHE

    def __init__(self, channel: grpc.Channel, credential: Credential, timeout_seconds: float) -> None:
        super().__init__(credential, timeout_seconds)
        self._objects = FileObjectServiceStub(channel)
        self._folders = FileFolderServiceStub(channel)
        self._capabilities = CapabilitiesServiceStub(channel)

    def top_level_folders(self) -> list[str]:
        ask = self._capabilities.ListTopLevelAddresses
        reply = self._call(
            "ListTopLevelAddresses", lambda options: ask(ListTopLevelAddressesRequest(), **options)
        )
        return [item.top_level_address.removesuffix("/") + "/" for item in reply.items]

    def may_list(self, folder: str) -> bool:
        try:
            self.children_of(folder, lambda addresses: next(addresses, None))
        except RpcFailure as failure:
            if failure.code is Code.PERMISSION_DENIED:
                return False
            raise
        return True

    def files_under(self, folder: str, read: Reader[Result]) -> Result:
        """Every file at any depth, in no particular order."""

        def addresses(options: CallOptions) -> Iterator[str]:
            for page in _pages(self._objects.Enumerate(EnumerateRequest(resource_address=folder), **options)):
                yield from (item.resource_address for item in page.items)

        return self._call("Enumerate", lambda options: read(addresses(options)))

    def children_of(self, folder: str, read: Reader[Result]) -> Result:
        """One level. The addresses of subfolders end in a slash."""

        def addresses(options: CallOptions) -> Iterator[str]:
            for page in _pages(self._folders.List(ListRequest(folder={"uri": folder}), **options)):
                yield from (subfolder.uri.removesuffix("/") + "/" for subfolder in page.subfolder_addresses)
                yield from page.sub_resource_addresses

        return self._call("List", lambda options: read(addresses(options)))


def _pages(call: Any) -> Iterator[Any]:
    try:
        yield from call
    except grpc.RpcError as error:
        if error.code() is not Code.NOT_FOUND:
            raise
    finally:
        call.cancel()
