"""Child processes that convert for synchronous mode, so that a decoder's crash or hang costs one source."""

import queue
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from thumbnails.domain.conversion import ConversionOptions
from thumbnails.domain.failures import Failure, FailureClass
from thumbnails.domain.specification import ImageSpecification
from thumbnails.isolation import CutShort, Isolated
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
        self._options = options
        self._child = Isolated(renderer, time_limit_seconds)

    def render(self, source: bytes, specifications: Sequence[ImageSpecification]) -> list[bytes | Failure]:
        self._child.begin(source, specifications, self._options)
        try:
            results: list[bytes | Failure] = self._child.result()
        except CutShort as error:
            log.error("A conversion was cut short", reason=str(error))
            return [Failure(FailureClass.DECODE, str(error), retryable=True)] * len(specifications)
        return results

    def close(self) -> None:
        self._child.close()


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
