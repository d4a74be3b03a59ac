"""From storage event to association, beside Celery on Redis: `python -m benchmarks.pipeline`. Needs redis-server."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import click
from celery import Celery

from benchmarks.imaging_peers import SIZES, ours, stock_libvips  # isort: skip  (it limits numpy's threads)

from benchmarks import tables, usage
from benchmarks.corpus import corpus
from benchmarks.rig import Rig
from tests.support.processes import Process, free_port
from thumbnails.domain.association import Resource
from thumbnails.domain.orders import plan
from thumbnails.domain.template import DestinationTemplate

_OURS = "thumbnails"
# Enough that the last few sources, which leave a slot idle, count for little.
_COPIES = {_OURS: 4, "Stock libvips": 2, "Plain Pillow": 1}


@click.command()
@click.argument("corpora", nargs=-1, type=click.Choice(["main", "held-out"]))
@click.option("--rounds", default=3)
def main(corpora: tuple[str, ...], rounds: int) -> None:
    for name in corpora or ("main", "held-out"):
        print(f"\n### Pipeline, {name} corpus")
        with Rig() as rig:
            _compare(rig, [(path.name, path.read_bytes()) for path in corpus(name)], rounds)


def _compare(rig: Rig, files: list[tuple[str, bytes]], rounds: int) -> None:
    worker, (peer, send) = rig.add_worker(), _start_peer(rig)
    feeds = {name: rig.announce if name == _OURS else partial(send, name) for name in _COPIES}
    totals, alone = {name: Counter[str]() for name in feeds}, Counter[str]()
    for feed in feeds.values():
        _run(rig, worker, feed, files[:: len(files) // 8])  # Warms up imports and connections.
    for _ in range(rounds):
        for name, feed in feeds.items():
            totals[name].update(_run(rig, worker if name == _OURS else peer, feed, files * _COPIES[name]))
        for _, content in files:
            for name, convert in (("ours", ours), ("stock libvips", stock_libvips)):
                started = time.process_time()
                convert(content, SIZES)
                alone[name] += 1000 * (time.process_time() - started) / len(files) / rounds
    rates = {name: 2 * 60 * total["sources"] / total["seconds"] for name, total in totals.items()}
    tables.header(["Worker", "Thumbnails a minute", "Ours / it", "Worker CPU ms a source", "API", "Platform"])
    for name, total in totals.items():
        cpu = [f"{total[part] / total['sources']:.1f}" for part in ("worker", "api", "platform")]
        label = name if name == _OURS else f"Celery, Redis, {name}"
        tables.row([label, f"{rates[name]:,.0f}", f"{rates[_OURS] / rates[name]:.2f}x", *cpu])
    own = totals[_OURS]
    print(
        f"\nConversions alone, CPU ms a source: ours {alone['ours']:.1f}, stock libvips {alone['stock libvips']:.1f}."
    )
    print(f"Our worker / stock libvips alone: {own['worker'] / own['sources'] / alone['stock libvips']:.2f}.")
    print(f"API / worker: {own['api'] / own['worker']:.2f}.")


def _run(
    rig: Rig, worker: Process, feed: Callable[[Sequence[Resource]], None], files: list[tuple[str, bytes]]
) -> dict[str, float]:
    sources = rig.stage(files)
    pids = {"worker": worker.pid, "api": rig.api.process.pid, "platform": rig.platform.process.pid}
    before, started = {part: usage.cpu_ms(pid) for part, pid in pids.items()}, time.monotonic()
    feed(sources)
    rig.wait_for_thumbnails(sources)
    seconds = time.monotonic() - started
    return {"seconds": seconds, "sources": len(sources)} | {
        part: usage.cpu_ms(pid) - before[part] for part, pid in pids.items()
    }


def _start_peer(rig: Rig) -> tuple[Process, Callable[[str, Sequence[Resource]], None]]:
    port = free_port()
    redis = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", rig.home]
    rig.enter_context(Process(redis)).wait_for_log("Ready to accept connections")
    url = f"redis://127.0.0.1:{port}"
    command = [sys.executable, "-m", "celery", "-A", "benchmarks.peer_worker", "worker", "--concurrency", 2]
    peer = rig.enter_context(Process(command, rig.environment | {"PEER_BROKER_URL": url}))
    app = rig.enter_context(Celery())
    app.conf.broker_write_url = url
    template = DestinationTemplate(rig.environment["THUMBNAIL_PATH_TEMPLATE"])

    def send(library: str, sources: Sequence[Resource]) -> None:
        """Straight to Redis, so the peer is spared the storage event that ours starts from."""
        for source in sources:
            for order in plan(template, source, SIZES):
                app.send_task("generate", [library, order.message(source).to_message()], ignore_result=True)

    return peer, send


if __name__ == "__main__":
    main()
