"""The Storage client against a Storage that, like S3 and Azure, hands large transfers to an HTTP server."""

import gzip
import itertools
import random
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from tests.support.http_server import HttpServer
from thumbnails.clients.channel import open_channel
from thumbnails.clients.credentials import CallerToken
from thumbnails.clients.rpc import Code, RpcFailure
from thumbnails.clients.storage import Storage
from thumbnails.domain.bounds import Bounds
from thumbnails.domain.failures import Failure
from thumbnails.pb import fileobject_service_pb2 as pb
from thumbnails.pb import fileobject_service_pb2_grpc as services

ADDRESS = "s3://bucket/a.png"
DATA = random.Random(1).randbytes(2_500_000)
SIGNED = "/blob?signature=secret"
EXTRA_HEADERS = [{"name": "If-Match", "value": '"1"'}]
admit = Bounds(max_source_bytes=len(DATA)).admit_source


class RedirectingStorage(services.FileObjectServiceServicer):
    def __init__(self, http):
        self.http = http
        self.url = http.url + SIGNED
        self.multipart = False
        self.identity = "v2"
        self.completed = None
        self.aborted = False

    def Read(self, request, context):
        yield pb.ReadResponse(metadata={})
        yield pb.ReadResponse(redirect={"redirect_target_url": self.url, "additional_headers": EXTRA_HEADERS})

    def Write(self, requests, context):
        assert next(requests).params.data_object_size == len(DATA)
        if not self.multipart:
            yield pb.WriteResponse(write_redirect=self._redirect(0))
            return
        upload = {
            "upload_id": "u",
            "first_part_write_redirect": self._redirect(0),
            "maximum_size_per_part": 10**6,
        }
        yield pb.WriteResponse(multipart_upload=upload)

    def UploadPart(self, request, context):
        return pb.UploadPartResponse(part_write_redirects=[self._redirect(request.part_number)])

    def CompleteRedirectUpload(self, request, context):
        return self._complete(request, pb.CompleteRedirectUploadResponse)

    def CompleteMultipartUpload(self, request, context):
        return self._complete(request, pb.CompleteMultipartUploadResponse)

    def AbortMultipartUpload(self, request, context):
        self.aborted = True
        return pb.AbortMultipartUploadResponse()

    def _complete(self, request, response):
        self.completed = request
        return response(resource_info={"resource_identity": {"encoded_identity": self.identity}})

    def _redirect(self, part):
        return pb.WriteRedirectProperties(
            redirect_target_url=f"{self.url}&part={part}",
            method=pb.UPLOAD_METHOD_PUT,
            additional_headers=EXTRA_HEADERS,
            completion_header_names=["ETag", "x-amz-version-id"],
        )


@pytest.fixture
def backend():
    def answer(request):
        return 200, {"etag": request.path[-1], "set-cookie": "a=b"}, DATA if request.method == "GET" else b""

    with HttpServer(answer) as http:
        backend = RedirectingStorage(http)
        server = grpc.server(ThreadPoolExecutor(4))
        services.add_FileObjectServiceServicer_to_server(backend, server)
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        with open_channel(f"http://127.0.0.1:{port}") as channel:
            backend.client = lambda timeout=30: Storage(channel, CallerToken("our-bearer-token"), timeout)
            yield backend
        server.stop(0)
        for request in http.requests:
            assert request.headers["if-match"] == '"1"'
            assert "our-bearer-token" not in str(request.headers)
            assert "cookie" not in request.headers


def test_a_read_follows_its_redirect(backend):
    assert backend.client().read("v1", admit) == DATA


def test_a_read_gives_the_stored_bytes_whatever_their_content_encoding(backend):
    stored = gzip.compress(bytes(10 * len(DATA)))
    backend.http.answer = lambda _: (200, {"content-encoding": "gzip"}, stored)
    assert backend.client().read("v1", admit) == stored


@pytest.mark.parametrize("body", [DATA + b"!", itertools.repeat(DATA)], ids=["declared", "endless"])
def test_a_redirected_read_keeps_the_byte_bound(backend, body):
    backend.http.answer = lambda _: (200, {}, body)
    with pytest.raises(Failure, match="MAX_SOURCE_BYTES"):
        backend.client().read("v1", admit)


def test_a_trickle_keeps_the_deadline(backend):
    backend.http.answer = lambda _: (200, {}, (time.sleep(0.01) or b"." for _ in itertools.count()))
    with pytest.raises(RpcFailure) as raised:
        backend.client(timeout=0.5).read("v1", admit)
    assert raised.value.code is Code.DEADLINE_EXCEEDED


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        ((404, {}, b""), Code.NOT_FOUND),
        ((412, {}, b""), Code.FAILED_PRECONDITION),
        ((403, {}, b""), Code.PERMISSION_DENIED),
        ((503, {}, b""), Code.UNAVAILABLE),
        ((200, {"content-length": "100"}, b"cut short"), Code.UNAVAILABLE),
    ],
)
def test_http_faults_read_as_statuses_and_never_show_the_url(backend, capsys, answer, code):
    backend.http.answer = lambda _: answer
    with pytest.raises(RpcFailure) as raised:
        backend.client().read("v1", admit)
    assert raised.value.code is code
    assert "secret" not in str(raised.value) + capsys.readouterr().out


def test_any_other_scheme_fails_for_good(backend, tmp_path):
    backend.url = (tmp_path / "a.png").as_uri()
    for call in (lambda client: client.read("v1", admit), lambda client: client.write(ADDRESS, DATA)):
        with pytest.raises(RpcFailure, match="scheme") as raised:
            call(backend.client())
        assert not raised.value.retryable


def test_a_write_follows_its_redirect_and_hands_back_the_headers_that_came(backend):
    assert backend.client().write(ADDRESS, DATA) == "v2"
    assert [(request.method, request.body) for request in backend.http.requests] == [("PUT", DATA)]
    assert [(header.name, header.value) for header in backend.completed.additional_headers] == [("ETag", "0")]


def test_a_multipart_write_counts_parts_from_zero(backend):
    backend.multipart = True
    assert backend.client().write(ADDRESS, DATA) == "v2"
    assert b"".join(request.body for request in backend.http.requests) == DATA
    parts = [(part.part_number, part.headers[0].value) for part in backend.completed.parts]
    assert parts == [(0, "0"), (1, "1"), (2, "2")]
    assert not backend.aborted


def test_a_failed_part_aborts_the_upload(backend):
    backend.multipart = True
    backend.http.answer = lambda request: (500 if request.path.endswith("1") else 200, {}, b"")
    with pytest.raises(RpcFailure) as raised:
        backend.client().write(ADDRESS, DATA)
    assert raised.value.retryable
    assert backend.aborted
    assert backend.completed is None


def test_a_write_without_an_identity_is_retryable(backend):
    backend.identity = ""
    with pytest.raises(RpcFailure, match="without a resource identity") as raised:
        backend.client().write(ADDRESS, DATA)
    assert raised.value.retryable
