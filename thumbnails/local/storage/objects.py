"""Reading, replacing and removing files, with the events and metadata that go with that."""

import os
import secrets
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from google.protobuf.struct_pb2 import Value

from thumbnails.local.rpc import Code, Refusal
from thumbnails.local.storage.addresses import THUMBNAILS, Place, version_in
from thumbnails.local.storage.catalog import Catalog
from thumbnails.local.storage.disk import UPLOAD_PREFIX, Disk, etag_of
from thumbnails.local.storage.metadata_store import DEFAULT_NAMESPACE, Key, MetadataStore

_CHUNK_BYTES = 1024 * 1024


class Objects:
    def __init__(self, disk: Disk, catalog: Catalog, metadata: MetadataStore) -> None:
        self._disk = disk
        self._catalog = catalog
        self._metadata = metadata

    def status_of(self, place: Place, etag: str | None = None) -> os.stat_result:
        status = self._disk.file_status_of(place)
        if status is None:
            raise Refusal(Code.NOT_FOUND, "there is no object at this address")
        if etag not in (None, etag_of(status)):
            raise Refusal(Code.NOT_FOUND, "this version of the object has been replaced")
        return status

    def chunks(self, place: Place, status: os.stat_result) -> Iterator[bytes]:
        """The bytes of that version and no other, even if a program writes to the file meanwhile."""
        # Without O_NONBLOCK, a pipe that has taken the file's place would stop the whole platform.
        descriptor = os.open(self._disk.path_of(place), os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
        etag = etag_of(status)
        try:
            for offset in range(0, status.st_size, _CHUNK_BYTES):
                chunk = os.pread(descriptor, min(_CHUNK_BYTES, status.st_size - offset), offset)
                if etag_of(os.fstat(descriptor)) != etag:
                    raise Refusal(Code.FAILED_PRECONDITION, "the object changed while it was being read")
                yield chunk
        finally:
            os.close(descriptor)

    def check(self, place: Place, previous_version: str | None, must_be_new: bool = False) -> None:
        if previous_version is None and not must_be_new:
            return
        status = self._disk.file_status_of(place)
        if must_be_new and status:
            raise Refusal(Code.ALREADY_EXISTS, "there is an object at this address")
        current = (place, etag_of(status)) if status else None
        if previous_version is not None and version_in(previous_version) != current:
            raise Refusal(Code.FAILED_PRECONDITION, "previous_version is not the current version")

    @contextmanager
    def draft(self, place: Place) -> Iterator[BinaryIO]:
        """A hidden file on the destination's file system. Unless `commit` takes it, nothing is left."""
        above = Path(self._disk.entry_path_of(place)).parents
        # Drafts in the state folder are cleared at start, so even kill -9 leaves none among the thumbnails.
        home = self._disk.uploads if place.root == THUMBNAILS else next(filter(Path.is_dir, above))
        path = Path(home, UPLOAD_PREFIX + secrets.token_hex(8))
        try:
            with path.open("xb") as file:
                yield file
        except BaseException:
            path.unlink(missing_ok=True)
            raise

    def commit(self, draft: BinaryIO, place: Place) -> os.stat_result:
        draft.flush()
        # The kernel's own stamps are milliseconds apart, and two writes must never share an etag.
        now = time.time_ns()
        os.utime(draft.fileno(), ns=(now, now))
        if replaced := self._disk.file_status_of(place):
            os.fchmod(draft.fileno(), stat.S_IMODE(replaced.st_mode))
        destination = Path(self._disk.entry_path_of(place))
        destination.parent.mkdir(parents=True, exist_ok=True)
        Path(draft.name).replace(destination)
        status = os.fstat(draft.fileno())
        with self._metadata.database.transaction():
            if not replaced:
                self._metadata.put(_created_key(place), Value(number_value=now // 10**9))
            self._catalog.written(place, status)
        return status

    def delete(self, place: Place) -> None:
        if self._disk.file_status_of(place) is None:
            return
        Path(self._disk.entry_path_of(place)).unlink()
        with self._metadata.database.transaction():
            self._metadata.delete(_created_key(place))
            self._catalog.written(place, None)


def _created_key(place: Place) -> Key:
    return Key(place.address, DEFAULT_NAMESPACE, "created_timestamp")
