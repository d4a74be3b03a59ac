"""The three ways in which Storage may take an object: chunks, one redirect, or multipart."""

import time
from collections.abc import Iterator
from contextlib import suppress

import grpc

from thumbnails.clients.rpc import CallOptions, Code, RpcFailure
from thumbnails.pb import fileobject_pb2 as objects
from thumbnails.pb import fileobject_service_pb2 as service
from thumbnails.pb.fileobject_service_pb2_grpc import FileObjectServiceStub

_CHUNK_BYTES = 1024 * 1024
_PART_BYTES = 8 * 1024 * 1024
_ABORT_TIMEOUT_SECONDS = 5


class Upload:
    """One attempt to write one object, all of it under one deadline."""

    def __init__(self, stub: FileObjectServiceStub, address: str, data: bytes, options: CallOptions) -> None:
        self._stub = stub
        self._address = address
        self._data = data
        self._options = options
        self._deadline = time.monotonic() + options["timeout"]

    def run(self) -> str:
        """The identity that Storage gave the new version."""
        info = objects.ResourceInfo()
        for reply in list(self._stub.Write(self._requests(), **self._options)):
            match reply.WhichOneof("write_response_type"):
                case "resource_info":
                    info = reply.resource_info
                case "write_redirect":
                    info = self._redirected(reply.write_redirect)
                case "multipart_upload":
                    info = self._multipart(reply.multipart_upload)
        if not info.resource_identity.encoded_identity.strip():
            raise RpcFailure(Code.INTERNAL, "storage finished the write without a resource identity")
        return info.resource_identity.encoded_identity

    def _requests(self) -> Iterator[service.WriteRequest]:
        yield service.WriteRequest(
            params=service.WriteParameters(
                destination_resource_address=self._address,
                data_object_size=len(self._data),
                upload_preference=service.UPLOAD_PREFERENCE_BODY,
            )
        )
        # Chunks follow unasked, which saves a round trip. gRPC stops taking them if Storage ends the stream.
        for start in range(0, len(self._data), _CHUNK_BYTES):
            yield service.WriteRequest(chunk=objects.Chunk(chunk=self._data[start : start + _CHUNK_BYTES]))

    def _redirected(self, redirect: service.WriteRedirectProperties) -> objects.ResourceInfo:
        request = service.CompleteRedirectUploadRequest(
            destination_resource_address=self._address, additional_headers=self._send(redirect, self._data)
        )
        return self._stub.CompleteRedirectUpload(request, **self._remaining()).resource_info

    def _multipart(self, upload: service.CreateMultipartUploadResponse) -> objects.ResourceInfo:
        try:
            request = service.CompleteMultipartUploadRequest(
                upload_id=upload.upload_id,
                destination_resource_address=self._address,
                parts=self._parts(upload),
            )
            return self._stub.CompleteMultipartUpload(request, **self._remaining()).resource_info
        except (RpcFailure, grpc.RpcError):
            abort = service.AbortMultipartUploadRequest(
                upload_id=upload.upload_id, destination_resource_address=self._address
            )
            with suppress(grpc.RpcError):
                self._stub.AbortMultipartUpload(abort, _ABORT_TIMEOUT_SECONDS, self._options["metadata"])
            raise

    def _parts(self, upload: service.CreateMultipartUploadResponse) -> list[service.CompletedUploadPart]:
        size_to_fit = -(-len(self._data) // (upload.maximum_parts_number or 10_000))
        part_bytes = max(_PART_BYTES, upload.minimum_size_per_part, size_to_fit)
        part_bytes = min(part_bytes, upload.maximum_size_per_part or part_bytes)
        parts = []
        for number, start in enumerate(range(0, len(self._data), part_bytes)):
            redirect = self._part_redirect(upload, number) if number else upload.first_part_write_redirect
            headers = self._send(redirect, self._data[start : start + part_bytes])
            parts.append(service.CompletedUploadPart(part_number=number, headers=headers))
        return parts

    def _part_redirect(
        self, upload: service.CreateMultipartUploadResponse, number: int
    ) -> service.WriteRedirectProperties:
        request = service.UploadPartRequest(
            upload_id=upload.upload_id, destination_resource_address=self._address, part_number=number
        )
        for redirect in self._stub.UploadPart(request, **self._remaining()).part_write_redirects:
            return redirect
        raise RpcFailure(Code.INTERNAL, f"storage gave no URL for part {number}")

    def _send(self, redirect: service.WriteRedirectProperties, data: bytes) -> list[objects.Header]:
        from thumbnails.clients import redirects  # Most workers never meet one, and httpx is not small.

        return redirects.upload(redirect, data, self._deadline)

    def _remaining(self) -> CallOptions:
        return {**self._options, "timeout": max(self._deadline - time.monotonic(), 0)}
