"""Listing a target's thumbnails."""

from operator import attrgetter

from thumbnails.clients.rpc import Code, RpcFailure
from thumbnails.domain.association import Association, Resource, TargetType
from thumbnails.domain.entries import Entry, Filter
from thumbnails.domain.specification import ImageSpecification
from thumbnails.domain.structs import to_value
from thumbnails.service.errors import Reason, Refusal, callers_fault
from thumbnails.service.store import Store
from thumbnails.telemetry.logs import log

MAX_LISTED = 1000


def query(store: Store, target_address: str, wanted: Filter) -> list[Entry]:
    """Sorted by thumbnail address, and cut at 1,000. Storage's answer to the store's token is the authorization."""
    try:
        entries = store.entries(target_address)
    except RpcFailure as failure:
        if failure.code is Code.NOT_FOUND:
            return []
        unavailable = Refusal(Reason.STORAGE_UNAVAILABLE, "Storage service is unavailable")
        raise callers_fault(failure) or unavailable from None
    listed, skipped = [], 0
    for entry in entries:
        if not entry.is_listable:
            skipped += 1
            log.warning("Skipping an unusable thumbnail entry", target=target_address, key=entry.key)
        elif wanted.admits(entry):
            listed.append(entry)
    if skipped:
        log.warning("Some thumbnail entries were skipped", target=target_address, skipped=skipped)
    return sorted(listed, key=attrgetter("thumbnail.address"))[:MAX_LISTED]


def fabricate(_store: Store, target_address: str, _wanted: Filter) -> list[Entry]:
    """What DEVELOPMENT_MODE puts in the place of `query`: one made-up entry, with no call to Storage."""
    association = Association(
        Resource(f"{target_address}.development-thumbnail.png", "development-thumbnail"),
        Resource(target_address, "development-source"),
        TargetType.FILE,
        ImageSpecification(),
    )
    return [Entry.parse(association.key(), to_value(association.to_fields()), etag="")]
