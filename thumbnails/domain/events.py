"""The events that we receive and send, and the queues that hold them."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

from thumbnails.domain import address
from thumbnails.domain.association import Resource, TargetType
from thumbnails.domain.failures import Failure, FailureClass
from thumbnails.domain.specification import ImageSpecification

STORAGE_CREATED = "omni.storage.created"
STORAGE_DELETED = "omni.storage.deleted"
GENERATE = "omni.thumbnail.generate"
ASSOCIATED = "omni.thumbnail.associated"
DISASSOCIATED = "omni.thumbnail.disassociated"

SCHEMA_VERSION = 1
# The gRPC metadata in which a worker hands a message's `reconcile_round` back to the API.
ROUND_HEADER = "x-thumbnail-reconcile-round"


@dataclass(frozen=True, slots=True)
class Queue:
    """A durable queue that takes events of these types whose resource lies under one of these prefixes."""

    id: str
    event_types: tuple[str, ...]
    prefixes: tuple[str, ...]


def storage_queue(prefixes: Iterable[str]) -> Queue:
    return _queue("storage", (STORAGE_CREATED, STORAGE_DELETED), prefixes)


def worker_queue(prefixes: Iterable[str]) -> Queue:
    return _queue("worker", (GENERATE,), prefixes)


def _queue(role: str, event_types: tuple[str, ...], prefixes: Iterable[str]) -> Queue:
    distinct = tuple(sorted({prefix.strip() for prefix in prefixes}))
    digest = hashlib.sha256(",".join(distinct).encode()).hexdigest()
    return Queue(f"thumbnail-service-{role}-{digest}", event_types, distinct)


def text_at(message: Any, *path: str) -> str:
    """The string at this path, trimmed. Anything else, or nothing, reads as blank."""
    for name in path:
        message = message.get(name) if isinstance(message, dict) else None
    return message.strip() if isinstance(message, str) else ""


def trace_context_of(message: dict[str, Any]) -> dict[str, str]:
    return {name: text for name in ("traceparent", "tracestate") if (text := text_at(message, name))}


@dataclass(frozen=True, slots=True)
class StorageEvent:
    address: str
    identity: str = ""
    principal: str = ""
    from_thumbnail_pipeline: bool = False

    @classmethod
    def from_message(cls, message: dict[str, Any], principal: str) -> Self:
        return cls(
            address=text_at(message, "resource_address"),
            identity=text_at(message, "resource_identity"),
            principal=principal,
            from_thumbnail_pipeline=message.get("generated_by_thumbnail_pipeline") is True,
        )


@dataclass(frozen=True, slots=True)
class GenerateMessage:
    """An order for one thumbnail."""

    source: Resource
    destination: str
    specification: ImageSpecification
    target_type: TargetType = TargetType.FILE
    # How often reconcile has already ordered this again. NVIDIA's worker ignores it.
    reconcile_round: int = 0
    trace_context: dict[str, str] = field(default_factory=dict, compare=False)

    def to_message(self) -> dict[str, Any]:
        return {
            "schema_version": SCHEMA_VERSION,
            "source": self.source.to_fields(),
            "destination_resource_address": self.destination,
            "target_type": self.target_type.value,
            "specification": self.specification.to_fields(),
            **({"reconcile_round": self.reconcile_round} if self.reconcile_round else {}),
            **self.trace_context,
        }

    @classmethod
    def from_message(cls, message: dict[str, Any]) -> Self:
        """Raises a `validation` Failure, which is retryable only when a newer worker could do the work."""
        version = message.get("schema_version")
        if type(version) is not int or version != SCHEMA_VERSION:
            is_newer = type(version) is int and version > SCHEMA_VERSION
            raise Failure(FailureClass.VALIDATION, f"unsupported schema_version {version!r}", is_newer)
        try:
            return cls._parse(message)
        except ValueError as error:
            raise Failure(FailureClass.VALIDATION, str(error)) from None

    @classmethod
    def _parse(cls, message: dict[str, Any]) -> Self:
        source_address = _required(message, "source", "resource_address")
        destination = _required(message, "destination_resource_address")
        target_type = TargetType(_required(message, "target_type"))
        has_identity = bool(text_at(message, "source", "resource_identity"))
        if has_identity != (target_type is TargetType.FILE):
            raise ValueError("source.resource_identity is required for a FILE and forbidden for a FOLDER")
        check_destination(source_address, destination)
        reconcile_round = message.get("reconcile_round")
        return cls(
            source=Resource(source_address, message["source"]["resource_identity"] if has_identity else None),
            destination=destination,
            specification=_specification(message.get("specification")),
            target_type=target_type,
            reconcile_round=max(reconcile_round, 0) if type(reconcile_round) is int else 0,
            trace_context=trace_context_of(message),
        )


def check_destination(source_address: str, destination: str) -> None:
    """The last defence against a thumbnail that overwrites its own source."""
    if address.parse(destination) is None:
        raise ValueError("destination_resource_address must be an absolute address")
    if address.location(address.without_query(destination)) == address.location(
        address.without_query(source_address)
    ):
        raise ValueError("destination_resource_address must differ from the source's address")


def _required(message: dict[str, Any], *path: str) -> str:
    if text := text_at(message, *path):
        return text
    raise ValueError(f"{'.'.join(path)} is required")


def _specification(fields: Any) -> ImageSpecification:
    if not isinstance(fields, dict):
        raise ValueError("specification is required")
    given = {name: value for name, value in fields.items() if not isinstance(value, str) or value.strip()}
    specification = ImageSpecification.from_fields(given)
    if type(specification.quality) is not int or not 0 <= specification.quality < 2**32:
        raise ValueError("specification.quality must be a whole number from 0 to 4294967295")
    return specification
