"""Making sure that a consumer's queue exists."""

import threading

from thumbnails.clients.notifications import Queues
from thumbnails.clients.rpc import CALL_ERRORS, CallError, Code, RpcFailure
from thumbnails.domain.events import Queue
from thumbnails.telemetry.logs import log
from thumbnails.transport.policy import Policy

_FINAL_CODES = {Code.INVALID_ARGUMENT, Code.UNIMPLEMENTED, Code.UNAUTHENTICATED, Code.PERMISSION_DENIED}


class ProvisioningError(Exception):
    """The queue could not be created."""


def provision(queues: Queues, queue: Queue, policy: Policy, stop: threading.Event) -> None:
    """Returns early on `stop`."""
    for attempt in range(policy.provisioning_retries + 1):
        try:
            return queues.ensure(queue)
        except CALL_ERRORS as error:
            if policy.attach_when_denied and _code_of(error) is Code.PERMISSION_DENIED:
                log.warning("[PROVISION] Not allowed to create the queue; attaching to it", queue_id=queue.id)
                return None
            if _code_of(error) in _FINAL_CODES or attempt == policy.provisioning_retries:
                raise ProvisioningError(f"could not create the queue {queue.id}: {error}") from None
            delay = policy.backoff.delay(attempt)
            log.warning(
                "[PROVISION] Could not create the queue; trying again",
                queue_id=queue.id,
                reason=str(error),
                delay_seconds=round(delay, 2),
            )
            if stop.wait(delay):
                break
    return None


def _code_of(error: CallError) -> Code | None:
    return error.code if isinstance(error, RpcFailure) else None
