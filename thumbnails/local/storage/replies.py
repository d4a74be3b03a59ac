"""Parts of replies that the object and folder services share."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from thumbnails.local.storage.addresses import Place, identity_of
from thumbnails.local.storage.disk import etag_of
from thumbnails.pb.fileobject_pb2 import Metadata, ResourceIdentity, ResourceInfo

Item = TypeVar("Item")

# Few enough that a page of the longest addresses stays under gRPC's 4 MiB.
_PAGE_SIZE = 400


def metadata_of(status: os.stat_result) -> Metadata:
    metadata = Metadata(data_object_size=status.st_size)
    modified = metadata.last_modified_timestamp
    modified.seconds, modified.nanos = divmod(status.st_mtime_ns, 10**9)
    return metadata


def resource_info(place: Place, status: os.stat_result) -> ResourceInfo:
    identity = ResourceIdentity(encoded_identity=identity_of(place.address, etag_of(status)))
    return ResourceInfo(resource_identity=identity, metadata=metadata_of(status))


def in_pages(items: Iterable[Item]) -> Iterator[list[Item]]:
    remaining = iter(items)
    while page := list(islice(remaining, _PAGE_SIZE)):
        yield page
