"""What `thumbnails local` expects for each source. The platform uses it to tell what is left to do."""

import json
from dataclasses import asdict, dataclass
from typing import Any, Self

from thumbnails.local.database import Database


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    # The current one first.
    templates: list[str]
    specifications: list[dict[str, Any]]
    extensions: list[str]
    # Changes the thumbnails without showing in their specifications.
    webp_lossy: bool
    # Whatever else decides if a file fails. When it changes, failed files get another try.
    allowances: str

    @classmethod
    def last_in(cls, database: Database) -> Self | None:
        text = database.value("SELECT plan FROM last_run")
        return cls(**json.loads(text)) if text else None

    def save(self, database: Database) -> None:
        database.run("REPLACE INTO last_run (rowid, plan) VALUES (1, ?)", json.dumps(asdict(self)))
