"""Keeps threads free for the probes while Storage hangs, or Kubernetes would restart a sound process."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from thumbnails.service.errors import Reason, Refusal

_STALL_SECONDS = 2


class Admission:
    """A burst only waits its turn. Requests are refused once every place is taken and none has changed hands."""

    def __init__(self, places: int) -> None:
        self._places = threading.Semaphore(places)
        self._last_admitted_at = time.monotonic()

    @contextmanager
    def place(self) -> Iterator[None]:
        while not self._places.acquire(timeout=max(self._patience(), 0)):
            if self._patience() <= 0:
                raise Refusal(Reason.TRY_AGAIN, "too many requests are waiting for Storage")
        self._last_admitted_at = time.monotonic()
        try:
            yield
        finally:
            self._places.release()

    def _patience(self) -> float:
        return self._last_admitted_at + _STALL_SECONDS - time.monotonic()
