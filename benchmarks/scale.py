"""`local`, backfill and the console on more and more small files: `python -m benchmarks.scale [COUNT]...`."""

import io
import tempfile
import time
from collections.abc import Sequence
from statistics import median

import click
from PIL import Image

from benchmarks import tables, usage
from tests.support.processes import THUMBNAILS, Process
from tests.support.stack import Stack

# One small size, so that what is measured is the handling of many files and not their conversion.
_SETTINGS = {"THUMBNAIL_SIZES": "32x32", "MAX_CONCURRENT_CONVERSIONS": 2}


def _measure(command: Sequence[object], environment: dict[str, object], files: int) -> list[str]:
    started = time.monotonic()
    with Process(command, environment) as process, usage.watching(process.pid) as peak:
        assert process.wait(timeout=3600) == 0, process.output
    return [f"{1000 * (time.monotonic() - started) / files:.2f}", f"{peak.heap_mib:.0f}"]


def _console(stack: Stack) -> list[str]:
    times = []
    with usage.watching(stack.process.pid, 0.02) as peak:
        before = usage.heap_mib(stack.process.pid)
        for _ in range(5):
            started = time.monotonic()
            stack.http.get("/console/api/folder", params={"address": stack.address("")}).raise_for_status()
            times.append(time.monotonic() - started)
    return [f"{1000 * median(times):.0f}", f"{max(peak.heap_mib - before, 0):.0f}"]


@click.command()
@click.argument("counts", nargs=-1, type=int)
def main(counts: tuple[int, ...]) -> None:
    print("\n### Scale")
    columns = ["`local --once`, ms a file", "Peak heap, MiB", "`backfill`, ms a file", "Peak heap, MiB"]
    tables.header(["Files", *columns, "Console page, ms", "Heap added, MiB"])
    Image.new("RGB", (64, 48), "teal").save(picture := io.BytesIO(), "JPEG")
    for files in counts or (1_000, 10_000, 100_000):
        with tempfile.TemporaryDirectory() as home:
            stack = Stack(home, **_SETTINGS)
            for number in range(files):
                (stack.root / f"{number}.jpg").write_bytes(picture.getvalue())
            once = [*THUMBNAILS, "local", stack.root, "--state", stack.state, "--port", 0, "--once"]
            cells = _measure(once, _SETTINGS, files)
            with stack:
                stack.process.wait_for_log("Watching the folder", timeout=3600)
                console = _console(stack)
                new_size = stack.env | {"THUMBNAIL_SIZES": "16x16"}
                cells += _measure([*THUMBNAILS, "backfill", stack.address("")], new_size, files)
        tables.row([f"{files:,}", *cells, *console])


if __name__ == "__main__":
    main()
