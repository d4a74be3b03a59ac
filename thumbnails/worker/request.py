"""How a task's end, whatever it was, reaches the acknowledgement matrix. This runs in the parent."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from celery.exceptions import TimeLimitExceeded
from celery.worker import state
from celery.worker.request import Request

from thumbnails.domain.failures import Failure, FailureClass
from thumbnails.worker.intake import Job
from thumbnails.worker.verdicts import Report, Verdict


class ConversionRequest(Request):  # type: ignore[misc]
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._job: Job = self.message.parcel
        # Celery overrides a subclass's method of this name, but not an instance's.
        self.on_success = self._on_return

    def on_accepted(self, pid: int, time_accepted: float) -> None:
        super().on_accepted(pid, time_accepted)
        self._job.outcomes.note_start(self._job.deliveries)

    def on_failure(self, exc_info: Any, send_failed_event: bool = True, return_ok: bool = False) -> None:
        """The child crashed, ran out of time or raised. Celery's own handling would stop us on a MemoryError."""
        with self._ending():
            error = getattr(exc_info.exception, "exc", exc_info.exception)
            failure = Failure(FailureClass.DECODE, _describe(error), retryable=True)
            self._conclude([Verdict(failure)] * len(self._job.deliveries), runtime=None)

    def on_timeout(self, soft: bool, timeout: float) -> None:
        """The pool has reported it to `on_failure` already."""

    def abandon(self) -> None:
        """The pool should neither wait for this task nor report its end."""
        if result := self._apply_result and self._apply_result():
            result.discard()

    def _on_return(self, result: tuple[bool, Any, float]) -> None:
        has_raised, value, runtime = result
        if has_raised:
            self.on_failure(value)
        else:
            with self._ending():
                self._conclude(Report.from_repr(value).verdicts, runtime)

    @contextmanager
    def _ending(self) -> Iterator[None]:
        """Even if we fail here, the slot is freed and what is unsettled is retried."""
        try:
            yield
        finally:
            state.task_ready(self)
            self.reject(requeue=True)  # It does nothing after an ack.
            self.__dict__.pop("on_success", None)  # It is a reference cycle.

    def _conclude(self, verdicts: list[Verdict], runtime: float | None) -> None:
        failures = [verdict.failure for verdict in verdicts if verdict.failure]
        reasons = "; ".join(dict.fromkeys(f"{each.failure_class}: {each}" for each in failures))
        self._job.outcomes.settle(self._job.deliveries, verdicts)
        # Each delivery is settled by now. What follows frees the slot and tells Flower.
        if any(failure.retryable for failure in failures):
            # Without this event Flower would show the task as started for good.
            self.send_event("task-retried", exception=reasons)
        elif failures:
            self.send_event("task-failed", exception=reasons)
            self.acknowledge()
        else:
            self.send_event("task-succeeded", result=f"{len(verdicts)} made", runtime=runtime)
            self.acknowledge()


def _describe(error: BaseException) -> str:
    if isinstance(error, TimeLimitExceeded):
        return f"the conversion was killed after {error.args[0]:g} s (CONVERSION_TIME_LIMIT)"
    return f"the conversion crashed: {type(error).__name__}: {error}".removesuffix(": ")
