"""The folders behind the two roots. No link leads out of them, nor into the state folder."""

# Paths are plain strings here: with pathlib, a scan takes several times as long.
# ruff: noqa: PTH114, PTH116

import errno
import hashlib
import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from thumbnails.local.rpc import Code, Refusal
from thumbnails.local.state import StateFolder
from thumbnails.local.storage.addresses import SOURCES, THUMBNAILS, Place

UPLOAD_PREFIX = ".thumbnails-upload-"
_MAX_NAME_BYTES = 255
_ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG)


def etag_of(status: os.stat_result) -> str:
    """The change time and inode tell an overwrite that kept the size and the modification time."""
    facts = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
    return hashlib.blake2b(facts.encode(), digest_size=10).hexdigest()


class Disk:
    def __init__(self, folder: Path, state: StateFolder) -> None:
        self.uploads = str(state.uploads)
        self._folders = {SOURCES: _with_slash(folder), THUMBNAILS: _with_slash(state.thumbnails)}
        self._state = _with_slash(state.path)

    def path_of(self, place: Place) -> str:
        """With every link followed. Raises PERMISSION_DENIED if that is outside the root."""
        folder = self._folders[place.root]
        path = folder.rstrip("/")
        for name in place.path.split("/"):
            path = f"{path}/{_fitted(name)}"
            if os.path.islink(path):
                path = os.path.realpath(path).rstrip("/")
        if not self._is_inside(folder, path):
            raise Refusal(Code.PERMISSION_DENIED, "the address leads out of its storage root")
        return path

    def entry_path_of(self, place: Place) -> str:
        """For replacing or removing: if the place is a link, this is the link and not its target."""
        self.path_of(place)
        return f"{self.path_of(place.parent).rstrip('/')}/{_fitted(place.path.rpartition('/')[2])}"

    def place_of(self, path: str) -> Place | None:
        """The source at this path, which has no link among its folders."""
        folder = self._folders[SOURCES]
        return Place(SOURCES, path[len(folder) :]) if self._is_inside(folder, path) else None

    def status_of(self, place: Place) -> os.stat_result | None:
        try:
            return os.stat(self.path_of(place))
        except Refusal:
            return None
        except OSError as error:
            if error.errno in _ABSENT:
                return None
            raise

    def file_status_of(self, place: Place) -> os.stat_result | None:
        """None unless there is a regular file. Pipes, sockets and devices are no objects."""
        status = self.status_of(place)
        return status if status and stat.S_ISREG(status.st_mode) else None

    def is_folder(self, place: Place) -> bool:
        status = self.status_of(place)
        return status is not None and stat.S_ISDIR(status.st_mode)

    def is_link(self, place: Place) -> bool:
        return bool(place.path) and os.path.islink(self._folders[place.root] + place.path)

    def children(
        self, folder: Place, on_unfollowed_link: Callable[[Place], None] = lambda link: None
    ) -> Iterator[tuple[Place, os.stat_result | None]]:
        """Files with their status, and folders with None. Links to folders are left out, so no walk loops."""
        root = self._folders[folder.root]
        with os.scandir(self.path_of(folder)) as entries:
            for entry in entries:
                child = folder.child(entry.name)
                if entry.is_dir(follow_symlinks=False):
                    if self._is_inside(root, entry.path):
                        yield child, None
                elif not entry.name.startswith(UPLOAD_PREFIX) and (status := self._listed(child, entry)):
                    yield child, status
                elif entry.is_symlink():
                    on_unfollowed_link(child)

    def _listed(self, place: Place, entry: os.DirEntry[str]) -> os.stat_result | None:
        try:
            if entry.is_symlink():
                return self.file_status_of(place)
            return entry.stat() if entry.is_file() else None
        except OSError:
            return None

    def _is_inside(self, folder: str, path: str) -> bool:
        path += "/"
        is_private = path.startswith(self._state) and not folder.startswith(self._state)
        return path.startswith(folder) and not is_private


def _with_slash(folder: Path) -> str:
    return f"{str(folder.resolve()).rstrip('/')}/"


def _fitted(name: str) -> str:
    """A thumbnail's name is longer than its source's, and so may be too long for the file system."""
    encoded = os.fsencode(name)
    if len(encoded) <= _MAX_NAME_BYTES:
        return name
    start, end = (part.decode(errors="ignore") for part in (encoded[:180], encoded[-10:]))
    return f"{start}~{hashlib.blake2b(encoded, digest_size=16).hexdigest()}~{end}"
