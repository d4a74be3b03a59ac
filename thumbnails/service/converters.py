"""Child processes that convert for synchronous mode, so that a decoder's crash or hang costs one source."""

import multiprocessing
import pkgutil
import queue
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection

from thumbnails.domain.conversion import ConversionOptions
from thumbnails.domain.failures import Failure, FailureClass
from thumbnails.domain.specification import ImageSpecification
from thumbnails.service.errors import Reason, Refusal
from thumbnails.telemetry.logs import log

# By name, since only a child may import it.
RENDERER = "thumbnails.imaging:render"
_MAX_WAIT_SECONDS = 30


class Converter:
    """One child, for one thread at a time."""

    def __init__(
        self, options: ConversionOptions, time_limit_seconds: float, renderer: str = RENDERER
    ) -> None:
        self._arguments = (options, time_limit_seconds, renderer)
        self._start()

    def render(self, source: bytes, specifications: Sequence[ImageSpecification]) -> list[bytes | Failure]:
        if not self._child.is_alive():
            self.close()
            self._start()
        try:
            self._pipe.send(specifications)
            self._pipe.send_bytes(source)
            results: list[bytes | Failure] = self._pipe.recv()
            return results
        except (EOFError, OSError):
            self._child.join()
        if self._child.exitcode == -signal.SIGALRM:
            reason = f"the conversion took over {self._arguments[1]:g} s (CONVERSION_TIME_LIMIT)"
        else:
            reason = f"the converting process died with exit status {self._child.exitcode}"
        log.error("A conversion was cut short", reason=reason)
        return [Failure(FailureClass.DECODE, reason, retryable=True)] * len(specifications)

    def close(self) -> None:
        self._child.kill()
        self._child.join()
        self._pipe.close()

    def _start(self) -> None:
        spawning = multiprocessing.get_context("spawn")
        self._pipe, childs_end = spawning.Pipe()
        self._child = spawning.Process(target=_serve, args=(childs_end, *self._arguments), daemon=True)
        self._child.start()
        childs_end.close()


class Converters:
    def __init__(self, converters: Sequence[Converter], max_waiting: int) -> None:
        self._all = converters
        self._idle: queue.LifoQueue[Converter] = queue.LifoQueue()
        self._admissions = threading.Semaphore(len(converters) + max_waiting)
        for converter in converters:
            self._idle.put(converter)

    @contextmanager
    def reserve(self) -> Iterator[Converter]:
        if not self._admissions.acquire(blocking=False):
            raise _full()
        try:
            try:
                converter = self._idle.get(timeout=_MAX_WAIT_SECONDS)
            except queue.Empty:
                raise _full() from None
            try:
                yield converter
            finally:
                self._idle.put(converter)
        finally:
            self._admissions.release()

    def close(self) -> None:
        for converter in self._all:
            converter.close()


def _full() -> Refusal:
    log.warning("[BACKPRESSURE] Refusing a request: every conversion slot is taken")
    return Refusal(
        Reason.TRY_AGAIN,
        "every conversion slot is taken (MAX_CONCURRENT_CONVERSIONS, MAX_WAITING_CONVERSIONS)",
    )


def _serve(pipe: Connection, options: ConversionOptions, time_limit_seconds: float, renderer: str) -> None:
    # A signal to the whole group is for the parent, which lets running requests finish.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    render = pkgutil.resolve_name(renderer)
    with suppress(EOFError, BrokenPipeError):
        while True:
            specifications = pipe.recv()
            # The kernel ends us, so the limit holds in native code, and after the parent has died.
            signal.setitimer(signal.ITIMER_REAL, time_limit_seconds)
            try:
                pipe.send(render(pipe.recv_bytes(), specifications, options))
            except Exception as error:
                pipe.send([Failure(FailureClass.DECODE, repr(error), retryable=True)] * len(specifications))
            signal.setitimer(signal.ITIMER_REAL, 0)
