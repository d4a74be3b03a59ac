"""The `thumbnails` command."""

from importlib import import_module

import click

# Each command is `command` in the module of its name, imported only when it runs, so that --help is instant.
_SUMMARIES = {
    "local": "Run the whole service on a folder, on this machine.",
    "convert": "Make thumbnails of files and folders, with no service.",
    "api": "Run the API process: REST, gRPC and the storage-event consumer.",
    "worker": "Run a conversion worker.",
    "backfill": "Order the thumbnails that existing files lack.",
    "doctor": "Check a deployment, or say why a file has no thumbnail.",
    "dead-letters": "List, replay or discard work that the broker gave up on.",
    "flower": "Watch workers and their tasks in a browser.",
    "smoke-test": "Try a deployed API: associate, read and disassociate.",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_SUMMARIES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _SUMMARIES:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name.replace('-', '_')}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_SUMMARIES.items()))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="thumbnails")
def main() -> None:
    """A thumbnail service for NVIDIA Omniverse Storage."""
