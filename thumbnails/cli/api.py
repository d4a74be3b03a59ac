"""`thumbnails api`"""

import click

from thumbnails.cli.flags import load, with_flags
from thumbnails.settings.api import ApiSettings


@with_flags(ApiSettings)
@click.command()
def command() -> None:
    """Run the API process. Each flag below is also an environment variable, in upper case."""
    settings = load(ApiSettings)
    from thumbnails.api.server import Server  # --help needs no gunicorn.

    Server(settings).run()
