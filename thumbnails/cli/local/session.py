"""One run of `thumbnails local`, from the checks to the exit status."""

import signal
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from thumbnails.cli.local import variables
from thumbnails.cli.local.display import Display
from thumbnails.cli.local.folders import claim_folders
from thumbnails.cli.local.stack import Stack
from thumbnails.domain.failures import FailureClass
from thumbnails.local.database import Database
from thumbnails.local.outcomes import Outcomes
from thumbnails.local.plan import Plan
from thumbnails.local.progress import LEFT_OUT, PROGRESS, Progress
from thumbnails.local.state import StartError, write_private

_TICK_SECONDS = 0.05
_START_TIMEOUT_SECONDS = 120
# These come from the file's bytes and the settings. All others, such as a denied read, may be gone next time.
_FINAL_CLASSES = (FailureClass.UNSUPPORTED_FORMAT, FailureClass.DECODE, FailureClass.ENCODE)


@dataclass(frozen=True, slots=True)
class Request:
    folder: Path | None
    state: Path | None
    port: int
    once: bool
    has_worker: bool
    beside: bool


class _Interrupted(Exception):
    pass


def run(request: Request) -> int:
    """Returns the exit status."""
    return _Session(request).run()


class _Session:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._settings = variables.settle_environment(request.beside)
        folder, self._state = claim_folders(request.folder, request.state, request.beside)
        self._state.env_file.unlink(missing_ok=True)
        database = Database(self._state.database)
        last_plan = Plan.last_in(database)
        plan = variables.plan_for(self._settings, last_plan.templates if last_plan else ())
        self._outcomes = Outcomes(database)
        self._stack = Stack(folder, self._state, plan, request.port)
        self._display = Display(folder, self._state, self._outcomes)
        self._progress = Progress()
        self._signal = 0

    def run(self) -> int:
        self._catch_signals()
        with ExitStack() as cleanup:
            cleanup.callback(lambda: self._stack.stop(self._progress.is_idle))
            cleanup.callback(self._state.env_file.unlink, missing_ok=True)
            cleanup.callback(self._display.hide_progress)
            try:
                self._start()
                self._finish_folder()
                if not self._request.once:
                    self._watch()
            except _Interrupted:
                return 128 + self._signal if self._request.once else 0
        return 1 if self._progress.failed else 0

    def _catch_signals(self) -> None:
        def note(number: int, _frame: object) -> None:
            self._signal = number

        signal.signal(signal.SIGINT, note)
        signal.signal(signal.SIGTERM, note)
        # It is ignored under nohup.
        if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
            signal.signal(signal.SIGHUP, note)

    def _start(self) -> None:
        self._stack.start(self._request.has_worker)
        self._display.show_start()
        deadline = time.monotonic() + _START_TIMEOUT_SECONDS
        while not self._stack.is_ready():
            if time.monotonic() > deadline:
                raise StartError(f"The service did not become ready. Its logs are in {self._state.logs}.")
            self._tick()
        write_private(self._state.env_file, variables.as_shell_text(self._stack.wiring))
        if not self._request.once:
            self._display.show_ready(self._stack.url, self._settings.enable_console)
        if not self._request.has_worker:
            self._display.show_worker_command()

    def _finish_folder(self) -> None:
        while not self._progress.is_idle:
            self._tick()
        self._display.show_summary(self._progress)
        self._display.show_location(variables.example_destination(self._settings))

    def _watch(self) -> None:
        self._display.show_query_command(self._stack.url)
        if self._request.has_worker:
            self._display.show_worker_command()
        self._display.show_watching()
        while True:
            if self._tick() and self._progress.is_idle:
                self._display.show_summary(self._progress)

    def _tick(self) -> bool:
        """Wait a moment and read the logs. Returns whether there was word of progress."""
        time.sleep(_TICK_SECONDS)
        if self._signal:
            raise _Interrupted
        self._stack.check()
        has_news = False
        for record in self._stack.new_records("platform"):
            if record.get("message") == PROGRESS:
                self._progress, has_news = Progress(**record["progress"]), True
                self._display.show_progress(self._progress)
            elif record.get("message") == LEFT_OUT:
                self._display.show_left_out(record["folder"], record["reason"])
        # Read second: the worker logs a failure before it acknowledges, so an idle platform's reasons are all here.
        for record in self._stack.new_records("worker", containing=b'"failure_class"'):
            if {"source", "reason"} <= record.keys() and record[
                "failure_class"
            ] != FailureClass.SOURCE_MISSING:
                is_final = record["level"] == "error" and record["failure_class"] in _FINAL_CLASSES
                self._outcomes.explain(record["source"], record["reason"], is_final)
        return has_news
