"""Feeds a folder to the thumbnail service at the pace of its workers, and logs how far it has got."""

import asyncio

from thumbnails.domain.events import Queue, storage_queue, worker_queue
from thumbnails.local.ledger import Ledger
from thumbnails.local.notification.broker import Broker
from thumbnails.local.notification.durable import DurableQueue
from thumbnails.local.notification.filters import everything_under
from thumbnails.local.outcomes import Status
from thumbnails.local.progress import PROGRESS, Progress
from thumbnails.local.storage.addresses import SOURCES
from thumbnails.local.storage.announcer import Announcer
from thumbnails.local.storage.scanner import in_slices
from thumbnails.local.storage.watcher import Watcher
from thumbnails.telemetry.logs import log

_STORAGE_QUEUE, _WORKER_QUEUE = storage_queue([SOURCES]), worker_queue([SOURCES])
# Enough waiting messages that no worker runs dry, and few enough that a new file is soon reached.
_BACKLOG = 24
_REPORT_SECONDS = 0.05


class Foreman:
    def __init__(self, broker: Broker, announcer: Announcer, watcher: Watcher, ledger: Ledger) -> None:
        self._broker, self._announcer, self._watcher, self._ledger = broker, announcer, watcher, ledger
        self._has_news = asyncio.Event()
        self._has_reviewed = False
        announcer.room = self._room
        watcher.on_looked = ledger.on_change = self._has_news.set
        # Before the first event, which would otherwise be lost.
        self._queues()

    async def run(self) -> None:
        await asyncio.gather(self._review(), self._report())

    def _queues(self) -> tuple[DurableQueue, DurableQueue]:
        return self._ensured(_STORAGE_QUEUE), self._ensured(_WORKER_QUEUE)

    def _ensured(self, wanted: Queue) -> DurableQueue:
        """A client may delete a queue, and one that no worker uses expires."""
        if wanted.id not in self._broker.durable:
            self._broker.create(wanted.id, everything_under(wanted))
        queue = self._broker.durable[wanted.id]
        queue.on_progress = self._note_progress
        return queue

    def _note_progress(self) -> None:
        self._has_news.set()
        if self._room(is_deletion=True):
            self._announcer.wake()

    def _room(self, is_deletion: bool) -> int:
        """Deletions make no work for the workers, so they do not wait for them."""
        storage, work = self._queues()
        backlog = storage.length + (0 if is_deletion else work.ready)
        # Topping up by halves saves a transaction for each message.
        return _BACKLOG - backlog if backlog <= _BACKLOG // 2 else 0

    async def _review(self) -> None:
        await self._watcher.has_scanned.wait()
        await in_slices(self._broker.database, self._ledger.review(self._announcer.announce_later))
        self._has_reviewed = True
        self._has_news.set()

    async def _report(self) -> None:
        reported = None
        while True:
            await self._has_news.wait()
            await asyncio.sleep(_REPORT_SECONDS)
            if (progress := self._progress()) != reported:
                log.info(PROGRESS, progress=progress._asdict())
                reported = progress
            self._has_news.clear()

    def _progress(self) -> Progress:
        # A message is acknowledged only after what it causes is stored, so work is never in between.
        is_idle = (
            self._has_reviewed
            and not any(queue.length for queue in self._queues())
            and self._announcer.is_idle
            and self._watcher.is_idle
        )
        if is_idle:
            self._ledger.close_pending()
        counts = self._ledger.counts
        return Progress(
            made=counts[Status.MADE],
            skipped=counts[Status.SKIPPED],
            failed=counts[Status.FAILED],
            pending=counts[Status.PENDING],
            dead_letters=self._broker.dead_letters.length,
            is_idle=is_idle,
        )
