"""`thumbnails backfill`"""

import signal
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import click
from rich import progress as bars
from rich.console import Console

from thumbnails.api.wiring import Service
from thumbnails.cli.flags import load
from thumbnails.cli.operating import MOST_IN_JSON, json_option, plain_errors, print_json
from thumbnails.cli.text import printable
from thumbnails.clients.listing import Listing
from thumbnails.clients.rpc import CALL_ERRORS
from thumbnails.domain import address
from thumbnails.domain.eligibility import Eligibility
from thumbnails.domain.orders import watched_spelling
from thumbnails.operations.backfill import Backfill, Fate, Options, Stalled
from thumbnails.operations.checkpoint import Checkpoint, CheckpointError
from thumbnails.settings.api import ServiceSettings

_LISTING_TIMEOUT_SECONDS = 4 * 3600
_INTERRUPTED = 130
_COUNTS = ("listed", "skipped", "done_earlier", "dispatched", *Fate)
_POSITIVE = click.FloatRange(0, min_open=True)


class _Display:
    """A bar on a terminal, and a line for each file that needs attention."""

    def __init__(self, as_json: bool) -> None:
        self.files: list[dict[str, str]] = []
        self._as_json = as_json
        console = Console(stderr=True)
        self.bar = bars.Progress(
            bars.TextColumn("{task.description}"),
            bars.BarColumn(),
            bars.MofNCompleteColumn(),
            bars.TimeRemainingColumn(),
            console=console,
            transient=True,
            redirect_stdout=Console().is_terminal,
            disable=not console.is_terminal,
        )
        self._task = self.bar.add_task("Listing", total=None)

    def listed(self, files: int) -> None:
        if files % 100 == 0:
            self.bar.update(self._task, completed=files)

    def started(self, files_to_check: int) -> None:
        self.bar.reset(self._task, description="Backfilling", total=files_to_check)

    def ended(self, source_address: str, fate: Fate, reason: str) -> None:
        self.bar.advance(self._task)
        if reason and not self._as_json:
            print(printable(f"{fate.replace('_', ' '):<10}{source_address}: {reason}"), flush=True)
        elif reason and len(self.files) < MOST_IN_JSON:
            self.files.append({"address": source_address, "result": fate, "detail": reason})


@click.command()
@click.argument("prefix")
@click.option("--dry-run", is_flag=True, help="Only list the files that lack a thumbnail.")
@click.option("--force", is_flag=True, help="Also remake thumbnails that are up to date.")
@click.option("--ext", multiple=True, metavar="LIST", help="Only these extensions, such as jpg,png.")
@click.option("--rate", type=_POSITIVE, help="The most files to order in a second.")
@click.option(
    "--checkpoint",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Keep progress in this file, and skip what it says is done. A dry run checks every file.",
)
@click.option(
    "--max-in-flight",
    type=click.IntRange(1, 5000),
    default=200,
    help="The most files ordered and not yet finished. A new upload waits behind no more than these.",
)
@click.option("--timeout", type=_POSITIVE, default=120.0, help="Seconds to wait for one file's thumbnails.")
@json_option
def command(
    prefix: str,
    dry_run: bool,
    force: bool,
    ext: tuple[str, ...],
    rate: float | None,
    checkpoint: Path | None,
    max_in_flight: int,
    timeout: float,
    as_json: bool,
) -> None:
    """Order the missing or stale thumbnails of every image at or under PREFIX, and wait for them.

    It takes the API's environment variables, skips hidden files, and may be stopped at any time.

    Exits with 1 if a file failed or timed out, and with 130 if it was stopped.
    """
    settings = load(ServiceSettings)
    service = Service(settings)
    options = Options(
        prefix=_folder(prefix, settings, dry_run),
        is_dry_run=dry_run,
        is_forced=force,
        files_per_second=rate,
        max_in_flight=max_in_flight,
        timeout_seconds=timeout,
    )
    eligibility = _narrowed(service.eligibility, ext)
    wanted = [specification.to_fields() for specification in service.specifications]
    job = [
        options.prefix,
        force,
        sorted(eligibility.extensions),
        wanted,
        settings.thumbnail_path_template.text,
    ]
    try:
        place = Checkpoint(None if dry_run else checkpoint, repr(job))
    except CheckpointError as error:
        raise click.ClickException(str(error)) from None
    connections, display = service.connections, _Display(as_json)
    backfill = Backfill(
        store=service.store,
        listing=Listing(connections.storage_channel, connections.identity, _LISTING_TIMEOUT_SECONDS),
        eligibility=eligibility,
        coverage=service.coverage,
        dispatcher=service.dispatcher,
        diagnostician=service.diagnostician,
        options=options,
        checkpoint=place,
        observer=display,
    )
    with plain_errors(), closing(place), display.bar:
        stop, status = _run(backfill)
    if not (
        stop or backfill.counts["listed"] or options.prefix in settings.notifications_queue_resource_prefixes
    ):
        raise click.ClickException(f"Storage has no file at or under {printable(options.prefix)}")
    _report({name: backfill.counts[name] for name in _COUNTS}, stop, display.files, as_json)
    raise SystemExit(status)


def _run(backfill: Backfill) -> tuple[str | None, int]:
    """Why it stopped early, if it did, and the exit status."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        backfill.run()
    except KeyboardInterrupt:
        return "interrupted", _INTERRUPTED
    except (*CALL_ERRORS, Stalled) as error:
        return str(error), 1
    return None, int(any(backfill.counts[fate] for fate in Fate if fate.is_problem))


def _report(counts: dict[str, int], stop: str | None, files: list[dict[str, str]], as_json: bool) -> None:
    if as_json:
        print_json({"counts": counts, "files": files, "stopped": stop})
        return
    shown = [
        f"{count} {name.replace('_', ' ')}" for name, count in counts.items() if count or name == "listed"
    ]
    click.echo(", ".join(shown))
    if counts[Fate.TIMED_OUT]:
        click.echo("`thumbnails doctor ADDRESS` says why a file has no thumbnail.")
    if stop:
        click.echo(f"Stopped early: {printable(stop)}. The same command carries on.", err=True)


def _folder(prefix: str, settings: ServiceSettings, is_dry_run: bool) -> str:
    folder = address.canonical(prefix).removesuffix("/") + "/"
    watched = settings.notifications_queue_resource_prefixes
    if address.parse(folder) is None:
        raise click.BadParameter("it must be a storage address", param_hint="PREFIX")
    if watched_spelling(folder + "file", watched) is None:
        raise click.BadParameter(
            f"it is outside the watched prefixes: {', '.join(watched)}", param_hint="PREFIX"
        )
    if not (is_dry_run or settings.notifications_event_aggregation_endpoint):
        raise click.ClickException(
            "backfill needs workers, and NOTIFICATIONS_EVENT_AGGREGATION_ENDPOINT is not set"
        )
    return folder


def _narrowed(eligibility: Eligibility, lists: tuple[str, ...]) -> Eligibility:
    chosen = frozenset(entry.strip(" *.").lower() for text in lists for entry in text.split(",")) - {""}
    if unknown := chosen - eligibility.extensions:
        enabled = ", ".join(sorted(eligibility.extensions))
        message = (
            f"{', '.join(sorted(unknown))} is not enabled (THUMBNAIL_EXTRA_FORMATS); these are: {enabled}"
        )
        raise click.BadParameter(message, param_hint="--ext")
    return replace(eligibility, extensions=chosen or eligibility.extensions)
