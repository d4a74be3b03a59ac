"""What the consumer's streaming calls share."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from thumbnails.local.rpc import Code, Refusal

Request = TypeVar("Request")


class Capacity:
    def __init__(self, size: int) -> None:
        self._free = size

    @contextmanager
    def slot(self) -> Iterator[None]:
        if not self._free:
            raise Refusal(Code.RESOURCE_EXHAUSTED, "too many open streams")
        self._free -= 1
        try:
            yield
        finally:
            self._free += 1


@contextmanager
def reading(
    requests: AsyncIterator[Request], handle: Callable[[Request], None], outbox: asyncio.Queue[object]
) -> Iterator[None]:
    """Handle later requests in the background. Their end, a half-close, does not end the call."""

    async def read() -> None:
        try:
            async for request in requests:
                handle(request)
        except Refusal as refusal:
            outbox.put_nowait(refusal)

    task = asyncio.create_task(read())
    try:
        yield
    finally:
        task.cancel()


async def next_to_send(outbox: asyncio.Queue[object]) -> Any:
    item = await outbox.get()
    if isinstance(item, Refusal):
        raise Refusal(item.code, str(item))
    return item
