"""How gunicorn runs the API process: a master that only supervises, and one threaded worker.

The master forks, so it must never touch gRPC; nothing here imports it.
"""

import logging
import os
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.errors import HaltServer
from gunicorn.glogging import Logger

from thumbnails.settings.api import ApiSettings
from thumbnails.telemetry.logs import start_logs

_THREADS = 32
_PROBE_THREADS = 4
# In memory, and writable even where the root filesystem is not.
_HEARTBEAT_FOLDER = "/dev/shm"


def request_threads(settings: ApiSettings) -> int:
    """For each listener. Conversions must leave threads over for reads."""
    converting = settings.max_concurrent_conversions + settings.max_waiting_conversions
    return _THREADS + (converting if settings.synchronous_mode else 0)


def configure(settings: ApiSettings) -> dict[str, Any]:
    """Starts the master's logs, and returns gunicorn's settings."""
    start_logs(settings.log_threshold)
    return {
        "bind": str(settings.rest_listener),
        "workers": 1,
        "worker_class": "thumbnails.api.worker.ApiWorker",
        "threads": request_threads(settings) + _PROBE_THREADS,
        "logger_class": _JsonLogger,
        "child_exit": _halt_unless_stopping,
        # The worker may spend a minute waiting for its first token.
        "timeout": 120,
        "graceful_timeout": settings.task_cleanup_timeout_secs + 10,
        # Longer than a proxy keeps its connections, or it could send a request into one that we are closing.
        "keepalive": 75,
        "limit_request_line": 8190,
        # A token with many group claims is larger than the default of 8 KiB.
        "limit_request_field_size": 32 * 1024,
        "worker_tmp_dir": _HEARTBEAT_FOLDER if os.access(_HEARTBEAT_FOLDER, os.W_OK) else None,
        "control_socket_disable": True,
    }


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, settings: ApiSettings) -> None:
        self._settings = settings
        super().__init__()

    def load_config(self) -> None:
        for name, value in configure(self._settings).items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        from thumbnails.api.process import ApiProcess

        return ApiProcess(self._settings)


class _JsonLogger(Logger):  # type: ignore[misc]
    def setup(self, cfg: Any) -> None:
        super().setup(cfg)
        self.error_log.handlers.clear()
        self.error_log.setLevel(logging.NOTSET)
        self.error_log.propagate = True


def _halt_unless_stopping(arbiter: Any, _worker: Any) -> None:
    """The worker held the gRPC listener. A restart is for whatever runs us to make, and to count."""
    if arbiter.LISTENERS:
        raise HaltServer("The API's worker process ended.", 1)
