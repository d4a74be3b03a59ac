"""What the user sees. File names are only ever text: no markup and no terminal escape in one has any effect."""

import shlex
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from urllib.parse import quote

from rich import progress as bars
from rich.console import Console
from rich.text import Text

from thumbnails.cli.text import printable
from thumbnails.domain.eligibility import extension_of
from thumbnails.local.outcomes import Outcomes, Status
from thumbnails.local.ports import HOST
from thumbnails.local.progress import Progress
from thumbnails.local.state import StateFolder
from thumbnails.local.storage import addresses

_EXTENSIONS_NAMED = 6
_NO_REASON = "no thumbnail was stored; the logs of the worker and the API say why"


class Display:
    def __init__(self, folder: Path, state: StateFolder, outcomes: Outcomes) -> None:
        self._folder, self._state, self._outcomes = folder, state, outcomes
        self._console = Console(soft_wrap=True)
        self._bar = bars.Progress(
            bars.SpinnerColumn(),
            bars.TextColumn("{task.description}"),
            bars.BarColumn(),
            bars.MofNCompleteColumn(),
            bars.TimeRemainingColumn(),
            console=self._console,
            transient=True,
            refresh_per_second=5,
            disable=not self._console.is_terminal,
        )
        self._task = self._bar.add_task("Starting", total=None)
        self._reported_failures: set[tuple[str, str]] = set()
        self._reported_tally = ""

    def say(self, label: str, text: str, style: str = "bold") -> None:
        self._console.print(Text.assemble((f"{label:<12}", style), printable(text)))

    def show_start(self) -> None:
        self.say("Folder", str(self._folder))
        self._bar.start()

    def show_ready(self, url: str, has_console: bool) -> None:
        self.say("REST API", url)
        if has_console:
            self.say("Console", f"{url}/console#token={self._state.token}")

    def show_progress(self, progress: Progress) -> None:
        done = progress.made + progress.failed
        self._bar.update(
            self._task, description="Making thumbnails", completed=done, total=done + progress.pending
        )
        if progress.pending:
            self._bar.start()

    def hide_progress(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def show_left_out(self, folder_address: str, reason: str) -> None:
        self.say("Left out", f"in {self._folder / _name(folder_address)}: {reason}", "yellow")

    def show_summary(self, progress: Progress) -> None:
        """From the second time on, only what has changed."""
        self.hide_progress()
        failures = {(address, reason) for address, reason in self._outcomes.having(Status.FAILED)}
        for address, reason in sorted(failures - self._reported_failures):
            self.say("Failed", f"{_name(address)}: {reason or _NO_REASON}", "red")
        self._reported_failures = failures
        skipped = _by_extension(address for address, _ in self._outcomes.having(Status.SKIPPED))
        tally = f"{progress.made} made, {progress.skipped} skipped{skipped}, {progress.failed} failed"
        if progress.dead_letters:
            tally += (
                f"; {progress.dead_letters} dead-lettered messages, whose files the next start tries again"
            )
        if tally != self._reported_tally:
            self.say("Files", tally, "bold red" if progress.failed else "bold green")
        self._reported_tally = tally

    def show_location(self, destination: str) -> None:
        """`destination` is where a file at the top of the folder gets a thumbnail."""
        place = addresses.parse(destination).place
        if place.root == addresses.THUMBNAILS:
            self.say("Thumbnails", str(self._state.thumbnails))
        else:
            self.say("Thumbnails", f"with the sources, as in {self._folder / place.parent.path}")

    def show_query_command(self, url: str) -> None:
        for address, _ in islice(self._outcomes.having(Status.MADE), 1):
            query = (
                f"{url}/v1alpha/thumbnails?association_target_resource_address={quote(address, safe='/:')}"
            )
            header = f"Authorization: Bearer {self._state.token}"
            command = shlex.join(["curl", "--noproxy", HOST, "-H", header, query])
            self._show_command(f"Ask the API for the thumbnails of {_name(address)}:", command)

    def show_worker_command(self) -> None:
        command = f"(set -a; . {shlex.quote(str(self._state.env_file))}; {shlex.join(_program())} worker)"
        self._show_command("Add a worker, in another terminal:", command)

    def show_watching(self) -> None:
        self._console.print("\nWatching the folder for changes. Ctrl-C stops.", highlight=False)

    def _show_command(self, purpose: str, command: str) -> None:
        self._console.print(Text.assemble("\n", printable(purpose), "\n  ", (printable(command), "cyan")))


def _program() -> Sequence[str]:
    """How this program was started. It need not be on the PATH."""
    script = Path(sys.argv[0])
    return [sys.executable, "-m", "thumbnails"] if script.suffix == ".py" else [str(script.absolute())]


def _name(address: str) -> str:
    return addresses.parse(address).place.path


def _by_extension(skipped: Iterable[str]) -> str:
    counts = Counter(extension_of(address) for address in skipped)
    named = [
        f"{count} {f'.{extension}' if extension else 'with no extension'}"
        for extension, count in counts.most_common(_EXTENSIONS_NAMED)
    ]
    more = ["others"] if len(counts) > _EXTENSIONS_NAMED else []
    return f" ({', '.join(named + more)})" if counts else ""
