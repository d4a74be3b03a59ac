"""Which events a queue takes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from thumbnails.domain import address
from thumbnails.domain.events import STORAGE_CREATED, STORAGE_DELETED, Queue
from thumbnails.local.rpc import require
from thumbnails.pb.event_consumer_pb2 import FilterGroup, ResourceFilter

_EQ = ResourceFilter.FILTER_TYPE_EQ
_LAZY = ResourceFilter.FILTER_TYPE_STARTS_WITH_LAZY
_GREEDY = ResourceFilter.FILTER_TYPE_STARTS_WITH_GREEDY
_FOLDER_EVENTS = ("omni.storage.dir_created", "omni.storage.dir_deleted")
_STORAGE_EVENTS = (STORAGE_CREATED, STORAGE_DELETED, *_FOLDER_EVENTS)


class Binding(NamedTuple):
    event_type: str
    filter_type: int
    resource_id: str

    def matches(self, event_type: str, resource_id: str) -> bool:
        if event_type != self.event_type:
            # The real broker joins type and resource into one key, so "everything" takes in longer types too.
            takes_everything = self.filter_type == _GREEDY and not self.resource_id
            return takes_everything and event_type.startswith(f"{self.event_type}.")
        depth = address.depth_below(resource_id, self.resource_id)
        if self.filter_type == _LAZY:
            return depth == 1 or (depth == 0 and not self.resource_id)
        return depth is not None if self.filter_type == _GREEDY else depth == 0


def routing_type(event_type: str) -> str:
    return event_type.lower().strip(".")


def is_routable(event_type: str) -> bool:
    return "/" not in event_type and routing_type(event_type).count(".") < 5


def bindings_of(groups: Iterable[FilterGroup]) -> set[Binding]:
    bindings = set()
    for group in groups:
        _check(group)
        # A group without filters gets only the events that have no resource.
        for entry in group.filters or [ResourceFilter()]:
            resource_id = entry.resource_id.rstrip("/")
            bindings.add(Binding(routing_type(group.event_type), entry.filter_type or _EQ, resource_id))
    return bindings


def everything_under(queue: Queue) -> set[Binding]:
    return {
        Binding(name, _GREEDY, prefix.rstrip("/")) for name in queue.event_types for prefix in queue.prefixes
    }


def updated(bindings: set[Binding], old: Sequence[FilterGroup], new: Sequence[FilterGroup]) -> set[Binding]:
    """Binds, then unbinds, by whole groups: a filter in both an added and a removed group ends up unbound."""
    for group in (*old, *new):
        _check(group)
    return (bindings | bindings_of(_only_in(new, old))) - bindings_of(_only_in(old, new))


def _only_in(groups: Sequence[FilterGroup], others: Sequence[FilterGroup]) -> list[FilterGroup]:
    known = {group.SerializeToString() for group in others}
    return [group for group in groups if group.SerializeToString() not in known]


def _check(group: FilterGroup) -> None:
    event_type = group.event_type
    require(0 < len(event_type) <= 1024, "event_type must have 1 to 1024 characters")
    require(is_routable(event_type), "event_type may have at most 5 parts, and no '/'")
    require(len(group.filters) <= 100, "a group may have at most 100 filters")
    is_storage = event_type in _STORAGE_EVENTS
    require(group.filters or not is_storage, f"{event_type} needs a filter")
    for entry in group.filters:
        kind, resource_id = entry.filter_type, entry.resource_id
        require(kind in ResourceFilter.FilterType.values(), f"unknown filter_type {kind}")
        require(len(resource_id) <= 4096, "a filter's resource_id may have at most 4096 characters")
        require(resource_id or kind != _EQ, "an EQ filter needs a resource_id")
        if kind == _GREEDY:
            require(len(address.segments(resource_id)) <= 35, "a GREEDY filter may be 35 segments deep")
            require(event_type not in _FOLDER_EVENTS, f"{event_type} takes no GREEDY filter")
        if is_storage:
            require(kind in (_LAZY, _GREEDY), f"{event_type} takes no EQ filter")
            require(resource_id.endswith("/"), f"a filter on {event_type} must end in '/'")
