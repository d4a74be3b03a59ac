"""Real child processes with captured logs. None outlives the test run, even if that is killed."""

import os
import signal
import sys
import tempfile
from pathlib import Path

import psutil

from tests.support.waiting import wait_until
from thumbnails.local.child import Child, record_in
from thumbnails.local.ports import reserve as free_port

__all__ = ["THUMBNAILS", "Process", "clean_environment", "free_port", "is_alive"]

THUMBNAILS = [sys.executable, "-m", "thumbnails"]
_INHERITED = ("PATH", "HOME", "TMPDIR", "LANG", "LC_ALL", "PYTHONPATH")


def clean_environment(**variables):
    """Nothing of the developer's own settings, so that no test can reach a real deployment."""
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    return inherited | {name: str(value) for name, value in variables.items() if value is not None}


def is_alive(process):
    """For a psutil.Process. A zombie that nobody has collected yet counts as dead."""
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Process:
    """Starts at once. Leaving the `with` block kills its whole process group."""

    def __init__(self, command, environment=None, cwd=None):
        self._folder = tempfile.TemporaryDirectory(prefix="thumbnails-test-")
        self._records = []
        self._lines = []
        log_path = Path(self._folder.name, "log")
        command = [str(word) for word in command]
        self._child = Child(command, clean_environment(**environment or {}), log_path, cwd)
        self.pid = self._child.process.pid

    def __enter__(self):
        return self

    def __exit__(self, error_type, *_):
        self.close()
        if error_type:
            print(self.output[-6000:])

    @property
    def returncode(self):
        return self._child.process.poll()

    @property
    def output(self):
        """Stdout and stderr so far."""
        self._read()
        return b"".join(self._lines).decode(errors="replace")

    def logs(self, message="", **fields):
        """The records so far whose message holds this text and whose fields have these values."""
        self._read()
        return [
            record
            for record in self._records
            if message in str(record.get("message")) and fields.items() <= record.items()
        ]

    def wait_for_log(self, message="", count=1, timeout=60, **fields):
        """Returns the `count`th matching record. Fails at once if the process ends without it."""

        def found():
            has_ended = self.returncode is not None
            records = self.logs(message, **fields)
            assert len(records) >= count or not has_ended, f"Ended before {message!r}:\n{self.output[-6000:]}"
            return records[count - 1 :]

        return wait_until(found, f"the log line {message!r} {fields}", timeout)[0]

    def descendants(self):
        return psutil.Process(self.pid).children(recursive=True)

    def send_signal(self, number):
        """To the process alone, not to its children."""
        self._child.process.send_signal(number)

    def signal_group(self, number):
        """As a terminal sends Ctrl-C."""
        os.killpg(self._child.group_id, number)

    def wait(self, timeout=60):
        return self._child.process.wait(timeout)

    def stop(self, timeout=60):
        """SIGTERM. Returns the exit status."""
        self.send_signal(signal.SIGTERM)
        return self.wait(timeout)

    def kill(self):
        """SIGKILL, to the process alone."""
        self.send_signal(signal.SIGKILL)
        return self.wait()

    def close(self):
        if Path(self._folder.name).exists():
            self._child.end()
            self._read()
            self._folder.cleanup()

    def _read(self):
        for line in self._child.new_lines():
            self._lines.append(line)
            self._records.append(record_in(line))
