"""One file's conversion, from disk to disk."""

import os
from pathlib import Path

from thumbnails.cli.convert.plan import Order
from thumbnails.domain.conversion import ConversionOptions
from thumbnails.domain.failures import Failure
from thumbnails.imaging import read_source, render


def convert(order: Order, options: ConversionOptions) -> str:
    """Why thumbnails are missing; blank if none is."""
    try:
        results = render(read_source(order.source, options.bounds), list(order.outputs), options)
    except (Failure, OSError) as error:
        return str(error)
    reasons = []
    for path, result in zip(order.outputs.values(), results, strict=True):
        reasons.append(result.reason if isinstance(result, Failure) else _write_whole(path, result))
    return "; ".join(filter(None, dict.fromkeys(reasons)))


def _write_whole(path: Path, content: bytes) -> str:
    unfinished = path.with_name(f".{os.getpid()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            unfinished.write_bytes(content)
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)
    except OSError as error:
        return f"cannot write {path}: {error.strerror}"
    return ""
