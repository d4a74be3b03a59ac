"""What the platform's process is told when it starts."""

import json
import sys
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from thumbnails.local.notification.limits import Limits
from thumbnails.local.plan import Plan


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    folder: str
    state: str
    storage_port: int
    publisher_port: int
    consumer_port: int
    limits: Limits = field(default_factory=Limits)
    # Without a plan it is only Storage and Notification: it creates no queue, and paces and counts nothing.
    plan: Plan | None = None

    def command(self) -> list[str]:
        return [sys.executable, "-P", "-m", "thumbnails.local", json.dumps(asdict(self))]

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields: dict[str, Any] = json.loads(text)
        plan = Plan(**fields["plan"]) if fields["plan"] else None
        return cls(**{**fields, "limits": Limits(**fields["limits"]), "plan": plan})
