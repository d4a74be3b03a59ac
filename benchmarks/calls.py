"""Server CPU for each REST and gRPC call, beside a bare handler: `python -m benchmarks.calls`."""

import copy
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

import click
import httpx

from benchmarks import tables, usage
from benchmarks.rig import Rig
from tests.api.running import Api
from tests.support.processes import Process, free_port

# Each takes a server and the number of the call.
Call = Callable[[Api, int], Any]
_ROOT = "file-storage://local/"
_LISTED = {2: 400, 100: 60, 1000: 8}
_REPEATS = 400


def _resource(name: str) -> dict[str, str]:
    return {"resource_address": _ROOT + name, "resource_identity": f"{_ROOT}{name}?etag=1"}


def _link(target: str, thumbnail: str) -> dict[str, Any]:
    return {"thumbnail": _resource(thumbnail), "association_target": _resource(target)}


def _rest_associate(api: Api, target: str, thumbnail: str) -> None:
    specification = {"type": "MANUAL", "width": 64, "height": 64, "encoding_format": "PNG"}
    api.associate(_link(target, thumbnail) | {"specification": specification}).raise_for_status()


def _calls(source: str) -> dict[tuple[str, str], tuple[int, Call]]:
    """Each disassociation removes what the association before it wrote."""
    manual = {"manual": {"width": 64, "height": 64, "encoding_format": "IMAGE_ENCODING_FORMAT_PNG"}}
    calls: dict[tuple[str, str], Call] = {
        ("Create", "REST"): lambda api, _: api.create(source).raise_for_status(),
        ("Create", "gRPC"): lambda api, _: api.rpc("CreateThumbnails", resource_address=source),
        ("Associate", "REST"): lambda api, n: _rest_associate(api, f"r{api.port}-{n}", "t"),
        ("Associate", "gRPC"): lambda api, n: api.rpc(
            "AssociateThumbnail", **_link(f"g{api.port}-{n}", "t"), specification=manual
        ),
        ("Disassociate", "REST"): lambda api, n: api.disassociate(
            f"{_ROOT}r{api.port}-{n}", _ROOT + "t"
        ).raise_for_status(),
        ("Disassociate", "gRPC"): lambda api, n: api.rpc(
            "DisassociateThumbnail", **_link(f"g{api.port}-{n}", "t")
        ),
    }
    counted = {name: (_REPEATS, call) for name, call in calls.items()}
    for entries, repeats in _LISTED.items():
        name, target = f"Get, {entries:,} entries", f"{_ROOT}has-{entries}"
        counted[name, "REST"] = repeats, lambda api, _, target=target: api.get(target).raise_for_status()
        counted[name, "gRPC"] = (
            repeats,
            lambda api, _, target=target: api.rpc(
                "GetThumbnails", association_target_resource_address=target
            ),
        )
    return counted


def _start_bare(rig: Rig) -> Api:
    """A client like ours, pointed at the bare server."""
    bare, endpoint = copy.copy(rig.api), f"127.0.0.1:{free_port()}"
    bare.port = free_port()
    options = ["--bind", f"127.0.0.1:{bare.port}", "--threads", 32, "--keep-alive", 75, "--no-control-socket"]
    command = [sys.executable, "-m", "gunicorn", "--config", "/dev/null", *options, "benchmarks.bare_api:app"]
    bare.process = rig.enter_context(Process(command, rig.environment | {"GRPC_PORT": endpoint}))
    bare.process.wait_for_log("Booting worker")
    bare.http = httpx.Client(
        base_url=f"http://127.0.0.1:{bare.port}", headers=rig.api.http.headers, timeout=60, trust_env=False
    )
    bare.listed(_ROOT + "nothing")
    bare.channel = rig.platform.channel(endpoint)
    return bare


@click.command()
@click.option("--rounds", default=5)
def main(rounds: int) -> None:
    with Rig() as rig:
        servers = {"ours": rig.api, "bare": _start_bare(rig)}
        for entries in _LISTED:
            for number in range(entries):
                _rest_associate(rig.api, f"has-{entries}", f"t{number}")
        calls = _calls(rig.stage([("a.png", b"")])[0].address)
        spent: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for _ in range(rounds):
            for name, (repeats, call) in calls.items():
                for server, api in servers.items():
                    before = usage.cpu_ms(api.process.pid)
                    for number in range(repeats):
                        call(api, number)
                    spent[name][server] += (usage.cpu_ms(api.process.pid) - before) / repeats / rounds
    print("\n### Calls")
    tables.header(
        [
            "CPU ms a call",
            *(f"{transport}{of}" for transport in ("REST", "gRPC") for of in ("", ", bare", ", ratio")),
        ]
    )
    for name in dict.fromkeys(name for name, _ in calls):
        pairs = [
            (spent[name, transport]["ours"], spent[name, transport]["bare"]) for transport in ("REST", "gRPC")
        ]
        tables.row([name, *(cell for a, b in pairs for cell in (f"{a:.2f}", f"{b:.2f}", f"{a / b:.2f}x"))])


if __name__ == "__main__":
    main()
