"""The API process's CPU for each call, beside bare handlers, and for each source that it sees through.

Run from the checkout: python -m benchmarks.api_calls
"""

import os
import sys
import tempfile
import time
from functools import partial

import click

from tests.api.playing_worker import carry_out, ordered
from tests.api.requests import grpc_association, resource, rest_association, thumbnail_of
from tests.api.running import Api
from tests.api.watching import Events, as_value, own_store
from tests.support.platform import Platform
from tests.support.processes import free_port
from tests.support.tools import CHECKOUT

ROUNDS = 3


def cpu_ms(api, work, items):
    """For each item, with what the calls leave for the background."""
    [worker] = api.process.descendants()
    before = sum(worker.cpu_times()[:2])
    for item in items:
        work(item)
    time.sleep(0.1)
    return (sum(worker.cpu_times()[:2]) - before) * 1000 / len(items)


def calls_on(api):
    def rpc_get(target):
        return api.rpc("GetThumbnails", association_target_resource_address=target)

    def rest_disassociate(target):
        return api.disassociate(target, thumbnail_of(target)["resource_address"]).raise_for_status()

    def rpc_disassociate(target):
        return api.rpc(
            "DisassociateThumbnail", association_target=resource(target), thumbnail=thumbnail_of(target)
        )

    return {
        "REST create": lambda target: api.create(target).raise_for_status(),
        "REST associate": lambda target: api.associate(rest_association(target)).raise_for_status(),
        "REST get": api.listed,
        "REST disassociate": rest_disassociate,
        "gRPC create": lambda target: api.rpc("CreateThumbnails", resource_address=target),
        "gRPC associate": lambda target: api.rpc("AssociateThumbnail", **grpc_association(target)),
        "gRPC get": rpc_get,
        "gRPC disassociate": rpc_disassociate,
    }


def see_through(api, store, events, source):
    store.objects.write(source, b"a picture")
    for message in ordered(events, source):
        carry_out(api, store, message)


@click.command()
@click.option("--calls", default=200, help="Of each kind, in each of three rounds.")
def main(calls):
    with tempfile.TemporaryDirectory() as home, Platform(home) as platform:
        store, port = own_store(platform), free_port()
        files = [platform.address(f"{number}.usd") for number in range(calls)]
        for file in files:
            store.objects.write(file, b"a scene")
        crowded = {count: platform.address(f"crowded-{count}") for count in (100, 1000)}
        for count, target in crowded.items():
            for number in range(count):
                value = as_value(rest_association(target, thumbnail=resource(f"{target}.{number}")))
                store.metadata.update(target, f"thumbnail_128x128_PNG_{number}", value)
        options = [
            f"--config={os.devnull}",
            "--no-control-socket",
            "--threads=32",
            f"--bind=127.0.0.1:{port}",
        ]
        bare_command = [sys.executable, "-m", "gunicorn", *options, "benchmarks.bare_api:app"]
        with (
            Api(platform) as ours,
            Api(platform, bare_command, CHECKOUT, TOKEN=platform.token, PORT=port) as bare,
        ):
            spent = {}
            for _ in range(ROUNDS):
                for api in (ours, bare):
                    for name, call in calls_on(api).items():
                        spent.setdefault(name, {}).setdefault(api, []).append(cpu_ms(api, call, files))
                        for count, target in crowded.items() if name.endswith("get") else ():
                            figures = spent.setdefault(f"{name}, {count} entries", {}).setdefault(api, [])
                            figures.append(cpu_ms(api, call, [target] * max(2, 20 * calls // count)))
            print(f"{'CPU ms, the least of 3 rounds':30}{'ours':>8}{'bare':>8}{'ratio':>8}")
            for name, figures in spent.items():
                mine, peers = min(figures[ours]), min(figures[bare])
                print(f"{name:30}{mine:8.2f}{peers:8.2f}{mine / peers:8.2f}")
            with Events(platform) as events:
                sources = [platform.address(f"{number}.png") for number in range(calls)]
                per_source = cpu_ms(ours, partial(see_through, ours, store, events), sources)
            print(f"{'One source, two sizes':30}{per_source:8.2f}")


if __name__ == "__main__":
    main()
