"""Shared decodes, latency, start-up and memory: `python -m benchmarks.service`."""

import io
import subprocess
import tempfile
import time
from statistics import median

import click
from PIL import Image

from benchmarks import tables, usage
from benchmarks.corpus import corpus
from benchmarks.rig import Rig
from tests.support.processes import THUMBNAILS, clean_environment
from tests.support.stack import Stack
from tests.support.waiting import wait_until
from thumbnails.domain.association import Resource

_BACKLOG = 400


def _photo(size: tuple[int, int]) -> bytes:
    [path] = [path for path in corpus() if path.name == "Path-2560x1600.jpg"]
    Image.open(path).resize(size).save(content := io.BytesIO(), "JPEG", quality=90)
    return content.getvalue()


def sharing() -> None:
    tables.header(["Workers", "Sources decoded once"])
    photo = _photo((1280, 800))
    for workers in (1, 2, 4):
        with Rig() as rig:
            for _ in range(workers):
                rig.add_worker()
            sources = rig.stage([("a.jpg", photo)] * _BACKLOG)
            rig.announce(sources)
            rig.wait_for_thumbnails(sources)
            wait_until(lambda: rig.worker_total("thumbnail_worker_outcomes_total") == 2 * _BACKLOG)
            tables.row([workers, f"{2 - rig.worker_total('thumbnail_worker_decodes_total') / _BACKLOG:.0%}"])


def latency() -> None:
    photo, times = _photo((1732, 1155)), []
    with Rig() as rig:
        rig.add_worker()
        for number in range(44):
            time.sleep(0.1)  # So that each upload finds the service idle.
            address, started = rig.platform.address(f"{number}.jpg"), time.monotonic()
            rig.storage.write(address, photo)
            wait_until(lambda: len(rig.api.listed(address)) == 2, interval=0.004)  # noqa: B023
            times.append(1000 * (time.monotonic() - started))
    print(
        f"\nUpload of 2 MP to both listed: median {median(times[4:]):.0f} ms, worst {max(times[4:]):.0f} ms."
    )


def start_up() -> None:
    helps, readies = [], []
    for _ in range(5):
        started = time.monotonic()
        subprocess.run([*THUMBNAILS, "--help"], env=clean_environment(), capture_output=True, check=True)
        helps.append(time.monotonic() - started)
        with tempfile.TemporaryDirectory() as home:
            started = time.monotonic()
            with Stack(home, MAX_CONCURRENT_CONVERSIONS=2):
                readies.append(time.monotonic() - started)
    print(f"\n`thumbnails --help`: {median(helps):.2f} s. `thumbnails local` ready: {median(readies):.1f} s.")


def memory() -> None:
    files = [(path.name, path.read_bytes()) for path in corpus()]
    with Rig() as rig:
        pids = {"Worker, 2 slots": rig.add_worker().pid, "API": rig.api.process.pid}
        _convert(rig, [("a.jpg", _photo((64, 40)))] * 8)
        idle = {name: (usage.memory_mib(pid), usage.heap_mib(pid)) for name, pid in pids.items()}
        with usage.watching(pids["Worker, 2 slots"], 0.02) as worker, usage.watching(pids["API"]) as api:
            _convert(rig, files * 5)
        tables.header(["MiB", "Idle, with libraries", "Idle heap", "Peak heap", "Afterwards, with libraries"])
        for (name, pid), peak in zip(pids.items(), (worker, api), strict=True):
            tables.row([name, *(f"{mib:.0f}" for mib in (*idle[name], peak.heap_mib, usage.memory_mib(pid)))])


def _convert(rig: Rig, files: list[tuple[str, bytes]]) -> None:
    sources: list[Resource] = rig.stage(files)
    rig.announce(sources)
    rig.wait_for_thumbnails(sources)


_PARTS = {part.__name__: part for part in (sharing, latency, start_up, memory)}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(_PARTS)))
def main(parts: tuple[str, ...]) -> None:
    print("\n### Service")
    for name in parts or _PARTS:
        _PARTS[name]()


if __name__ == "__main__":
    main()
