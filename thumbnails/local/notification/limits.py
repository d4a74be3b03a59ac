"""The broker's bounds. The defaults are those of NVIDIA's deployment."""

from dataclasses import dataclass

_DAY = 24 * 3600


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    # Unsettled deliveries on one durable stream.
    window: int = 20
    # Redeliveries, so there is one delivery more than this in all.
    delivery_limit: int = 10
    message_age_seconds: float = _DAY
    queue_length: int = 100_000
    unused_queue_seconds: float = _DAY
    ack_timeout_seconds: float = 1800
    durable_streams: int = 100
    missing_queue_delay_seconds: float = 2

    triage_window: int = 10
    dead_letter_age_seconds: float = 14 * _DAY
    dead_letter_length: int = 1_000_000

    non_durable_streams: int = 2000
    non_durable_window: int = 15
    # The server acknowledges an event this old when the next one arrives, or else after the silence.
    non_durable_ack_seconds: float = 2
    non_durable_silence_seconds: float = 7
    resume_seconds: float = 20

    @property
    def check_interval_seconds(self) -> float:
        """How often the three long timeouts are checked."""
        return min(60, min(self.message_age_seconds, self.unused_queue_seconds, self.ack_timeout_seconds) / 4)
