"""What the platform's process is told when it starts."""

import json
import sys
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from thumbnails.local.notification.limits import Limits


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    folder: str
    state: str
    storage_port: int
    publisher_port: int
    consumer_port: int
    limits: Limits = field(default_factory=Limits)

    def command(self) -> list[str]:
        return [sys.executable, "-P", "-m", "thumbnails.local", json.dumps(asdict(self))]

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields: dict[str, Any] = json.loads(text)
        return cls(**{**fields, "limits": Limits(**fields.get("limits", {}))})
