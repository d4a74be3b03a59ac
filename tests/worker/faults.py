"""A renderer that does what the source's bytes say, loaded by the children of `faulty_app`."""

import ctypes
import os
import resource
import signal
import time
from pathlib import Path

from thumbnails.domain.failures import Failure, FailureClass

GATES = Path(os.environ["TEST_GATES"])
CRASHING_WIDTH = 13

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
if (GATES / "start slowly").exists():
    (GATES / "start slowly").unlink()
    time.sleep(6)


def render(source, specifications, options):
    name, *steps = source.decode().split(";")
    with (GATES / f"{name}.attempts").open("a") as attempts:
        print(time.time(), os.getpid(), len(specifications), file=attempts)
    is_first_attempt = len((GATES / f"{name}.attempts").read_text().splitlines()) == 1
    for step in steps:
        match step.split():
            case ["once"] if not is_first_attempt:
                break
            case ["fail", failure_class]:
                return [Failure(FailureClass(failure_class), "as the test asked")] * len(specifications)
            case words:
                take_step(words)
    if any(specification.width == CRASHING_WIDTH for specification in specifications):
        raise OverflowError("this size always crashes")
    return [f"{name} at {specification.width}".encode() for specification in specifications]


def take_step(words):
    match words:
        case ["wait", gate]:
            while not (GATES / gate).exists():
                time.sleep(0.01)
        case ["segfault"]:
            ctypes.string_at(0)
        case ["hang"]:
            # Native code that holds the GIL, and that no polite signal interrupts.
            signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
            ctypes.PyDLL(None).sleep(3600)
        case ["memory"]:
            raise MemoryError
        case ["raise"]:
            raise ZeroDivisionError("a defect")
