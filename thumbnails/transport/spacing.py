"""When each failed message may be tried again. Tags change with every delivery, so messages go by a key."""

import time
from dataclasses import dataclass

from thumbnails.telemetry.logs import log
from thumbnails.transport.policy import Policy

_FORGET_AFTER_SECONDS = 3600


@dataclass(slots=True)
class _Failed:
    next_attempt_at: float
    blames_dependency: bool
    bounces: int = 0


class Spacing:
    """The caller holds a lock. Times are monotonic."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._failed: dict[str, _Failed] = {}  # Oldest failure first.
        self._is_bound_lifted = False

    def has_failed(self, key: str) -> bool:
        return key in self._failed

    def next_attempt_at(self, key: str) -> float:
        return self._failed[key].next_attempt_at if key in self._failed else float("-inf")

    def note_failure(self, key: str, blames_dependency: bool) -> float:
        """Returns the time of the next attempt."""
        now = time.monotonic()
        self._failed.pop(key, None)
        self._failed[key] = _Failed(now + self._policy.redelivery_delay_seconds, blames_dependency)
        while self.next_attempt_at(oldest := next(iter(self._failed))) < now - _FORGET_AFTER_SECONDS:
            del self._failed[oldest]
        return self.next_attempt_at(key)

    def forget(self, key: str) -> None:
        self._failed.pop(key, None)
        self._is_bound_lifted &= bool(self._failed)

    def forgive_outage(self) -> None:
        """The dependency is back, so what failed for want of it need wait no longer."""
        for key in [key for key, failed in self._failed.items() if failed.blames_dependency]:
            self.forget(key)

    def may_hold(self, held_nacks: int) -> bool:
        return self._is_bound_lifted or held_nacks < self._policy.max_held_nacks

    def note_bounce(self, key: str) -> bool:
        """An early redelivery went straight back. True if the stream should now be recycled.

        Each bounce spends one of the message's 11 deliveries, so from then on every nack is held.
        """
        if not (failed := self._failed.get(key)):
            return False
        failed.bounces += 1
        if failed.bounces < self._policy.early_redelivery_limit:
            return False
        self._is_bound_lifted = True
        log.warning(
            "[CIRCUIT_BREAKER] A message keeps returning early; recycling the stream and holding every nack",
            delivery_key=key,
            early_redeliveries=failed.bounces,
        )
        return True
