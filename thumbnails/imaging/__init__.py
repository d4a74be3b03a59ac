"""Bytes in, bytes out. `thumbnail` is for scripts; the service calls `render`."""

from thumbnails.imaging import threads  # noqa: F401  (must run before any native library loads)
from thumbnails.imaging.pipeline import render
from thumbnails.imaging.shortcut import read_source, thumbnail

__all__ = ["read_source", "render", "thumbnail"]
