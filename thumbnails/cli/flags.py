"""Settings on the command line: a flag for each variable, and their problems as a plain error."""

import os
from collections.abc import Callable
from typing import TypeVar

import click

from thumbnails.settings.base import Settings, SettingsError

SomeSettings = TypeVar("SomeSettings", bound=Settings)


def load(settings_class: type[SomeSettings]) -> SomeSettings:
    try:
        return settings_class.load()
    except SettingsError as error:
        raise click.ClickException(str(error)) from None


def with_flags(settings_class: type[Settings]) -> Callable[[click.Command], click.Command]:
    """Put above `@click.command`. A flag sets its variable, so that child processes see it too."""

    def add_flags(command: click.Command) -> click.Command:
        for name, field in sorted(settings_class.model_fields.items()):
            option = click.Option(
                [f"--{name.replace('_', '-')}"],
                metavar="VALUE",
                help=field.description,
                is_flag=False,
                expose_value=False,
                callback=_export,
                **({"flag_value": "true"} if field.annotation is bool else {}),  # type: ignore[arg-type]
            )
            command.params.append(option)
        return command

    return add_flags


def _export(_context: click.Context, parameter: click.Parameter, value: str | None) -> None:
    if value is not None:
        os.environ[str(parameter.name).upper()] = value
