"""Asking whether a dependency is up."""

from collections.abc import Callable

from thumbnails.clients.rpc import CALL_ERRORS, means_outage
from thumbnails.telemetry.logs import log

# Does the dependency answer? It has a short deadline of its own, and may raise what a client raises.
Probe = Callable[[], bool]


def answers(probe: Probe) -> bool:
    try:
        return probe()
    except CALL_ERRORS as error:
        return not means_outage(error)
    except Exception:
        log.exception("The dependency probe failed unexpectedly; going on")
        return True
