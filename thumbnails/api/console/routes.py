"""Everything here is read with the viewer's token. The pages themselves hold no data, and need none."""

import re
import threading
from dataclasses import asdict, replace
from functools import partial
from typing import Annotated

from flask import Blueprint, Response, redirect
from pydantic import BaseModel, StringConstraints
from werkzeug.exceptions import UnsupportedMediaType
from werkzeug.wrappers import Response as AnyResponse

from thumbnails.api.rest.exchange import callers_token, query_as, refused, reply
from thumbnails.api.wiring import Service
from thumbnails.clients.credentials import CallerToken
from thumbnails.clients.listing import Listing
from thumbnails.clients.rpc import Code, RpcFailure
from thumbnails.domain import address
from thumbnails.domain.bounds import MIB, Bounds
from thumbnails.domain.events import StorageEvent
from thumbnails.operations import gallery
from thumbnails.service.errors import Reason, Refusal, callers_fault
from thumbnails.service.store import Store
from thumbnails.settings.api import ApiSettings

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
# Anyone can associate any file, so the bytes decide. None of these four can hold a script, as SVG can.
_SIGNATURES = re.compile(
    rb"(?P<png>\x89PNG\r\n\x1a\n)|(?P<jpeg>\xff\xd8\xff)|(?P<gif>GIF8[79]a)|(?P<webp>RIFF.{4}WEBP)", re.DOTALL
)
_MAX_IMAGE_BYTES = 8 * MIB
# The API's pod is small, so it tries only small conversions, one at a time.
_TRIAL_ALLOWANCE = Bounds(16 * MIB, 2**62, 64 * MIB)
_TRIAL_WAIT_SECONDS = 5

_Address = Annotated[str, StringConstraints(min_length=1, max_length=2048)]


class _About(BaseModel):
    address: _Address


class _FolderQuery(_About):
    after: _Address | None = None
    before: _Address | None = None


class Console:
    def __init__(self, settings: ApiSettings, service: Service) -> None:
        self._settings, self._service = settings, service
        self._roots = [address.canonical(prefix) for prefix in settings.notifications_queue_resource_prefixes]
        connections = service.connections
        self._listing = Listing(
            connections.storage_channel, connections.identity, settings.storage_grpc_request_timeout
        )
        self._diagnostician = replace(service.diagnostician, allowance=_TRIAL_ALLOWANCE)
        self._trial = threading.Lock()

    def blueprint(self) -> Blueprint:
        blueprint = Blueprint("console", __name__, "static", url_prefix="/console")
        blueprint.add_url_rule("", "page", partial(blueprint.send_static_file, "index.html"))
        blueprint.get("/")(_without_slash)
        for route in (self.overview, self.folder, self.image, self.diagnosis):
            blueprint.get(f"/api/{route.__name__}")(route)
        blueprint.after_request(_guarded)
        blueprint.register_error_handler(RpcFailure, _storage_failed)
        return blueprint

    def overview(self) -> Response:
        listing = self._viewers_listing()
        candidates = self._roots or listing.top_level_folders()
        roots = [{"address": root, "name": root} for root in candidates if listing.may_list(root)]
        return reply({"roots": roots, "flower_url": self._settings.console_flower_url if roots else None})

    def folder(self) -> Response:
        listing, query = self._viewers_listing(), query_as(_FolderQuery)
        folder = address.canonical(query.address).removesuffix("/") + "/"
        page = listing.children_of(folder, partial(gallery.page_of, after=query.after, before=query.before))
        skip = self._service.eligibility.reason_to_skip
        files = [each for each in page.addresses if not each.endswith("/")]
        return reply(
            {
                "trail": [_named(each) for each in gallery.trail_to(folder, self._roots)],
                "folders": [_named(each) for each in page.addresses if each.endswith("/")],
                "files": [{**_named(each), "is_eligible": not skip(StorageEvent(each))} for each in files],
                "offset": page.offset,
                "total": page.total,
            }
        )

    def image(self) -> Response:
        store = self._viewers_store()
        content = store.objects.read_address(address.canonical(query_as(_About).address), _admit_image)
        if not (kind := _SIGNATURES.match(content)):
            raise UnsupportedMediaType("the file is not a PNG, JPEG, GIF or WebP image")
        return Response(content, content_type=f"image/{kind.lastgroup}")

    def diagnosis(self) -> Response:
        store, source = self._viewers_store(), address.canonical(query_as(_About).address)
        # Even "outside the prefixes" is said only to someone whom Storage lets see the file.
        store.objects.identity_of(source)
        if not self._trial.acquire(timeout=_TRIAL_WAIT_SECONDS):
            raise Refusal(Reason.TRY_AGAIN, "Another file is being examined. Try again in a moment.")
        try:
            return reply(asdict(self._diagnostician.diagnose(store, source)))
        finally:
            self._trial.release()

    def _viewers_store(self) -> Store:
        return self._service.store.for_caller(callers_token())

    def _viewers_listing(self) -> Listing:
        return self._listing.acting_as(CallerToken(callers_token()))


def _named(resource_address: str) -> dict[str, str]:
    return {"address": resource_address, "name": gallery.name_of(resource_address)}


def _admit_image(size_bytes: int) -> None:
    if size_bytes > _MAX_IMAGE_BYTES:
        raise Refusal(
            Reason.UNPROCESSABLE, f"the console shows images of up to {_MAX_IMAGE_BYTES // MIB} MiB"
        )


def _without_slash() -> AnyResponse:
    return redirect("../console")


def _guarded(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _storage_failed(failure: RpcFailure) -> Response:
    missing = failure.code is Code.NOT_FOUND and Refusal(Reason.NOT_FOUND, "Storage has no such file")
    unavailable = Refusal(Reason.STORAGE_UNAVAILABLE, "Storage service is unavailable")
    return refused(callers_fault(failure) or missing or unavailable)
