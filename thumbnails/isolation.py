"""A function in a child process, so that a decoder's crash or hang costs one call."""

import multiprocessing
import pkgutil
import signal
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from thumbnails import allocator


class CutShort(Exception):
    """The call did not return. `str()` says why."""


class Isolated:
    """One call at a time. The function is given as `module:name`, so that only the child imports it."""

    def __init__(self, function: str, time_limit_seconds: float) -> None:
        self._function, self._time_limit_seconds = function, time_limit_seconds
        self._start()

    def fileno(self) -> int:
        """Readable once `result` would not wait."""
        return self._pipe.fileno()

    def begin(self, *arguments: Any) -> None:
        if not self._child.is_alive():
            self.close()
            self._start()
        # If it dies meanwhile, `result` says so.
        with suppress(OSError):
            self._pipe.send(arguments)

    def result(self) -> Any:
        try:
            answer = self._pipe.recv()
        except (EOFError, OSError):
            self._child.join()
            if self._child.exitcode == -signal.SIGALRM:
                limit = f"{self._time_limit_seconds:g} s (CONVERSION_TIME_LIMIT)"
                raise CutShort(f"the conversion took over {limit}") from None
            raise CutShort(f"the converting process died with exit status {self._child.exitcode}") from None
        if isinstance(answer, CutShort):
            raise answer
        return answer

    def close(self) -> None:
        self._child.kill()
        self._child.join()
        self._pipe.close()

    def _start(self) -> None:
        allocator.tune_for_children()
        spawning = multiprocessing.get_context("spawn")
        self._pipe, childs_end = spawning.Pipe()
        arguments = (childs_end, self._function, self._time_limit_seconds)
        self._child = spawning.Process(target=_serve, args=arguments, daemon=True)
        self._child.start()
        childs_end.close()


def _serve(pipe: Connection, function_name: str, time_limit_seconds: float) -> None:
    # A signal to the whole group is for the parent, which decides when we end.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    function = pkgutil.resolve_name(function_name)
    with suppress(EOFError, OSError):
        while True:
            pipe.send(_limited(function, pipe.recv(), time_limit_seconds))


def _limited(function: Any, arguments: tuple[Any, ...], seconds: float) -> Any:
    # The kernel ends us, so the limit holds in native code, and after the parent has died.
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        return function(*arguments)
    except Exception as error:
        return CutShort(repr(error))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
