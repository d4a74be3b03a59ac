"""Recording that a thumbnail shows a target."""

from dataclasses import dataclass
from datetime import UTC, datetime

from thumbnails.clients.metadata import Removal, Stored
from thumbnails.clients.rpc import CALL_ERRORS, CallError, Code, RpcFailure
from thumbnails.domain import address
from thumbnails.domain.association import THUMBNAIL_SIDE_KEY, Association, Resource, TargetType
from thumbnails.domain.structs import to_value
from thumbnails.service.announce import Announcer
from thumbnails.service.errors import code_of
from thumbnails.service.reconcile import Reconciler
from thumbnails.service.store import Store
from thumbnails.telemetry.logs import log


class AssociationFailure(Exception):
    """A valid request could not be carried out. `cause` is the call that failed first."""

    def __init__(self, cause: CallError, aftermath: str = "") -> None:
        is_missing = code_of(cause) is Code.NOT_FOUND
        problem = (
            "storage metadata key was not found" if is_missing else f"Storage service call failed: {cause}"
        )
        super().__init__(problem + aftermath)
        self.cause = cause
        self.is_retryable = code_of(cause) not in (Code.NOT_FOUND, Code.PERMISSION_DENIED)


@dataclass(frozen=True, slots=True)
class Associator:
    announcer: Announcer
    reconciler: Reconciler

    def associate(self, store: Store, association: Association, reconcile_round: int = 0) -> None:
        """`association` has been validated. Neither resource has to exist. Raises AssociationFailure."""
        association = _canonical(association)
        try:
            _write_both_sides(store, association)
            self.announcer.associated(association)
            self.reconciler.after_association(store, association, reconcile_round)
        except CALL_ERRORS as error:
            raise AssociationFailure(error) from None


def _canonical(association: Association) -> Association:
    thumbnail, target, target_type = association.thumbnail, association.target, association.target_type
    return Association(
        Resource(address.canonical(thumbnail.address), thumbnail.identity),
        Resource(
            address.canonical(target.address), target.identity if target_type is TargetType.FILE else None
        ),
        target_type,
        association.specification,
    )


def _write_both_sides(store: Store, association: Association) -> None:
    """The target's side goes first: nothing could ever find a thumbnail's side that was left alone."""
    target, key = association.target.address, association.key()
    value = to_value({**association.to_fields(), "create_time": datetime.now(UTC).isoformat()})
    earlier = _earlier_entry(store, target, key)
    etag = store.metadata.update(target, key, value)
    try:
        store.metadata.update(association.thumbnail.address, THUMBNAIL_SIDE_KEY, value)
    except CALL_ERRORS as error:
        if problem := _roll_back(store, Removal(target, key, etag), earlier):
            log.error(
                "A half-written association could not be rolled back",
                target=target,
                key=key,
                write_failure=str(error),
                rollback_failure=str(problem),
            )
            left = f"the association-target-side key '{key}' on {target}"
            raise AssociationFailure(error, f" (and {left} could not be rolled back: {problem})") from None
        raise


def _earlier_entry(store: Store, target: str, key: str) -> Stored | None:
    try:
        return store.metadata.get(target, key).get(key)
    except RpcFailure as failure:
        # Associating takes only the right to write.
        if failure.code in (Code.NOT_FOUND, Code.PERMISSION_DENIED):
            return None
        raise


def _roll_back(store: Store, written: Removal, earlier: Stored | None) -> CallError | None:
    try:
        if earlier and earlier.value.HasField("struct_value"):
            store.metadata.update(written.address, written.key, earlier.value, written.etag)
        else:
            store.metadata.delete(written)
    except CALL_ERRORS as error:
        # A changed etag means that the key is gone, or now somebody else's.
        return None if code_of(error) is Code.FAILED_PRECONDITION else error
    return None
