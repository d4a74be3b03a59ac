"""Renderers for a converting child. It imports this file, so it is kept light."""

import os
import signal
import threading


def misbehave(source, specifications, _options):
    if source == b"crash":
        os.kill(os.getpid(), signal.SIGKILL)
    if source == b"hang":
        threading.Event().wait()
    if source == b"exhaust":
        raise MemoryError
    return [source] * len(specifications)
