"""Kill processes at random while sources stream in, then check that every thumbnail is there, once."""

import json
import random
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import click
import httpx
from PIL import Image

from benchmarks import usage
from tests.support.platform import Platform
from tests.support.processes import THUMBNAILS, Process, clean_environment, free_port
from tests.support.waiting import wait_until
from thumbnails.clients.channel import open_channel
from thumbnails.clients.credentials import CallerToken
from thumbnails.clients.storage import Storage
from thumbnails.local.storage.addresses import THUMBNAILS as THUMBNAIL_ROOT

SIZES = (256, 512)
MOST_GROWTH_MIB = 10
# The shortest waits that the settings allow, so that the run takes minutes and not hours.
QUICK = {
    "REDELIVERY_RECYCLE_INTERVAL": "5s",
    "NACK_REDELIVERY_DELAY_SECS": 5,
    "RECONNECT_BASE_BACKOFF_SECONDS": 1,
    "MAX_RECONNECT_BACKOFF_SECONDS": 2,
}


class Deployment(ExitStack):
    """The platform, the API and some workers. The first worker is never killed: its memory is the one watched."""

    def __init__(self, home: Path, workers: int) -> None:
        super().__init__()
        self.platform = self.enter_context(Platform(home))
        rest_port, grpc_endpoint = free_port(), f"127.0.0.1:{free_port()}"
        self.url = f"http://127.0.0.1:{rest_port}"
        self.environment = self.platform.environment(
            **QUICK,
            PORT=rest_port,
            GRPC_PORT=grpc_endpoint,
            THUMBNAIL_SERVICE_GRPC_ENDPOINT=grpc_endpoint,
            HEALTH_PORT=0,
        )
        self.made = 0
        self.processes: dict[str, Process] = {}
        self.callback(self._end_all)
        for name in ["api", *(f"worker {number}" for number in range(workers))]:
            self._start(name)
        for process in self.processes.values():
            process.wait_for_log("Consuming from the durable queue")
        self.victims = ["platform", *(name for name in self.processes if name != "worker 0")]

    def kill_and_restart(self, name: str) -> None:
        if name == "platform":
            self.platform.kill()
            self.platform.start()
        else:
            self._end(name)
            self._start(name)

    def backlog(self) -> int:
        return sum(map(self.platform.queue_length, self.platform.queue_ids()))

    def watched_memory_mib(self) -> float:
        return usage.heap_mib(self.processes["worker 0"].pid)

    def replay_dead_letters(self) -> None:
        environment = clean_environment(**self.environment)
        subprocess.run(
            [*THUMBNAILS, "dead-letters", "replay"], env=environment, check=True, capture_output=True
        )

    def _start(self, name: str) -> None:
        self.processes[name] = Process([*THUMBNAILS, name.split()[0]], self.environment)

    def _end(self, name: str) -> None:
        process = self.processes.pop(name)
        process.close()  # SIGKILL
        self.made += len(process.logs("Thumbnail generated and associated"))

    def _end_all(self) -> None:
        for name in list(self.processes):
            self._end(name)


def colour_of(number: int) -> tuple[int, int, int]:
    return number % 32 * 8, number // 32 % 32 * 8, number // 1024 % 32 * 8


def name_of(number: int) -> str:
    return f"{number // 100}/{number}.jpg"


def add_source(root: Path, number: int) -> None:
    path = root / name_of(number)
    path.parent.mkdir(exist_ok=True)
    Image.new("RGB", (640, 480), colour_of(number)).save(path)


def run_chaos(
    deployment: Deployment, sources: int, rate: float, dice: random.Random
) -> tuple[Counter[str], list[float]]:
    """Until every source is in and the queues are empty. Returns the kills, and the memory seen before each."""
    kills: Counter[str] = Counter()
    memory, added, started = [], 0, time.monotonic()
    while added < sources or deployment.backlog():
        next_kill = time.monotonic() + dice.uniform(2, 5)
        while time.monotonic() < next_kill:
            if added < min(sources, (time.monotonic() - started) * rate):
                add_source(deployment.platform.root, added)
                added += 1
            else:
                time.sleep(0.01)
        memory.append(deployment.watched_memory_mib())
        victim = dice.choice(deployment.victims)
        deployment.kill_and_restart(victim)
        kills[victim.split()[0]] += 1
        click.echo(f"{added} sources in, {deployment.backlog()} messages waiting; killed {victim}", err=True)
    return kills, memory


def settle(deployment: Deployment) -> None:
    """A file on disk is announced a moment later, so the queues have to stay empty for a while."""
    last_busy = time.monotonic()

    def is_quiet() -> bool:
        nonlocal last_busy
        if deployment.backlog():
            last_busy = time.monotonic()
        return time.monotonic() - last_busy > 5

    wait_until(is_quiet, "the queues to empty", timeout=900, interval=0.2)


def checker(deployment: Deployment, client: httpx.Client) -> Callable[[int], bool]:
    platform = deployment.platform
    storage = Storage(open_channel(platform.storage_endpoint), CallerToken(platform.token), 30)

    def is_right(number: int) -> bool:
        """One entry for each size, naming the stored thumbnail's current version, which shows this source."""
        query = {"association_target_resource_address": platform.address(name_of(number))}
        entries = client.get("/v1alpha/thumbnails", params=query).raise_for_status().json()["thumbnails"]
        widths = []
        for thumbnail in (entry["thumbnail"] for entry in entries):
            if storage.identity_of(thumbnail["resource_address"]) != thumbnail["resource_identity"]:
                return False
            with Image.open(
                platform.thumbnails / thumbnail["resource_address"].removeprefix(THUMBNAIL_ROOT)
            ) as picture:
                centre = picture.convert("RGB").getpixel((picture.width // 2, picture.height // 2))
                widths.append(picture.width)
            if any(abs(seen - drawn) > 3 for seen, drawn in zip(centre, colour_of(number), strict=True)):
                return False
        return tuple(sorted(widths)) == SIZES

    return is_right


@click.command()
@click.option("--sources", default=5000)
@click.option("--workers", default=3)
@click.option("--rate", default=40.0, help="Sources added each second.")
@click.option("--seed", default=1)
def main(sources: int, workers: int, rate: float, seed: int) -> None:
    with tempfile.TemporaryDirectory() as home, Deployment(Path(home), workers) as deployment:
        platform, started = deployment.platform, time.monotonic()
        kills, memory = run_chaos(deployment, sources, rate, random.Random(seed))
        settle(deployment)
        if dead_letters := len(platform.dead_letters()):
            deployment.replay_dead_letters()
            settle(deployment)
        seconds = time.monotonic() - started
        with httpx.Client(base_url=deployment.url, headers=platform.authorization, trust_env=False) as client:
            is_right = checker(deployment, client)
            wrong = [name_of(number) for number in range(sources) if not is_right(number)]
        files = sum(
            not path.name.startswith(".") for path in platform.thumbnails.rglob("*") if path.is_file()
        )
        warm, last = memory[len(memory) // 4], deployment.watched_memory_mib()
    figures = {
        "seconds": round(seconds),
        "kills": kills,
        "dead letters replayed": dead_letters,
        "sources with a missing, doubled or wrong thumbnail": len(wrong),
        "thumbnail files": files,
        "conversions logged": deployment.made,
        "MiB of the worker never killed, a quarter in and at the end": [round(warm), round(last)],
    }
    click.echo(json.dumps(figures, indent=2))
    if wrong or files != sources * len(SIZES) or last - warm > MOST_GROWTH_MIB:
        raise click.ClickException(f"the soak failed; the first wrong sources: {wrong[:10]}")


if __name__ == "__main__":
    main()
