"""`thumbnails worker`"""

import http.client
import sys

import click

from thumbnails.cli.flags import load, with_flags
from thumbnails.settings.worker import ProbeSettings, WorkerSettings

_LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@with_flags(WorkerSettings)
@click.command()
@click.option(
    "--probe-ready", is_flag=True, help="Ask the worker that runs here if it is ready; exit 0 if so."
)
def command(probe_ready: bool) -> None:
    """Run a conversion worker. Each flag below is also an environment variable, in upper case."""
    if probe_ready:
        sys.exit(0 if _is_ready(load(ProbeSettings)) else 1)
    load(WorkerSettings)
    from thumbnails.worker.configuration import create_app  # Neither --help nor a probe needs Celery.

    worker = create_app().Worker()
    worker.start()
    sys.exit(worker.exitcode)


def _is_ready(settings: ProbeSettings) -> bool:
    host = _LOOPBACK_FOR.get(settings.bind_host, settings.bind_host)
    connection = http.client.HTTPConnection(host, settings.health_port, timeout=3)
    try:
        connection.request("GET", "/readyz")
        response = connection.getresponse()
        click.echo(response.read())
    except (OSError, http.client.HTTPException) as error:
        raise click.ClickException(f"no worker answers on {host}:{settings.health_port}: {error}") from None
    return response.status == http.HTTPStatus.OK
