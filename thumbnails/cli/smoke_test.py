"""`thumbnails smoke-test`, which `helm test` runs."""

import time

import click
import httpx

from thumbnails.cli.flags import load
from thumbnails.clients.credentials import CredentialError
from thumbnails.domain import address
from thumbnails.domain.association import Association, Resource, TargetType
from thumbnails.domain.specification import Encoding, ManualSpecification
from thumbnails.settings.identity import IdentitySettings
from thumbnails.wiring import service_identity


@click.command()
@click.argument("source")
@click.option("--url", envvar="THUMBNAIL_SERVICE_URL", show_envvar=True, required=True, help="The REST API.")
@click.option("--wait-retries", default=10, help="How often to ask for health before giving up.")
@click.option("--wait-interval", default=5.0, help="Seconds between those attempts.")
@click.option("--request-timeout", default=15.0, help="Seconds for each request.")
def command(source: str, url: str, wait_retries: int, wait_interval: float, request_timeout: float) -> None:
    """Check health, then associate, read and disassociate a made-up thumbnail of the address SOURCE.

    It uses the service identity, writes no file, and exits with 1 at the first step that fails.
    """
    identity = service_identity(load(IdentitySettings))
    try:
        identity.wait_until_ready()
        with httpx.Client(base_url=url, timeout=request_timeout, trust_env=False) as api:
            _wait_for_health(api, wait_retries, wait_interval)
            api.headers["authorization"] = f"Bearer {identity.token()}"
            _round_trip(api, address.canonical(source))
    except (CredentialError, httpx.HTTPError, httpx.InvalidURL) as error:
        raise click.ClickException(str(error)) from None


def _wait_for_health(api: httpx.Client, retries: int, interval_seconds: float) -> None:
    for _ in range(retries - 1):
        try:
            if api.get("/health").is_success:
                break
        except httpx.TransportError as error:
            click.echo(f"waiting: {error}")
        time.sleep(interval_seconds)
    _passed("health", api.get("/health"))


def _round_trip(api: httpx.Client, source: str) -> None:
    # Always the same name, as disassociating leaves the thumbnail's own metadata behind.
    thumbnail = f"{source}.smoke-test.png"
    association = Association(
        Resource(thumbnail, thumbnail),
        Resource(source, source),
        TargetType.FILE,
        ManualSpecification(1, 1, Encoding.PNG),
    )
    target = {"association_target_resource_address": source}
    _passed("associate", api.post("/v1alpha/associations", json=association.to_fields()))
    try:
        listing = api.get("/v1alpha/thumbnails", params=target | {"width": "1"})
        entries = listing.json()["thumbnails"] if listing.is_success else []
        _passed("read", listing, thumbnail in [entry["thumbnail"]["resource_address"] for entry in entries])
    finally:
        removal = api.delete(
            "/v1alpha/associations", params=target | {"thumbnail_resource_address": thumbnail}
        )
    _passed("disassociate", removal, removal.is_success and bool(removal.json()["succeeded"]))


def _passed(step: str, response: httpx.Response, has_right_body: bool = True) -> None:
    if not (response.is_success and has_right_body):
        raise click.ClickException(f"{step} failed: HTTP {response.status_code} {response.text[:500]}")
    click.echo(f"ok  {step}")
