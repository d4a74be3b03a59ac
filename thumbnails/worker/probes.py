"""The worker's one listener: /healthz, /readyz and /metrics."""

import socket
import socketserver
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any

from thumbnails.telemetry.logs import log
from thumbnails.telemetry.metrics import PROMETHEUS_CONTENT_TYPE, prometheus_text
from thumbnails.transport.consumer import Consumer


def serve_probes(host: str, port: int, consumer: Consumer) -> None:
    """Serves on threads of its own for as long as the process lives. Raises OSError if it cannot listen."""

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            match self.path.partition("?")[0]:
                case "/healthz":
                    self._tell(not consumer.is_stopping, b"ok", b"draining")
                case "/readyz":
                    self._tell(consumer.is_ready, b"ready", b"not ready")
                case "/metrics":
                    self._send(HTTPStatus.OK, prometheus_text(), PROMETHEUS_CONTENT_TYPE)
                case _:
                    self._send(HTTPStatus.NOT_FOUND, b"not found")

        def log_message(self, *_: Any) -> None:
            """A line for every probe would bury the rest."""

        def _tell(self, is_so: bool, yes: bytes, no: bytes) -> None:
            self._send(HTTPStatus.OK if is_so else HTTPStatus.SERVICE_UNAVAILABLE, yes if is_so else no)

        def _send(self, status: HTTPStatus, body: bytes, content_type: str = "text/plain") -> None:
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    # Not http.server's own, which waits on a reverse lookup before it listens.
    class Server(socketserver.ThreadingTCPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        allow_reuse_address = daemon_threads = True

        def handle_error(self, *_: Any) -> None:
            log.debug("A probe request failed", exc_info=True)

    server = Server((host, port), Handler)
    # Nothing ever shuts it down, so it has no reason to wake and look.
    threading.Thread(target=server.serve_forever, args=(3600,), name="probes", daemon=True).start()
    log.info("[HTTP] Server listening on", host=host, port=server.server_address[1])
