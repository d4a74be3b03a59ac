from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class ReconcileRequest(_message.Message):
    __slots__ = ("resource_address",)
    RESOURCE_ADDRESS_FIELD_NUMBER: _ClassVar[int]
    resource_address: str
    def __init__(self, resource_address: _Optional[str] = ...) -> None: ...

class ReconcileResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
