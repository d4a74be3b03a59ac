"""FileObjectService. Bytes always travel in the call; there are no redirects."""

import os
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress

from thumbnails.local.rpc import Code, Refusal, require
from thumbnails.local.storage import addresses
from thumbnails.local.storage.addresses import Place
from thumbnails.local.storage.disk import Disk
from thumbnails.local.storage.objects import Objects
from thumbnails.local.storage.replies import in_pages, metadata_of, resource_info
from thumbnails.pb import fileobject_pb2 as shared
from thumbnails.pb import fileobject_service_pb2 as pb


class ObjectService:
    def __init__(self, disk: Disk, objects: Objects) -> None:
        self._disk = disk
        self._objects = objects

    def stat(self, request: pb.StatRequest) -> pb.StatResponse:
        place = addresses.object_at(request.resource_address)
        return pb.StatResponse(resource_info=resource_info(place, self._objects.status_of(place)))

    def enumerate(self, request: pb.EnumerateRequest) -> Iterator[pb.EnumerateResponse]:
        folder = addresses.parse(request.resource_address).place
        is_empty = True
        for page in in_pages(self._walk(folder) if self._disk.is_folder(folder) else ()):
            is_empty = False
            items = [
                shared.AddressInfo(resource_address=place.address, metadata=metadata_of(status))
                for place, status in page
            ]
            yield pb.EnumerateResponse(items=items)
        if is_empty:
            raise Refusal(Code.NOT_FOUND, "there is no object below this address")

    def read(self, request: pb.ReadRequest) -> Iterator[pb.ReadResponse]:
        place, etag = addresses.version_in(request.resource_identity.encoded_identity)
        status = self._objects.status_of(place, etag)
        yield pb.ReadResponse(metadata=metadata_of(status))
        for chunk in self._objects.chunks(place, status):
            reply = pb.ReadResponse()
            reply.chunk.chunk = chunk
            yield reply

    def read_from_address(self, request: pb.ReadFromAddressRequest) -> Iterator[pb.ReadFromAddressResponse]:
        place = addresses.object_at(request.resource_address)
        status = self._objects.status_of(place)
        yield pb.ReadFromAddressResponse(resource_info=resource_info(place, status))
        for chunk in self._objects.chunks(place, status):
            yield pb.ReadFromAddressResponse(chunk=shared.Chunk(chunk=chunk))

    def fetch_write_type_info(self, request: pb.FetchWriteTypeInfoRequest) -> pb.FetchWriteTypeInfoResponse:
        addresses.object_at(request.destination_resource_address)
        any_size = pb.WriteTypeForSizeInterval(
            maximum_data_object_size=2**63 - 1, preferred_upload_method=pb.UPLOAD_PREFERENCE_BODY
        )
        return pb.FetchWriteTypeInfoResponse(write_type_intervals=[any_size])

    async def write(self, requests: AsyncIterator[pb.WriteRequest]) -> AsyncIterator[pb.WriteResponse]:
        first = await anext(requests, pb.WriteRequest())
        require(first.HasField("params"), "the first message must hold params")
        params = first.params
        place, previous = addresses.object_at(params.destination_resource_address), _previous_version(params)
        require(
            previous is None or not params.fail_if_exists, "set previous_version or fail_if_exists, not both"
        )
        if params.native_metadata:
            raise Refusal(Code.UNIMPLEMENTED, "native_metadata is not supported")
        self._objects.check(place, previous, params.fail_if_exists)
        with self._objects.draft(place) as draft:
            yield pb.WriteResponse(write_chunks_accepted=pb.WriteChunksAccepted())
            missing = params.data_object_size
            async for request in requests:
                require(request.HasField("chunk"), "only chunks may follow params")
                # As on the real service, bytes beyond the declared size are dropped.
                missing -= draft.write(request.chunk.chunk[:missing])
            require(not missing, f"{missing} bytes of data_object_size did not arrive")
            self._objects.check(place, previous, params.fail_if_exists)
            status = self._objects.commit(draft, place)
        yield pb.WriteResponse(resource_info=resource_info(place, status))

    def complete_redirect_upload(self, request: pb.CompleteRedirectUploadRequest) -> None:
        raise Refusal(Code.INVALID_ARGUMENT, "there is no redirected upload to complete")

    def delete(self, request: pb.DeleteRequest) -> pb.DeleteResponse:
        place = addresses.object_at(request.resource_address)
        if self._disk.file_status_of(place):
            self._objects.check(place, _previous_version(request))
            self._objects.delete(place)
        return pb.DeleteResponse()

    def _walk(self, top: Place) -> Iterator[tuple[Place, os.stat_result]]:
        folders = [top]
        while folders:
            # One folder that is closed to us, or has just gone, must not hide all the others.
            with suppress(PermissionError, FileNotFoundError):
                for place, status in self._disk.children(folders.pop()):
                    if status:
                        yield place, status
                    else:
                        folders.append(place)


def _previous_version(request: pb.WriteParameters | pb.DeleteRequest) -> str | None:
    return request.previous_version.encoded_identity if request.HasField("previous_version") else None
