"""The three processes: starting them side by side, knowing that they are ready, noticing a death, stopping."""

import http.client
import os
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from thumbnails.local import ports
from thumbnails.local.child import Child, record_in
from thumbnails.local.environment import connection_variables
from thumbnails.local.options import Options
from thumbnails.local.plan import Plan
from thumbnails.local.ports import HOST
from thumbnails.local.progress import READY
from thumbnails.local.state import StartError, StateFolder

# Nothing is lost if a process is killed: what it had in hand is delivered again at the next start.
_GRACE_SECONDS = 3


class Stack:
    def __init__(self, folder: Path, state: StateFolder, plan: Plan, port: int) -> None:
        try:
            self._rest_port = ports.reserve(port)
        except OSError as error:
            reason = os.strerror(error.errno or 0).lower()
            raise StartError(f"Cannot listen on port {port}: {reason}. Choose another with --port.") from None
        self._grpc_endpoint, self._health_port = f"{HOST}:{ports.reserve()}", ports.reserve()
        self._options = Options(
            folder=str(folder),
            state=str(state.path),
            storage_port=ports.reserve(),
            publisher_port=ports.reserve(),
            consumer_port=ports.reserve(),
            plan=plan,
        )
        self._logs = state.logs
        self._children: dict[str, Child] = {}
        self._is_platform_ready = False
        self.url = f"http://{HOST}:{self._rest_port}"
        # All that another process needs in order to join in. Its own ports are free ones.
        self.wiring = {
            **connection_variables(self._options),
            "THUMBNAIL_PREVIOUS_PATH_TEMPLATES": ",".join(plan.templates[1:]),
            "THUMBNAIL_SERVICE_URL": self.url,
            "THUMBNAIL_SERVICE_GRPC_ENDPOINT": self._grpc_endpoint,
            "PORT": "0",
            "GRPC_PORT": f"{HOST}:0",
            "HEALTH_PORT": "0",
        }

    def start(self, has_worker: bool) -> None:
        # With -P, a folder named `thumbnails` in the working directory is not taken for this package.
        ours = [sys.executable, "-P", "-m", "thumbnails"]
        self._start("platform", self._options.command())
        self._start("api", [*ours, "api"], PORT=str(self._rest_port), GRPC_PORT=self._grpc_endpoint)
        if has_worker:
            self._start("worker", [*ours, "worker"], HEALTH_PORT=str(self._health_port))

    def is_ready(self) -> bool:
        """The platform's part is known from `new_records`."""
        has_worker = "worker" in self._children
        return (
            self._is_platform_ready
            and _answers(self._rest_port, "/health")
            and (not has_worker or _answers(self._health_port, "/readyz"))
        )

    def new_records(self, name: str, containing: bytes = b"") -> Iterator[dict[str, Any]]:
        for line in self._children[name].new_lines() if name in self._children else ():
            if containing in line:
                record = record_in(line)
                self._is_platform_ready |= record.get("message") == READY
                yield record

    def check(self) -> None:
        for name, child in self._children.items():
            if (status := child.process.poll()) is not None:
                raise click.ClickException(_obituary(name, status, child.log_path))

    def stop(self, is_idle: bool) -> None:
        """With work in hand the platform goes last, so that the others can store it."""
        children = list(self._children.values())
        for group in [children] if is_idle else [children[1:], children[:1]]:
            for child in group:
                child.process.terminate()
            for child in group:
                child.end(_GRACE_SECONDS)

    def _start(self, name: str, command: list[str], **variables: str) -> None:
        self._logs.mkdir(exist_ok=True)
        self._children[name] = Child(
            command, os.environ | self.wiring | variables, self._logs / f"{name}.log"
        )


def _answers(port: int, path: str) -> bool:
    connection = http.client.HTTPConnection(HOST, port, timeout=1)
    try:
        connection.request("GET", path)
        return connection.getresponse().status == http.HTTPStatus.OK
    except (OSError, http.client.HTTPException):
        return False
    finally:
        connection.close()


def _obituary(name: str, status: int, log_path: Path) -> str:
    if status < 0:
        return f"The {name} process ended ({signal.strsignal(-status)}). Its log is {log_path}."
    with log_path.open("rb") as log_file:
        log_file.seek(max(0, log_path.stat().st_size - 4096))
        tail = log_file.read()
    _, marker, complaint = (b"\n" + tail).rpartition(b"\nError: ")
    if marker:
        return os.fsdecode(complaint).strip()
    last = record_in(tail.rstrip().rpartition(b"\n")[2])
    last_words = ": ".join(str(last[field]) for field in ("message", "reason") if last.get(field))
    return f"The {name} process ended with status {status}. Its log, {log_path}, ends: {last_words}"
