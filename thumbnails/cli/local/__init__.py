"""`thumbnails local`"""

import sys
from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path, readable=False))
@click.option(
    "--state",
    type=click.Path(path_type=Path, readable=False),
    metavar="FOLDER",
    help="Where thumbnails, metadata, queues and logs are kept. By default, one folder for each DIR in your cache.",
)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=3000, help="The REST port. 0 picks a free one."
)
@click.option("--once", is_flag=True, help="Exit when the folder is done, with status 1 if any file failed.")
@click.option("--no-worker", is_flag=True, help="Start no worker, so that you can run your own.")
@click.option("--beside", is_flag=True, help="Write .thumbs/<WxH>/<name>.auto.png next to each source.")
def command(
    folder: Path | None, state: Path | None, port: int, once: bool, no_worker: bool, beside: bool
) -> None:
    """Run the whole service on a folder, on this machine, and keep watching the folder.

    With no DIR, it draws a few pictures to work on. It honours the production variables, such as
    THUMBNAIL_SIZES, but never takes an endpoint or an identity from them.
    """
    # Imported here, so that --help stays quick.
    from thumbnails.cli.local.session import Request, run
    from thumbnails.local.state import StartError

    try:
        sys.exit(run(Request(folder, state, port, once=once, has_worker=not no_worker, beside=beside)))
    except StartError as error:
        raise click.ClickException(str(error)) from None
