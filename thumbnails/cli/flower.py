"""`thumbnails flower`"""

import os
from importlib.util import find_spec

import click

from thumbnails.cli.flags import load
from thumbnails.settings.worker import WorkerSettings

_LOOPBACK = {"127.0.0.1", "::1", "localhost"}


@click.command()
@click.option(
    "--address", default="127.0.0.1", help="Anything but loopback needs FLOWER_BASIC_AUTH=user:password."
)
@click.option("--port", default=5555, type=click.IntRange(0, 65535), help="0 picks a free one.")
def command(address: str, port: int) -> None:
    """Watch workers and tasks in a browser, read-only. It takes the worker's environment variables."""
    if not find_spec("flower"):
        raise click.ClickException("Flower is an extra: pip install 'thumbnails[flower]'")
    if not load(WorkerSettings).enable_task_inspection:
        raise click.ClickException("Flower needs ENABLE_TASK_INSPECTION=true, here and in the workers")
    if address not in _LOOPBACK and not _has_login():
        raise click.ClickException(
            f"Flower shows the addresses of sources, so on {address!r} it needs a login: "
            "set FLOWER_BASIC_AUTH=user:password"
        )
    from celery.bin.celery import celery

    options = {
        "address": address,
        "port": port,
        "read_only": True,
        # Flower would otherwise run any flowerconfig.py that lies in this folder.
        "conf": os.devnull,
        # Workers send their events unasked.
        "enable_events": False,
        "tasks_columns": "state,args,kwargs,received,runtime,worker,result,exception,uuid",
    }
    flags = [f"--{name}={value}" for name, value in options.items()]
    try:
        celery.main(["--app=thumbnails.worker", "flower", *flags], prog_name="thumbnails")
    except OSError as error:
        raise click.ClickException(f"cannot listen on {address}:{port}: {error.strerror}") from None


def _has_login() -> bool:
    logins = os.environ.get("FLOWER_BASIC_AUTH", "").split(",")
    return all(all(login.partition(":")) for login in logins)
