"""Orders spread over child processes, so that all cores work."""

from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from multiprocessing.connection import wait
from typing import Any, cast

from thumbnails.cli.convert.plan import Order, Problem
from thumbnails.domain.conversion import ConversionOptions
from thumbnails.isolation import CutShort, Isolated


def convert_all(
    orders: Sequence[Order], options: ConversionOptions, time_limit_seconds: float, jobs: int
) -> Iterable[Problem | None]:
    """One result for each order, as they finish."""
    waiting = deque(orders)
    busy: dict[Any, Order] = {}
    with ExitStack() as children:
        idle = [
            children.enter_context(closing(Isolated(f"{__package__}.job:convert", time_limit_seconds)))
            for _ in range(min(jobs, len(orders)))
        ]
        while waiting or busy:
            while waiting and idle:
                child, order = idle.pop(), waiting.popleft()
                child.begin(order, options)
                busy[child] = order
            for ready in cast(list[Isolated], wait(list(busy))):
                yield _problem(ready, busy.pop(ready))
                idle.append(ready)


def _problem(child: Isolated, order: Order) -> Problem | None:
    try:
        reason = child.result()
    except CutShort as error:
        reason = str(error)
    return Problem(order.source, reason) if reason else None
