"""Builds, from settings, the parts that every kind of process needs."""

from collections.abc import Callable
from functools import partial

from thumbnails.clients.identity import ServiceIdentity
from thumbnails.clients.token_sources import ClientCredentials, TokenFile, read_secret
from thumbnails.settings.identity import IdentitySettings
from thumbnails.settings.telemetry import TelemetrySettings
from thumbnails.telemetry import export
from thumbnails.telemetry.logs import start_logs


def service_identity(settings: IdentitySettings) -> ServiceIdentity:
    if settings.enable_access_token_file and settings.access_token_file_path:
        return ServiceIdentity(
            TokenFile(settings.access_token_file_path, settings.access_token_file_poll_interval)
        )
    return ServiceIdentity(
        ClientCredentials(
            discovery_url=str(settings.client_credentials_openid_configuration),
            client_id=str(settings.client_id),
            client_secret=_client_secret(settings),
            scope=settings.client_scope,
            extra_headers=settings.client_credentials_extra_headers,
            extra_form=settings.client_credentials_extra_body_params,
        )
    )


def _client_secret(settings: IdentitySettings) -> Callable[[], str]:
    if settings.client_secret:
        return settings.client_secret.get_secret_value
    return partial(read_secret, str(settings.client_secret_file))


def start_telemetry(settings: TelemetrySettings, service_name: str, *, with_metrics: bool = True) -> None:
    """Once in each process. A worker's children leave metrics to their parent."""
    start_logs(settings.log_threshold)
    if settings.traces_endpoint:
        export.start_traces(service_name, settings.traces_endpoint)
    if with_metrics:
        export.start_metrics(service_name, settings.metrics_endpoint)
