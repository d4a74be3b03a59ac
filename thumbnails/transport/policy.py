"""A consumer's timings and limits."""

import random
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Backoff:
    base_seconds: float = 5
    max_seconds: float = 60
    exponent_cap: int = 4

    def delay(self, attempt: int) -> float:
        """Drawn from the upper half of the interval, so that replicas do not return in step."""
        ceiling = min(self.base_seconds * 2 ** min(attempt, self.exponent_cap), self.max_seconds)
        return random.uniform(ceiling / 2, ceiling)


@dataclass(frozen=True, slots=True, kw_only=True)
class Policy:
    # How long a failed delivery is held before its nack, which the broker answers at once.
    redelivery_delay_seconds: float = 60
    # Past this many held nacks, the next goes out at once. The default is the broker's window.
    max_held_nacks: int = 20
    # How often one message may come straight back before the stream is recycled.
    early_redelivery_limit: int = 5
    backoff: Backoff = Backoff()
    reconnects_per_warning: int = 10
    # The deadline for creating the queue, and for opening a stream.
    open_timeout_seconds: float = 90
    provisioning_retries: int = 4
    # Without the grant to create queues, consume one that somebody else has made.
    attach_when_denied: bool = False
    token_check_seconds: float = 1
    # How long running work may take to finish when we end a stream ourselves.
    settle_timeout_seconds: float = 30
    # Under a backlog, acks may wait this long to go out together. The broker then answers with a run of
    # neighbouring messages, which keeps related ones on one replica.
    ack_batch_seconds: float = 0
    # Nothing confirms an ack, so a stream stays open this long after its last one.
    close_grace_seconds: float = 2
    probe_interval_seconds: float = 1
    # The broker deletes a queue that has had no consumer for a day.
    pause_visit_seconds: float = 12 * 3600
    stats_interval_seconds: float = 300
