"""The gunicorn worker, which ties gRPC and the storage-event consumer to the life of the REST listener."""

import json
import sys
import threading
from contextlib import suppress
from socket import socket
from typing import Any

from gunicorn.arbiter import Arbiter
from gunicorn.http import errors
from gunicorn.workers.gthread import ThreadWorker

from thumbnails.telemetry.logs import log

_BODY_SILENCE_SECONDS = 120
_DRAINED_BYTES = 64 * 1024
_LIMITS = {
    errors.LimitRequestLine: "the path and query must not exceed 8190 bytes",
    errors.LimitRequestHeaders: "the headers are too many or too large",
}


class ApiWorker(ThreadWorker):  # type: ignore[misc]
    """`self.wsgi` is an ApiProcess. The master imports this module, so that class is imported only in `run`."""

    def run(self) -> None:
        from thumbnails.api.process import StartupError

        try:
            if self.alive:
                self.wsgi.start(on_grpc_end=self._stop_listening)
            for listener in self.sockets if self.alive else ():
                host, port = listener.getsockname()[:2]
                log.info("[HTTP] Server listening on", host=host, port=port)
            super().run()
        except StartupError as error:
            log.error("The API cannot start", reason=str(error))
            sys.exit(Arbiter.WORKER_BOOT_ERROR)
        finally:
            self.wsgi.finish()

    def handle_exit(self, sig: int, frame: Any) -> None:
        super().handle_exit(sig, frame)
        if process := getattr(self, "wsgi", None):
            # A signal handler must take no lock that the interrupted code may hold.
            threading.Thread(target=process.stop, daemon=True).start()

    def handle_quit(self, sig: int, frame: Any) -> None:
        """Ctrl-C drains too."""
        self.handle_exit(sig, frame)

    def handle_request(self, req: Any, conn: Any) -> Any:
        conn.sock.settimeout(_BODY_SILENCE_SECONDS)
        # gunicorn drops a connection on which a refusal left much of a body unread, so the client must be told.
        if getattr(req.body.reader, "length", _DRAINED_BYTES) >= _DRAINED_BYTES:
            req.force_close()
        return super().handle_request(req, conn)

    def handle_error(self, req: Any, client: socket, addr: Any, exc: BaseException) -> None:
        """gunicorn would answer in HTML, and log the offending line, which may hold a token."""
        if not isinstance(exc, errors.ParseException):
            super().handle_error(req, client, addr, exc)
            return
        from thumbnails.api.rest.exchange import error_body

        problem = _LIMITS.get(type(exc), f"the request is not valid HTTP ({type(exc).__name__})")
        body = json.dumps(error_body(problem))
        head = "HTTP/1.1 400 Bad Request\r\nConnection: close\r\nContent-Type: application/json"

        with suppress(OSError):
            client.sendall(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())

    def _stop_listening(self) -> None:
        self.alive = False
