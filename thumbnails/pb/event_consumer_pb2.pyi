import datetime

from google.protobuf import struct_pb2 as _struct_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Event(_message.Message):
    __slots__ = ("event_type", "principal_identity", "occurred_at", "published_at", "message")
    EVENT_TYPE_FIELD_NUMBER: _ClassVar[int]
    PRINCIPAL_IDENTITY_FIELD_NUMBER: _ClassVar[int]
    OCCURRED_AT_FIELD_NUMBER: _ClassVar[int]
    PUBLISHED_AT_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    event_type: str
    principal_identity: str
    occurred_at: _timestamp_pb2.Timestamp
    published_at: _timestamp_pb2.Timestamp
    message: _struct_pb2.Struct
    def __init__(self, event_type: _Optional[str] = ..., principal_identity: _Optional[str] = ..., occurred_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., published_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., message: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ...) -> None: ...

class FilterGroup(_message.Message):
    __slots__ = ("event_type", "filters")
    EVENT_TYPE_FIELD_NUMBER: _ClassVar[int]
    FILTERS_FIELD_NUMBER: _ClassVar[int]
    event_type: str
    filters: _containers.RepeatedCompositeFieldContainer[ResourceFilter]
    def __init__(self, event_type: _Optional[str] = ..., filters: _Optional[_Iterable[_Union[ResourceFilter, _Mapping]]] = ...) -> None: ...

class ResourceFilter(_message.Message):
    __slots__ = ("filter_type", "resource_id")
    class FilterType(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        FILTER_TYPE_UNSPECIFIED: _ClassVar[ResourceFilter.FilterType]
        FILTER_TYPE_EQ: _ClassVar[ResourceFilter.FilterType]
        FILTER_TYPE_STARTS_WITH_LAZY: _ClassVar[ResourceFilter.FilterType]
        FILTER_TYPE_STARTS_WITH_GREEDY: _ClassVar[ResourceFilter.FilterType]
    FILTER_TYPE_UNSPECIFIED: ResourceFilter.FilterType
    FILTER_TYPE_EQ: ResourceFilter.FilterType
    FILTER_TYPE_STARTS_WITH_LAZY: ResourceFilter.FilterType
    FILTER_TYPE_STARTS_WITH_GREEDY: ResourceFilter.FilterType
    FILTER_TYPE_FIELD_NUMBER: _ClassVar[int]
    RESOURCE_ID_FIELD_NUMBER: _ClassVar[int]
    filter_type: ResourceFilter.FilterType
    resource_id: str
    def __init__(self, filter_type: _Optional[_Union[ResourceFilter.FilterType, str]] = ..., resource_id: _Optional[str] = ...) -> None: ...

class CreateDurableQueueRequest(_message.Message):
    __slots__ = ("filter_groups", "queue_id")
    FILTER_GROUPS_FIELD_NUMBER: _ClassVar[int]
    QUEUE_ID_FIELD_NUMBER: _ClassVar[int]
    filter_groups: _containers.RepeatedCompositeFieldContainer[FilterGroup]
    queue_id: str
    def __init__(self, filter_groups: _Optional[_Iterable[_Union[FilterGroup, _Mapping]]] = ..., queue_id: _Optional[str] = ...) -> None: ...

class CreateDurableQueueResponse(_message.Message):
    __slots__ = ("queue_id", "created")
    QUEUE_ID_FIELD_NUMBER: _ClassVar[int]
    CREATED_FIELD_NUMBER: _ClassVar[int]
    queue_id: str
    created: bool
    def __init__(self, queue_id: _Optional[str] = ..., created: _Optional[bool] = ...) -> None: ...

class UpdateDurableQueueRequest(_message.Message):
    __slots__ = ("queue_id", "current_filter_groups", "new_filter_groups")
    QUEUE_ID_FIELD_NUMBER: _ClassVar[int]
    CURRENT_FILTER_GROUPS_FIELD_NUMBER: _ClassVar[int]
    NEW_FILTER_GROUPS_FIELD_NUMBER: _ClassVar[int]
    queue_id: str
    current_filter_groups: _containers.RepeatedCompositeFieldContainer[FilterGroup]
    new_filter_groups: _containers.RepeatedCompositeFieldContainer[FilterGroup]
    def __init__(self, queue_id: _Optional[str] = ..., current_filter_groups: _Optional[_Iterable[_Union[FilterGroup, _Mapping]]] = ..., new_filter_groups: _Optional[_Iterable[_Union[FilterGroup, _Mapping]]] = ...) -> None: ...

class UpdateDurableQueueResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class DeleteDurableQueueRequest(_message.Message):
    __slots__ = ("queue_id",)
    QUEUE_ID_FIELD_NUMBER: _ClassVar[int]
    queue_id: str
    def __init__(self, queue_id: _Optional[str] = ...) -> None: ...

class DeleteDurableQueueResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ConsumeDurableEventsWithAcksRequest(_message.Message):
    __slots__ = ("queue_id", "ack_delivery_tags", "nack_delivery_tags")
    QUEUE_ID_FIELD_NUMBER: _ClassVar[int]
    ACK_DELIVERY_TAGS_FIELD_NUMBER: _ClassVar[int]
    NACK_DELIVERY_TAGS_FIELD_NUMBER: _ClassVar[int]
    queue_id: str
    ack_delivery_tags: _containers.RepeatedScalarFieldContainer[int]
    nack_delivery_tags: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, queue_id: _Optional[str] = ..., ack_delivery_tags: _Optional[_Iterable[int]] = ..., nack_delivery_tags: _Optional[_Iterable[int]] = ...) -> None: ...

class ConsumeDurableEventsWithAcksResponse(_message.Message):
    __slots__ = ("events", "delivery_tag")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    DELIVERY_TAG_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[Event]
    delivery_tag: int
    def __init__(self, events: _Optional[_Iterable[_Union[Event, _Mapping]]] = ..., delivery_tag: _Optional[int] = ...) -> None: ...

class ConsumeDurableEventsRequest(_message.Message):
    __slots__ = ("queue_id",)
    QUEUE_ID_FIELD_NUMBER: _ClassVar[int]
    queue_id: str
    def __init__(self, queue_id: _Optional[str] = ...) -> None: ...

class ConsumeDurableEventsResponse(_message.Message):
    __slots__ = ("events",)
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[Event]
    def __init__(self, events: _Optional[_Iterable[_Union[Event, _Mapping]]] = ...) -> None: ...

class ConsumeNonDurableEventsRequest(_message.Message):
    __slots__ = ("filter_groups", "reconnect_token", "previous_filter_groups")
    FILTER_GROUPS_FIELD_NUMBER: _ClassVar[int]
    RECONNECT_TOKEN_FIELD_NUMBER: _ClassVar[int]
    PREVIOUS_FILTER_GROUPS_FIELD_NUMBER: _ClassVar[int]
    filter_groups: _containers.RepeatedCompositeFieldContainer[FilterGroup]
    reconnect_token: str
    previous_filter_groups: _containers.RepeatedCompositeFieldContainer[FilterGroup]
    def __init__(self, filter_groups: _Optional[_Iterable[_Union[FilterGroup, _Mapping]]] = ..., reconnect_token: _Optional[str] = ..., previous_filter_groups: _Optional[_Iterable[_Union[FilterGroup, _Mapping]]] = ...) -> None: ...

class ConsumeNonDurableEventsResponse(_message.Message):
    __slots__ = ("events", "reconnect_token", "supports_filter_update_acks", "filter_update_ack")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    RECONNECT_TOKEN_FIELD_NUMBER: _ClassVar[int]
    SUPPORTS_FILTER_UPDATE_ACKS_FIELD_NUMBER: _ClassVar[int]
    FILTER_UPDATE_ACK_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[Event]
    reconnect_token: str
    supports_filter_update_acks: bool
    filter_update_ack: FilterUpdateAck
    def __init__(self, events: _Optional[_Iterable[_Union[Event, _Mapping]]] = ..., reconnect_token: _Optional[str] = ..., supports_filter_update_acks: _Optional[bool] = ..., filter_update_ack: _Optional[_Union[FilterUpdateAck, _Mapping]] = ...) -> None: ...

class FilterUpdateAck(_message.Message):
    __slots__ = ("applied_filter_groups", "unchanged")
    APPLIED_FILTER_GROUPS_FIELD_NUMBER: _ClassVar[int]
    UNCHANGED_FIELD_NUMBER: _ClassVar[int]
    applied_filter_groups: _containers.RepeatedCompositeFieldContainer[FilterGroup]
    unchanged: bool
    def __init__(self, applied_filter_groups: _Optional[_Iterable[_Union[FilterGroup, _Mapping]]] = ..., unchanged: _Optional[bool] = ...) -> None: ...

class ManageDeadLetteredEventsRequest(_message.Message):
    __slots__ = ("actions",)
    class Action(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        ACTION_UNSPECIFIED: _ClassVar[ManageDeadLetteredEventsRequest.Action]
        ACTION_REPLAY: _ClassVar[ManageDeadLetteredEventsRequest.Action]
        ACTION_DISCARD: _ClassVar[ManageDeadLetteredEventsRequest.Action]
        ACTION_LEAVE: _ClassVar[ManageDeadLetteredEventsRequest.Action]
    ACTION_UNSPECIFIED: ManageDeadLetteredEventsRequest.Action
    ACTION_REPLAY: ManageDeadLetteredEventsRequest.Action
    ACTION_DISCARD: ManageDeadLetteredEventsRequest.Action
    ACTION_LEAVE: ManageDeadLetteredEventsRequest.Action
    class ActionEntry(_message.Message):
        __slots__ = ("delivery_tag", "action")
        DELIVERY_TAG_FIELD_NUMBER: _ClassVar[int]
        ACTION_FIELD_NUMBER: _ClassVar[int]
        delivery_tag: int
        action: ManageDeadLetteredEventsRequest.Action
        def __init__(self, delivery_tag: _Optional[int] = ..., action: _Optional[_Union[ManageDeadLetteredEventsRequest.Action, str]] = ...) -> None: ...
    ACTIONS_FIELD_NUMBER: _ClassVar[int]
    actions: _containers.RepeatedCompositeFieldContainer[ManageDeadLetteredEventsRequest.ActionEntry]
    def __init__(self, actions: _Optional[_Iterable[_Union[ManageDeadLetteredEventsRequest.ActionEntry, _Mapping]]] = ...) -> None: ...

class ManageDeadLetteredEventsResponse(_message.Message):
    __slots__ = ("dead_lettered_event", "action_outcome")
    class DeadLetteredEvent(_message.Message):
        __slots__ = ("reason", "origin_queue", "delivery_count", "dead_lettered_at", "event", "resource_id", "delivery_tag")
        class Reason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
            __slots__ = ()
            REASON_UNSPECIFIED: _ClassVar[ManageDeadLetteredEventsResponse.DeadLetteredEvent.Reason]
            REASON_DELIVERY_LIMIT: _ClassVar[ManageDeadLetteredEventsResponse.DeadLetteredEvent.Reason]
            REASON_EXPIRED: _ClassVar[ManageDeadLetteredEventsResponse.DeadLetteredEvent.Reason]
            REASON_MAXLEN: _ClassVar[ManageDeadLetteredEventsResponse.DeadLetteredEvent.Reason]
        REASON_UNSPECIFIED: ManageDeadLetteredEventsResponse.DeadLetteredEvent.Reason
        REASON_DELIVERY_LIMIT: ManageDeadLetteredEventsResponse.DeadLetteredEvent.Reason
        REASON_EXPIRED: ManageDeadLetteredEventsResponse.DeadLetteredEvent.Reason
        REASON_MAXLEN: ManageDeadLetteredEventsResponse.DeadLetteredEvent.Reason
        REASON_FIELD_NUMBER: _ClassVar[int]
        ORIGIN_QUEUE_FIELD_NUMBER: _ClassVar[int]
        DELIVERY_COUNT_FIELD_NUMBER: _ClassVar[int]
        DEAD_LETTERED_AT_FIELD_NUMBER: _ClassVar[int]
        EVENT_FIELD_NUMBER: _ClassVar[int]
        RESOURCE_ID_FIELD_NUMBER: _ClassVar[int]
        DELIVERY_TAG_FIELD_NUMBER: _ClassVar[int]
        reason: ManageDeadLetteredEventsResponse.DeadLetteredEvent.Reason
        origin_queue: str
        delivery_count: int
        dead_lettered_at: _timestamp_pb2.Timestamp
        event: Event
        resource_id: str
        delivery_tag: int
        def __init__(self, reason: _Optional[_Union[ManageDeadLetteredEventsResponse.DeadLetteredEvent.Reason, str]] = ..., origin_queue: _Optional[str] = ..., delivery_count: _Optional[int] = ..., dead_lettered_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., event: _Optional[_Union[Event, _Mapping]] = ..., resource_id: _Optional[str] = ..., delivery_tag: _Optional[int] = ...) -> None: ...
    class ActionOutcome(_message.Message):
        __slots__ = ("delivery_tag", "outcome", "detail")
        class Outcome(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
            __slots__ = ()
            OUTCOME_UNSPECIFIED: _ClassVar[ManageDeadLetteredEventsResponse.ActionOutcome.Outcome]
            OUTCOME_REPLAYED: _ClassVar[ManageDeadLetteredEventsResponse.ActionOutcome.Outcome]
            OUTCOME_DISCARDED: _ClassVar[ManageDeadLetteredEventsResponse.ActionOutcome.Outcome]
            OUTCOME_LEFT: _ClassVar[ManageDeadLetteredEventsResponse.ActionOutcome.Outcome]
            OUTCOME_ORIGIN_QUEUE_DELETED: _ClassVar[ManageDeadLetteredEventsResponse.ActionOutcome.Outcome]
            OUTCOME_REPLAY_FAILED: _ClassVar[ManageDeadLetteredEventsResponse.ActionOutcome.Outcome]
        OUTCOME_UNSPECIFIED: ManageDeadLetteredEventsResponse.ActionOutcome.Outcome
        OUTCOME_REPLAYED: ManageDeadLetteredEventsResponse.ActionOutcome.Outcome
        OUTCOME_DISCARDED: ManageDeadLetteredEventsResponse.ActionOutcome.Outcome
        OUTCOME_LEFT: ManageDeadLetteredEventsResponse.ActionOutcome.Outcome
        OUTCOME_ORIGIN_QUEUE_DELETED: ManageDeadLetteredEventsResponse.ActionOutcome.Outcome
        OUTCOME_REPLAY_FAILED: ManageDeadLetteredEventsResponse.ActionOutcome.Outcome
        DELIVERY_TAG_FIELD_NUMBER: _ClassVar[int]
        OUTCOME_FIELD_NUMBER: _ClassVar[int]
        DETAIL_FIELD_NUMBER: _ClassVar[int]
        delivery_tag: int
        outcome: ManageDeadLetteredEventsResponse.ActionOutcome.Outcome
        detail: str
        def __init__(self, delivery_tag: _Optional[int] = ..., outcome: _Optional[_Union[ManageDeadLetteredEventsResponse.ActionOutcome.Outcome, str]] = ..., detail: _Optional[str] = ...) -> None: ...
    DEAD_LETTERED_EVENT_FIELD_NUMBER: _ClassVar[int]
    ACTION_OUTCOME_FIELD_NUMBER: _ClassVar[int]
    dead_lettered_event: ManageDeadLetteredEventsResponse.DeadLetteredEvent
    action_outcome: ManageDeadLetteredEventsResponse.ActionOutcome
    def __init__(self, dead_lettered_event: _Optional[_Union[ManageDeadLetteredEventsResponse.DeadLetteredEvent, _Mapping]] = ..., action_outcome: _Optional[_Union[ManageDeadLetteredEventsResponse.ActionOutcome, _Mapping]] = ...) -> None: ...
