"""Protobuf's Struct and Value as plain JSON data."""

from typing import Any

from google.protobuf.struct_pb2 import Struct, Value

_LARGEST_EXACT_INTEGER = 2**53


def from_value(value: Value) -> Any:
    """Protobuf keeps every number as a double; whole ones come back as `int`."""
    match value.WhichOneof("kind"):
        case "string_value":
            return value.string_value
        case "number_value":
            number = value.number_value
            return int(number) if number.is_integer() and abs(number) <= _LARGEST_EXACT_INTEGER else number
        case "struct_value":
            return from_struct(value.struct_value)
        case "bool_value":
            return value.bool_value
        case "list_value":
            return [from_value(item) for item in value.list_value.values]
    return None


def from_struct(struct: Struct) -> dict[str, Any]:
    fields = struct.fields
    return {name: from_value(fields[name]) for name in fields}


def to_struct(data: dict[str, Any]) -> Struct:
    struct = Struct()
    struct.update(data)
    return struct


def to_value(data: dict[str, Any]) -> Value:
    return Value(struct_value=to_struct(data))
