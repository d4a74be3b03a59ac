"""Write the tables of docs/configuration.md from the settings. With --check, only report whether they are fresh."""

import sys
from pathlib import Path
from typing import Any

from pydantic.fields import FieldInfo

from thumbnails.settings.api import ApiSettings
from thumbnails.settings.base import Duration, Settings
from thumbnails.settings.conversion import ConversionSettings
from thumbnails.settings.generation import GenerationSettings
from thumbnails.settings.identity import IdentitySettings
from thumbnails.settings.queues import QueueSettings
from thumbnails.settings.telemetry import TelemetrySettings
from thumbnails.settings.worker import WorkerSettings

PAGE = Path(__file__).resolve().parent.parent / "docs" / "configuration.md"
MARK = "<!-- `make generate` writes what follows, from thumbnails/settings/. -->\n"
SHARED: dict[str, type[Settings]] = {
    "Thumbnails (API)": GenerationSettings,
    "Service identity (both)": IdentitySettings,
    "Conversion (worker; API in synchronous mode)": ConversionSettings,
    "Queues (both)": QueueSettings,
    "Telemetry (both)": TelemetrySettings,
}
OWN: dict[str, type[Settings]] = {"API process": ApiSettings, "Worker": WorkerSettings}


def default_of(field: FieldInfo) -> str:
    if field.is_required():
        return "**required**"
    value: Any = field.get_default(call_default_factory=True)
    if Duration.__metadata__[0] in field.metadata:  # type: ignore[attr-defined]
        return f"`{value:g}s`" if value >= 1 else f"`{value * 1000:g}ms`"
    if isinstance(value, bool):
        return f"`{str(value).lower()}`"
    return f"`{value}`" if value and not isinstance(value, frozenset) else ""


def table(title: str, fields: dict[str, FieldInfo]) -> str:
    rows = [
        f"| `{name.upper()}` | {default_of(field)} | {field.description} |" for name, field in fields.items()
    ]
    return "\n".join([f"\n## {title}\n", "| Variable | Default | Meaning |", "|---|---|---|", *rows, ""])


def main() -> None:
    shared = {name for group in SHARED.values() for name in group.model_fields}
    tables = [table(title, group.model_fields) for title, group in SHARED.items()]
    for title, process in OWN.items():
        tables.append(
            table(title, {name: field for name, field in process.model_fields.items() if name not in shared})
        )
    page = PAGE.read_text()
    fresh = page.partition(MARK)[0] + MARK + "".join(tables)
    if "--check" not in sys.argv:
        PAGE.write_text(fresh)
    elif fresh != page:
        sys.exit("docs/configuration.md is stale; run `make generate`")


if __name__ == "__main__":
    main()
