"""Tells an outage, which should pause the worker, from one message's bad luck, which should not."""

from functools import partial

from thumbnails import wiring
from thumbnails.clients.channel import open_channel
from thumbnails.clients.credentials import Credential
from thumbnails.clients.storage import Storage
from thumbnails.clients.thumbnail_api import ThumbnailApi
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


class Dependencies:
    def __init__(self, settings: WorkerSettings, identity: Credential) -> None:
        timeout = min(settings.outbound_request_timeout, _MAX_PROBE_SECONDS)
        self._settings = settings
        self._storage = Storage(open_channel(settings.storage_grpc_endpoint), identity, timeout)
        self._api = ThumbnailApi(open_channel(settings.thumbnail_service_grpc_endpoint), identity, timeout)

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
        checks += [*(partial(self._storage_answers, root) for root in storage_roots), self._api_answers]
        checks += [partial(self._metadata_answers, root) for root in storage_roots[:1]]
        return all(answers(check) for check in checks)

    def _token_source_answers(self) -> bool:
        """The token that we hold says nothing of whether a new child can get one."""
        return bool(wiring.service_identity(self._settings).token())

    def _storage_answers(self, root: str) -> bool:
        self._storage.identity_of(root + _NOBODYS_FILE)
        return True

    def _metadata_answers(self, root: str) -> bool:
        self._api.check_metadata(root + _NOBODYS_FILE)
        return True

    def _api_answers(self) -> bool:
        self._api.check_health()
        return True
