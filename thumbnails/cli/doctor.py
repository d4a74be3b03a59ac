"""`thumbnails doctor`"""

import os
from collections.abc import Iterator
from dataclasses import asdict

import click

from thumbnails import wiring
from thumbnails.api.wiring import Service
from thumbnails.cli.operating import json_option, plain_errors, print_json
from thumbnails.cli.text import printable
from thumbnails.clients.rpc import CALL_ERRORS
from thumbnails.domain import events
from thumbnails.operations.checkup import Check, Checkup, Status
from thumbnails.operations.diagnosis import Diagnosis, Verdict
from thumbnails.settings.api import ApiSettings
from thumbnails.settings.base import SettingsError
from thumbnails.settings.worker import WorkerSettings

_COLOURS = {Status.OK: "green", Status.FAILED: "red", Status.NOT_TRIED: "yellow"}


class _Examination:
    def __init__(self, address: str | None) -> None:
        self._address = address
        self.queues: dict[str, str] = {}
        self.diagnosis: Diagnosis | None = None

    def run(self) -> Iterator[Check]:
        # A worker's environment says where the API is, and has no template.
        api_endpoint = os.environ.get("THUMBNAIL_SERVICE_GRPC_ENDPOINT")
        is_worker = api_endpoint and not (self._address or os.environ.get("THUMBNAIL_PATH_TEMPLATE"))
        try:
            settings = WorkerSettings.load() if is_worker else ApiSettings.load()
        except SettingsError as error:
            yield from (Check("settings", Status.FAILED, problem) for problem in error.problems)
            return
        yield Check("settings", Status.OK, "a worker's" if is_worker else "the API's")
        if prefixes := settings.notifications_queue_resource_prefixes:
            self.queues = {
                "storage": events.storage_queue(prefixes).id,
                "worker": events.worker_queue(prefixes).id,
            }
        api = settings if isinstance(settings, ApiSettings) else None
        publisher = settings.notifications_event_aggregation_endpoint if api else None
        if api and not (publisher or api.synchronous_mode):
            yield Check("publish", Status.FAILED, "NOTIFICATIONS_EVENT_AGGREGATION_ENDPOINT is not set")
        yield from Checkup(
            identity=wiring.service_identity(settings),
            storage_endpoint=settings.storage_grpc_endpoint,
            consumer_endpoint=settings.notifications_event_consumer_endpoint,
            publisher_endpoint=publisher,
            api_endpoint=api_endpoint,
            prefixes=prefixes,
            template=api.thumbnail_path_template if api else None,
        ).run()
        if api and self._address:
            service = Service(api)
            try:
                self.diagnosis = service.diagnostician.diagnose(service.store, self._address)
            except CALL_ERRORS as error:
                yield Check(f"examine {self._address}", Status.FAILED, str(error))


@click.command()
@click.argument("address", required=False)
@json_option
def command(address: str | None, as_json: bool) -> None:
    """Check the settings, the token, and each endpoint and grant. Nothing is changed.

    With the ADDRESS of a file, also say why it has no thumbnail. That converts the file here, so it can take as
    much memory as a worker's slot.

    Exits with 1 if a check fails, or if ADDRESS lacks a thumbnail.
    """
    examination, checks = _Examination(address), []
    with plain_errors():
        for check in examination.run():
            checks.append(check)
            if not as_json:
                status = click.style(f"{check.status.replace('_', ' '):<10}", fg=_COLOURS[check.status])
                click.echo(status + printable(": ".join(filter(None, (check.name, check.detail)))))
    diagnosis = examination.diagnosis
    is_well = all(check.status is not Status.FAILED for check in checks)
    is_well &= diagnosis is None or diagnosis.verdict is Verdict.UP_TO_DATE
    if as_json:
        found = {"diagnosis": asdict(diagnosis)} if diagnosis else {}
        print_json(
            {"ok": is_well, "checks": list(map(asdict, checks)), "queues": examination.queues, **found}
        )
    else:
        for role, queue_id in examination.queues.items():
            click.echo(f"{'queue':<10}{role}: {queue_id}")
        if diagnosis:
            click.echo(f"\n{printable(str(address))}\n  {printable(diagnosis.explanation)}")
    raise SystemExit(0 if is_well else 1)
