"""Tells an outage, which should pause the worker, from one message's bad luck, which should not."""

from functools import partial
from typing import Any

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from thumbnails import wiring
from thumbnails.clients.channel import open_channel
from thumbnails.clients.credentials import Credential
from thumbnails.clients.rpc import Client
from thumbnails.clients.storage import Storage
from thumbnails.domain import address
from thumbnails.domain.failures import Failure, FailureClass
from thumbnails.settings.worker import WorkerSettings
from thumbnails.transport.probing import Probe, answers

_OUTSIDE_CAUSES = {
    FailureClass.CREDENTIAL,
    FailureClass.DOWNLOAD,
    FailureClass.UPLOAD,
    FailureClass.ASSOCIATE,
}
_MAX_PROBE_SECONDS = 5
# Asking about the failed object itself would let one broken object pause the worker for good.
_NOBODYS_FILE = ".thumbnail-worker-probe"


class _Health(Client):
    def __init__(self, channel: grpc.Channel, credential: Credential, timeout_seconds: float) -> None:
        super().__init__(credential, timeout_seconds)
        self._stub: Any = HealthStub(channel)

    def is_serving(self) -> bool:
        reply = self._call("Check", lambda options: self._stub.Check(HealthCheckRequest(), **options))
        return bool(reply.status == HealthCheckResponse.SERVING)


class Dependencies:
    def __init__(self, settings: WorkerSettings, identity: Credential) -> None:
        timeout = min(settings.outbound_request_timeout, _MAX_PROBE_SECONDS)
        self._settings = settings
        self._storage = Storage(open_channel(settings.storage_grpc_endpoint), identity, timeout)
        self._api = _Health(open_channel(settings.thumbnail_service_grpc_endpoint), identity, timeout)

    def probe_for(self, failure: Failure, source: str, destination: str) -> Probe | None:
        if failure.failure_class not in _OUTSIDE_CAUSES:
            return None
        prefixes = self._settings.notifications_queue_resource_prefixes
        roots = [prefix for prefix in prefixes if address.is_under(source, prefix)][:1]
        if failure.failure_class is FailureClass.UPLOAD and (url := address.parse(destination)):
            roots.append(f"{url.protocol}//{url.host}/")
        return partial(self._all_answer, roots, failure.failure_class is FailureClass.CREDENTIAL)

    def _all_answer(self, storage_roots: list[str], with_token_source: bool) -> bool:
        checks: list[Probe] = [self._token_source_answers] if with_token_source else []
        checks += [*(partial(self._storage_answers, root) for root in storage_roots), self._api.is_serving]
        return all(answers(check) for check in checks)

    def _token_source_answers(self) -> bool:
        """The token that we hold says nothing of whether a new child can get one."""
        return bool(wiring.service_identity(self._settings).token())

    def _storage_answers(self, root: str) -> bool:
        self._storage.identity_of(root + _NOBODYS_FILE)
        return True
