"""What the operator commands share."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from thumbnails.clients.rpc import CALL_ERRORS
from thumbnails.telemetry.logs import start_logs

# Counts are always whole, but a list of files ends here, so that memory stays flat.
MOST_IN_JSON = 10_000

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object, for scripts.")


def print_json(result: dict[str, Any]) -> None:
    click.echo(json.dumps(result, indent=2))


@contextmanager
def plain_errors() -> Iterator[None]:
    """A failed call ends the command with one line. These commands report for themselves, so logs are off."""
    start_logs(logging.CRITICAL, to_stderr=True)
    try:
        yield
    except CALL_ERRORS as error:
        raise click.ClickException(f"{error}. `thumbnails doctor` checks each endpoint and grant.") from None
