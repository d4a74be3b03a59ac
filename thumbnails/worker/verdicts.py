"""What a child tells its parent about each message."""

import json
from dataclasses import dataclass, field
from typing import Self

from thumbnails.domain.failures import Failure, FailureClass


@dataclass(frozen=True, slots=True)
class Verdict:
    failure: Failure | None = None
    # The identity of the thumbnail, if it was uploaded.
    uploaded: str | None = None
    stage_seconds: dict[str, float] = field(default_factory=dict)
    # Of the message's `thumbnail.generate` span.
    trace_context: dict[str, str] = field(default_factory=dict)

    @property
    def seconds(self) -> float:
        return sum(self.stage_seconds.values())

    @property
    def is_orphaned(self) -> bool:
        return self.uploaded is not None and self.failure is not None and not self.failure.retryable


@dataclass(frozen=True, slots=True)
class Report:
    """A task's result. Celery hands the parent only a result's repr, so that is JSON."""

    verdicts: list[Verdict]

    def __repr__(self) -> str:
        return json.dumps(
            [
                [_fields_of(each.failure), each.uploaded, each.stage_seconds, each.trace_context]
                for each in self.verdicts
            ]
        )

    @classmethod
    def from_repr(cls, text: str) -> Self:
        return cls(
            [
                Verdict(failure and Failure(FailureClass(failure[0]), *failure[1:]), *rest)
                for failure, *rest in json.loads(text)
            ]
        )


def _fields_of(failure: Failure | None) -> tuple[str, str, bool] | None:
    return (failure.failure_class, failure.reason, failure.retryable) if failure else None
