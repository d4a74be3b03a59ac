"""A child process that cannot outlive its parent, and whose log can be followed."""

import json
import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

# Leads the child's process group and waits for its input to close, as it does even if we get SIGKILL.
_GUARD = ("/bin/sh", "-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0")


class Child:
    def __init__(
        self, command: Sequence[str], environment: Mapping[str, str], log_path: Path, cwd: Path | None = None
    ) -> None:
        self.log_path = log_path
        self._read_up_to = 0
        self._guard = subprocess.Popen(
            _GUARD,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        self.group_id = self._guard.pid
        log_path.write_bytes(b"")
        with log_path.open("ab") as log_file:
            self.process = subprocess.Popen(
                command,
                env=environment,
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                stdout=log_file,
                stderr=subprocess.STDOUT,
                process_group=self.group_id,
            )

    def new_lines(self) -> Iterator[bytes]:
        """The whole lines logged since the last call."""
        with suppress(FileNotFoundError), self.log_path.open("rb") as log_file:
            log_file.seek(self._read_up_to)
            for line in log_file:
                if not line.endswith(b"\n"):
                    return
                self._read_up_to += len(line)
                yield line

    def end(self, grace_seconds: float = 0) -> None:
        """Give the process this long to stop by itself, then kill it and all that it started."""
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(grace_seconds)
        self._guard.communicate()
        self.process.kill()
        self.process.wait()


def record_in(line: bytes) -> dict[str, Any]:
    """A JSON log line's fields. Any other line becomes the `message` of a record with no `level`."""
    text = os.fsdecode(line).rstrip()
    with suppress(ValueError):
        if isinstance(record := json.loads(text), dict):
            return record
    return {"message": text}
