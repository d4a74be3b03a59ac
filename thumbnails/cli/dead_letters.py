"""`thumbnails dead-letters`"""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import click

from thumbnails import wiring
from thumbnails.cli.flags import load
from thumbnails.cli.operating import MOST_IN_JSON, json_option, plain_errors, print_json
from thumbnails.cli.text import printable
from thumbnails.clients.channel import open_channel
from thumbnails.domain import address
from thumbnails.domain.events import storage_queue, worker_queue
from thumbnails.operations.dead_letters import MOST_IN_VIEW, Action, Entry, Triage
from thumbnails.settings.triage import TriageSettings

_INCOMPLETE = 3


@click.group()
def command() -> None:
    """Work that the broker gave up on, after 11 deliveries or 24 hours.

    The dead-letter queue is shared with other services. Only entries from this deployment's two queues are shown
    or touched.

    Exits with 1 if something failed, and with 3 if more entries may lie beyond those that could be seen.
    """


def _options(function: Callable[..., None]) -> Callable[..., None]:
    source = click.option(
        "--source", metavar="ADDRESS", help="Only this file, or the files under this folder."
    )
    wait = click.option(
        "--wait",
        type=click.FloatRange(0, min_open=True),
        default=1.0,
        help="Seconds of silence that count as the end of the queue.",
    )
    return source(wait(json_option(function)))


@command.command("list")
@_options
def list_entries(**options: Any) -> None:
    """Show the entries, and leave them where they are."""
    _triage(None, **options)


@command.command()
@_options
def replay(**options: Any) -> None:
    """Put the entries back on the queues that they came from."""
    _triage(Action.REPLAY, **options)


@command.command()
@click.option("--yes", is_flag=True, help="Do not ask first.")
@_options
def discard(yes: bool, **options: Any) -> None:
    """Delete the entries. `thumbnails backfill` can still make the thumbnails that they ordered."""
    if not yes:
        click.confirm("Discard the entries for good?", abort=True, err=True)
    _triage(Action.DISCARD, **options)


def _triage(action: Action | None, source: str | None, wait: float, as_json: bool) -> None:
    settings = load(TriageSettings)
    prefixes = settings.notifications_queue_resource_prefixes
    triage = Triage(
        open_channel(settings.notifications_event_consumer_endpoint),
        wiring.service_identity(settings),
        [storage_queue(prefixes), worker_queue(prefixes)],
        wait,
    )
    counts, entries, has_failed = Counter[str](), list[dict[str, Any]](), False
    with plain_errors():
        for entry in triage.run(action, lambda each: source is None or _is_within(each, source)):
            counts[entry.outcome] += 1
            has_failed |= entry.has_failed
            if not as_json:
                click.echo(printable(_line(entry)))
            elif len(entries) < MOST_IN_JSON:
                entries.append(asdict(entry))
    if as_json:
        print_json(
            {"entries": entries, "counts": counts, "others": triage.others, "complete": triage.is_complete}
        )
    else:
        ours = (
            ", ".join(f"{count} {outcome.replace('_', ' ')}" for outcome, count in counts.items()) or "None"
        )
        click.echo(f"{ours}; {triage.others} of other services left alone.")
        if not triage.is_complete:
            click.echo(f"This view is incomplete: the broker shows at most {MOST_IN_VIEW} entries that stay.")
    raise SystemExit(1 if has_failed else 0 if triage.is_complete else _INCOMPLETE)


def _is_within(resource_id: str, source: str) -> bool:
    return (address.location(resource_id) + b"/").startswith(address.location(source).rstrip(b"/") + b"/")


def _line(entry: Entry) -> str:
    why = f"{entry.reason.replace('_', ' ')}, {entry.deliveries} deliveries"
    work = " -> ".join(filter(None, (entry.source, entry.destination)))
    when = f"{entry.dead_lettered_at[:19]}Z"
    return f"{entry.outcome}  {when}  {entry.event_type}  ({why})  {work}  {entry.detail}".rstrip()
