"""What a process and its descendants use."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

MIB = 1024 * 1024


def family(pid: int) -> list[psutil.Process]:
    return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]


def cpu_ms(pid: int) -> float:
    return 1000 * sum(sum(each.cpu_times()[:4]) for each in family(pid))


def memory_mib(pid: int) -> float:
    """As a pod alone on a node is charged: each mapped page once, shared libraries included."""
    private, mapped = 0, dict[str, int]()
    for each in family(pid):
        with suppress(psutil.NoSuchProcess):
            for region in each.memory_maps():
                private += region.anonymous if region.path.startswith("/") else region.pss
                if region.path.startswith("/") and Path(region.path).exists():
                    mapped[region.path] = max(mapped.get(region.path, 0), region.rss - region.anonymous)
    return (private + sum(mapped.values())) / MIB


def heap_mib(pid: int) -> float:
    """Without the libraries, which the kernel can drop and read again. Cheap enough to sample."""
    total = 0
    for each in family(pid):
        with suppress(psutil.NoSuchProcess):
            total += (used := each.memory_info()).rss - used.shared
    return total / MIB


class Peak:
    heap_mib = 0.0
    cpu_ms = 0.0


@contextmanager
def watching(pid: int, interval_seconds: float = 0.2) -> Iterator[Peak]:
    peak, is_over = Peak(), threading.Event()

    def sample() -> None:
        while not is_over.wait(interval_seconds):
            with suppress(psutil.Error):
                peak.heap_mib, peak.cpu_ms = max(peak.heap_mib, heap_mib(pid)), max(peak.cpu_ms, cpu_ms(pid))

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield peak
    finally:
        is_over.set()
        thread.join()
