"""Conversions in child processes, so that all cores work and a decoder's crash or hang costs one file."""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path

from thumbnails.cli.convert.plan import Order, Problem
from thumbnails.domain.conversion import ConversionOptions
from thumbnails.domain.failures import Failure


class _Child:
    def __init__(self, options: ConversionOptions, time_limit_seconds: float) -> None:
        spawning = multiprocessing.get_context("spawn")
        self.pipe, childs_end = spawning.Pipe()
        self._process = spawning.Process(
            target=_serve, args=(childs_end, options, time_limit_seconds), daemon=True
        )
        self._process.start()
        childs_end.close()
        self.has_died = False

    def begin(self, order: Order) -> None:
        self._source = order.source
        # If it has died, `result` says so.
        with suppress(OSError):
            self.pipe.send(order)

    def result(self) -> Problem | None:
        with suppress(EOFError, OSError):
            reason = self.pipe.recv()
            return Problem(self._source, reason) if reason else None
        self.has_died = True
        self._process.join()
        if self._process.exitcode == -signal.SIGALRM:
            return Problem(self._source, "the conversion took too long (CONVERSION_TIME_LIMIT)")
        return Problem(self._source, f"the decoder crashed (exit status {self._process.exitcode})")


def convert_all(
    orders: Sequence[Order], options: ConversionOptions, time_limit_seconds: float, jobs: int
) -> Iterable[Problem | None]:
    """One result for each order, as they finish."""
    waiting = deque(orders)
    idle: list[_Child] = []
    busy: dict[object, _Child] = {}
    while waiting or busy:
        while waiting and len(busy) < jobs:
            child = idle.pop() if idle else _Child(options, time_limit_seconds)
            child.begin(waiting.popleft())
            busy[child.pipe] = child
        for pipe in wait([child.pipe for child in busy.values()]):
            child = busy.pop(pipe)
            yield child.result()
            if not child.has_died:
                idle.append(child)


def _serve(pipe: Connection, options: ConversionOptions, time_limit_seconds: float) -> None:
    # Ctrl-C is for the parent, which then ends us.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, OSError):
        while True:
            order = pipe.recv()
            signal.setitimer(signal.ITIMER_REAL, time_limit_seconds)
            try:
                reason = _convert(order, options)
            except Exception as error:
                reason = str(error) if isinstance(error, Failure | OSError) else repr(error)
            signal.setitimer(signal.ITIMER_REAL, 0)
            pipe.send(reason)


def _convert(order: Order, options: ConversionOptions) -> str:
    """Why thumbnails are missing; blank if none is."""
    from thumbnails.imaging import read_source, render

    results = render(read_source(order.source, options.bounds), list(order.outputs), options)
    for path, result in zip(order.outputs.values(), results, strict=True):
        if isinstance(result, bytes):
            _write_whole(path, result)
    return "; ".join(dict.fromkeys(result.reason for result in results if isinstance(result, Failure)))


def _write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{os.getpid()}.part")
    try:
        unfinished.write_bytes(content)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
