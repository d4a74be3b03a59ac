"""User metadata. It belongs to an address, and outlives the object there."""

import uuid
from collections.abc import Callable
from typing import NamedTuple

from google.protobuf.struct_pb2 import Value

from thumbnails.local.database import Database
from thumbnails.local.rpc import Code, Refusal, require
from thumbnails.pb.metadata_pb2 import UserMetadataValue

DEFAULT_NAMESPACE = "default"
_MAX_VALUE_BYTES = 2 * 1024 * 1024
_WHERE_KEY = "WHERE uri = ? AND namespace = ? AND key = ?"


class Key(NamedTuple):
    # In our own spelling, which keeps the three key spaces apart: a folder's ends in a slash, and only an
    # identity's has a query.
    uri: str
    namespace: str
    name: str


class MetadataStore:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.on_update: Callable[[Key], None] = lambda key: None

    def get(self, key: Key) -> UserMetadataValue | None:
        row = self.database.run(f"SELECT value, etag FROM metadata {_WHERE_KEY}", *key).fetchone()
        return _stored(*row) if row else None

    def page(self, uri: str, namespace: str, size: int, after: str = "") -> dict[str, UserMetadataValue]:
        """The next keys in order. A negative size means all."""
        rows = self.database.run(
            "SELECT key, value, etag FROM metadata WHERE uri = ? AND namespace = ? AND key > ?"
            " ORDER BY key LIMIT ?",
            *(uri, namespace, after, size),
        )
        return {name: _stored(value, etag) for name, value, etag in rows}

    def put(self, key: Key, value: Value, expected_etag: str | None = None) -> str:
        """Returns the new etag."""
        encoded = value.SerializeToString()
        require(value.WhichOneof("kind"), "user_metadata is required")
        require(len(encoded) <= _MAX_VALUE_BYTES, f"user_metadata is over {_MAX_VALUE_BYTES} bytes")
        self._check(key, expected_etag)
        etag = f'"{uuid.uuid4()}"'
        with self.database.transaction():
            self.database.run("REPLACE INTO metadata VALUES (?, ?, ?, ?, ?)", *key, encoded, etag)
            self.on_update(key)
        return etag

    def delete(self, key: Key, expected_etag: str | None = None) -> None:
        self._check(key, expected_etag)
        with self.database.transaction():
            self.database.run(f"DELETE FROM metadata {_WHERE_KEY}", *key)

    def _check(self, key: Key, expected_etag: str | None) -> None:
        require(key.name, "user_metadata_key is required")
        if expected_etag is None:
            return
        if expected_etag != self.database.value(f"SELECT etag FROM metadata {_WHERE_KEY}", *key):
            raise Refusal(Code.FAILED_PRECONDITION, "expected_etag does not match")


def _stored(value: bytes, etag: str) -> UserMetadataValue:
    return UserMetadataValue(value=Value.FromString(value), etag=etag)
