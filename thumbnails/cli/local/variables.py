"""The environment of the API process and the worker: the user's settings, our defaults, and our own wiring."""

import logging
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.metadata import version

from thumbnails.cli.flags import load
from thumbnails.cli.machine import usable_cores
from thumbnails.domain.association import Resource
from thumbnails.domain.beside import BESIDE_TEMPLATE
from thumbnails.domain.bounds import DESKTOP_BOUNDS
from thumbnails.domain.formats import STANDARD_FORMATS, extensions_of, installed_formats
from thumbnails.domain.specification import Encoding
from thumbnails.local.environment import GENERATION_DEFAULTS
from thumbnails.local.plan import Plan
from thumbnails.local.state import StartError
from thumbnails.local.storage.addresses import ROOTS, SOURCES
from thumbnails.settings.conversion import ConversionSettings
from thumbnails.settings.generation import GenerationSettings
from thumbnails.settings.telemetry import TelemetrySettings

# What would send a token or a file name elsewhere, or keep the work from being done.
_NEVER_INHERITED = re.compile(
    r"\w+_ENDPOINT|(OTEL|CELERY|GUNICORN|CLIENT|ACCESS_TOKEN|NOTIFICATIONS_QUEUE)_\w+|\w+_PRINCIPAL\w*"
    r"|ENABLE_(CLIENT_CREDENTIALS|ACCESS_TOKEN_FILE)|(GRPC_|HEALTH_)?PORT|BIND_HOST|THUMBNAIL_SERVICE_URL"
    r"|\w*(DEVELOPMENT|SYNCHRONOUS)_MODE|DISABLE_EVENT_CONSUMPTION|EVENT_CONSUMER_SERVER",
    re.IGNORECASE,
)
# A worker holds 20 messages, which at two sizes is this many sources.
_MOST_SLOTS = 10


class LocalSettings(GenerationSettings, ConversionSettings, TelemetrySettings):
    enable_console: bool = True


def _defaults() -> dict[str, str]:
    return {
        **GENERATION_DEFAULTS,
        **{name.upper(): str(limit) for name, limit in asdict(DESKTOP_BOUNDS).items()},
        "THUMBNAIL_EXTRA_FORMATS": ",".join(
            sorted(entry.name for entry in installed_formats() - STANDARD_FORMATS)
        ),
        "MAX_CONCURRENT_CONVERSIONS": str(min(usable_cores(), _MOST_SLOTS)),
        "ENABLE_TASK_INSPECTION": "true",
        "ENABLE_CONSOLE": "true",
        # Somebody is waiting, and no outage on one machine lasts for minutes.
        "REDELIVERY_RECYCLE_INTERVAL": "5s",
        "NACK_REDELIVERY_DELAY_SECS": "5",
        "RECONNECT_BASE_BACKOFF_SECONDS": "1",
    }


def settle_environment(beside: bool) -> LocalSettings:
    """Turn this process's environment into the one that its children inherit, and check it."""
    for name in list(os.environ):
        if _NEVER_INHERITED.fullmatch(name):
            del os.environ[name]
    os.environ.update({name: value for name, value in _defaults().items() if not os.environ.get(name)})
    if beside:
        os.environ["THUMBNAIL_PATH_TEMPLATE"] = BESIDE_TEMPLATE
    settings = load(LocalSettings)
    if not example_destination(settings).startswith(ROOTS):
        raise StartError(f"THUMBNAIL_PATH_TEMPLATE must give addresses under {' or '.join(ROOTS)}.")
    if settings.log_threshold > logging.WARNING:
        # The reasons for failures are read from the worker's log.
        os.environ["LOG_LEVEL"] = "warn"
    return settings


def example_destination(settings: LocalSettings) -> str:
    return settings.thumbnail_path_template.render(Resource(f"{SOURCES}a.png"), settings.specifications[0])


def plan_for(settings: LocalSettings, earlier_templates: Sequence[str]) -> Plan:
    templates = [template.text for template in settings.templates]
    # The variable that will name the earlier ones is a comma list.
    templates += [text for text in earlier_templates if "," not in text]
    options = settings.conversion_options
    return Plan(
        templates=list(dict.fromkeys(templates)),
        specifications=[specification.to_fields() for specification in settings.specifications],
        extensions=sorted(extensions_of(options.formats)),
        webp_lossy=options.webp_lossy and settings.thumbnail_encoding_format is Encoding.WEBP,
        allowances=f"{version('thumbnails')} {options.bounds}",
    )


def as_shell_text(wiring: Mapping[str, str]) -> str:
    """The wiring and the service's own settings, and nothing else of the user's environment."""
    names = {*_defaults(), *(name.upper() for name in LocalSettings.model_fields)}
    variables = {name: os.environ[name] for name in names if name in os.environ} | dict(wiring)
    # Braces need no quotes in an assignment, and without quotes the file also suits `docker --env-file`.
    return "".join(
        f"{name}={value if re.fullmatch(r'[-+=:,./{}@%A-Za-z0-9_]*', value) else shlex.quote(value)}\n"
        for name, value in sorted(variables.items())
    )
