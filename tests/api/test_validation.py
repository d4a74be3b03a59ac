"""Bad requests get the contract's message, in its order, before any call to Storage."""

import json
import socket

import grpc
import pytest
from grpc import StatusCode

from tests.api.requests import flat, grpc_association, image_to_image, resource, rest_association
from tests.api.running import ASSOCIATIONS_PATH, THUMBNAILS_PATH

SOURCE = "file-storage://local/a.png"
JSON = {"Content-Type": "application/json"}
METHODS = ["CreateThumbnails", "GetThumbnails", "AssociateThumbnail", "DisassociateThumbnail"]
ROUTES = [
    ("POST", THUMBNAILS_PATH),
    ("GET", THUMBNAILS_PATH),
    ("POST", ASSOCIATIONS_PATH),
    ("DELETE", ASSOCIATIONS_PATH),
]


@pytest.fixture
def api(faulty):
    yield faulty.api
    assert faulty.storage.calls == []


def message_of(response, status=400):
    body = response.json()
    assert (response.status_code, set(body), body["source"]) == (
        status,
        {"source", "error_message"},
        "thumbnail-service",
    )
    return body["error_message"]


def text_of(api, method, **fields):
    code, text = api.refusal(method, **fields)
    assert code is StatusCode.INVALID_ARGUMENT
    return text


@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_rest_checks_the_token_first(api, method, path):
    request = api.http.build_request(method, path, content=b"{")
    del request.headers["Authorization"]
    assert message_of(api.http.send(request), 401).startswith("Missing Authorization header.")
    for header in ("Bearer", "Basic abc", "abc"):
        response = api.http.request(method, path, headers={"Authorization": header})
        assert message_of(response, 401) == "Invalid Authorization header format. Expected 'Bearer <token>'"


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("metadata", [(), (("authorization", "Basic abc"),)])
def test_grpc_checks_the_token_first(api, method, metadata):
    assert api.refusal(method, metadata=metadata) == (
        StatusCode.UNAUTHENTICATED,
        "authentication token is required",
    )


@pytest.mark.parametrize(
    ("changes", "specification", "message"),
    [
        (
            {"thumbnail": resource("", None), "association_target": resource("")},
            {},
            "invalid thumbnail resource: resource_address is required and non-empty",
        ),
        (
            {"thumbnail": resource(SOURCE, " ")},
            {"width": 0},
            "invalid thumbnail resource: resource_identity is required for file resources",
        ),
        (
            {"association_target": resource(SOURCE, None)},
            {},
            "invalid association_target resource: resource_identity is required for file resources",
        ),
        (
            {"target_type": "FOLDER"},
            {},
            "invalid association_target resource: resource_identity must be omitted for folder resources",
        ),
        (
            {"thumbnail": resource("s3://b/a\0.png")},
            {},
            "invalid thumbnail resource: resource_address must not contain a NUL character",
        ),
        (
            {"thumbnail": resource(SOURCE, "i" * 8193)},
            {},
            "invalid thumbnail resource: resource_identity must not exceed 8192 characters",
        ),
        (
            {},
            {"height": 8193, "encoding_format": "JPEG", "quality": 0},
            "specification width and height must both be between 1 and 8192",
        ),
        (
            {},
            {"encoding_format": "WEBP", "quality": 0},
            "specification quality must be between 1 and 100 for JPEG/WebP",
        ),
    ],
)
def test_both_transports_refuse_an_association_alike(api, changes, specification, message):
    assert (
        message_of(api.associate(rest_association(SOURCE, **changes, specification=flat(**specification))))
        == message
    )
    request = grpc_association(SOURCE, **changes, specification=image_to_image(**specification))
    request["target_type"] = f"TARGET_TYPE_{request.get('target_type', 'UNSPECIFIED')}"
    assert text_of(api, "AssociateThumbnail", **request) == message


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"thumbnail": None, "association_target": None}, "thumbnail resource is required"),
        ({"association_target": None, "target_type": 9}, "association_target resource is required"),
        (
            {"target_type": 9, "specification": image_to_image(crop_strategy=0)},
            "Unknown target_type enum value: 9",
        ),
        (
            {"specification": image_to_image(processor_identity=0)},
            ".processor_identity must not be UNSPECIFIED",
        ),
        (
            {"specification": image_to_image(processor_identity=2)},
            ".processor_identity must be IMAGE_TO_IMAGE",
        ),
        ({"specification": image_to_image(processor_identity=77)}, ".processor_identity is invalid"),
        (
            {"specification": image_to_image(encoding_format=0, crop_strategy=0)},
            ".encoding_format must not be UNSPECIFIED",
        ),
        (
            {"specification": image_to_image(transform_type=77), "thumbnail": resource("")},
            ".transform_type is invalid",
        ),
        (
            {"specification": {"manual": {"width": 1}}},
            "specification.manual.encoding_format must not be UNSPECIFIED",
        ),
        ({"specification": {}}, "specification is required"),
    ],
)
def test_grpc_checks_presence_and_enums_of_an_association_first(api, changes, message):
    message = f"specification.image_to_image{message}" if message.startswith(".") else message
    assert text_of(api, "AssociateThumbnail", **grpc_association(SOURCE, **changes)) == message


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"thumbnail": None}, "thumbnail"),
        ({"target_type": "file"}, "target_type"),
        ({"specification": flat(surprise=1)}, "surprise"),
        ({"specification": flat(type="MANUAL")}, "MANUAL"),
        ({"specification": flat(type=None)}, "type"),
        ({"specification": flat(crop_strategy=None)}, "crop_strategy"),
        ({"specification": flat(encoding_format="png")}, "encoding_format"),
        ({"specification": flat(width=-1)}, "width"),
        ({"specification": flat(width="64")}, "width"),
        ({"specification": flat(quality="85")}, "quality"),
        ({"specification": flat(quality=True)}, "quality"),
        ({"specification": flat(quality=10**400)}, "quality"),
    ],
)
def test_json_of_the_wrong_shape_names_the_member(api, changes, fault):
    message = message_of(api.associate(rest_association(SOURCE, **changes)))
    assert message.startswith("invalid JSON body: ")
    assert fault in message


def test_the_transports_check_a_create_request_in_their_own_orders(api):
    bad = {"width": 0, "encoding_format": "JPEG", "quality": 0}
    assert message_of(api.create("", {}, bad)).startswith("specification 1: quality must")
    assert message_of(api.create("", None)).startswith(
        "specifications[0]: only image_to_image specifications"
    )
    assert text_of(api, "CreateThumbnails", specifications=[{}]) == "resource_address must not be empty"
    for specification, start in [
        ({}, "specifications[1]: specification oneof must be set"),
        ({"manual": {}}, "specifications[1]: MANUAL specification is not supported"),
        (
            image_to_image(**bad, crop_strategy=0),
            "specifications[1].image_to_image.crop_strategy must not be UNSPECIFIED",
        ),
        (image_to_image(**bad), "specifications[1].image_to_image.width must"),
        (
            image_to_image(processor_identity=4),
            "specifications[1].image_to_image.processor_identity must be IMAGE_TO",
        ),
    ]:
        request = {"resource_address": SOURCE, "specifications": [image_to_image(), specification]}
        assert text_of(api, "CreateThumbnails", **request).startswith(start)


@pytest.mark.parametrize(
    ("address", "filters", "message"),
    [
        (" ", {"width": 0}, "association_target_resource_address is required"),
        ("a" * 2049, {}, "association_target_resource_address must not exceed 2048 characters"),
        (SOURCE, {"width": 0, "height": 0}, "width must be between 1 and 8192"),
        (SOURCE, {"height": 8193}, "height must be between 1 and 8192"),
    ],
    ids=["blank", "long", "width", "height"],
)
def test_both_transports_refuse_a_read_alike(api, address, filters, message):
    assert message_of(api.get(address, **filters)) == f"invalid query: {message}"
    assert text_of(api, "GetThumbnails", association_target_resource_address=address, **filters) == message


@pytest.mark.parametrize("field", ["specification", "encoding_format", "transform_type", "crop_strategy"])
def test_an_unknown_filter_value_is_refused(api, field):
    assert message_of(api.get(SOURCE, **{field: "MANUAL"})).startswith(f"invalid query: {field}")
    assert text_of(api, "GetThumbnails", **{field: 77}) == f"{field} is invalid"


@pytest.mark.parametrize(
    "query", ["page=2", "width=1&width=2", "width=%FF", "width=NaN", "width=" + "9" * 5000], ids=len
)
def test_a_malformed_query_is_refused(api, query):
    response = api.http.get(f"{THUMBNAILS_PATH}?association_target_resource_address={SOURCE}&{query}")
    assert message_of(response).startswith("invalid query: ")


@pytest.mark.parametrize(("target", "name"), [("", "association_target"), (SOURCE, "thumbnail")])
def test_disassociating_needs_both_addresses(api, target, name):
    message = f"invalid {name}_resource_address: resource_address is required and non-empty"
    assert message_of(api.disassociate(target, " ")) == message
    assert (
        text_of(api, "DisassociateThumbnail", association_target=resource(target), thumbnail=resource(" "))
        == message
    )
    assert text_of(api, "DisassociateThumbnail") == "association_target resource is required"


HOSTILE_BODIES = {
    "empty": b"",
    "not an object": b"[]",
    "not UTF-8": b'{"resource_address": "\xff"}',
    "lone surrogate": b'{"resource_address": "s3://b/\\ud800.png"}',
    "NUL": b'{"resource_address": "s3://b/\\u0000.png"}',
    "NaN": b'{"resource_address": "s3://b/a.png", "ignored": NaN}',
    "infinite": b'{"resource_address": "a", "specifications": [{"image_to_image": {"quality": 1e999}}]}',
    "huge": b'{"resource_address": "a", "specifications": [{"image_to_image": {"width": %s}}]}'
    % (b"9" * 100_000),
    "deep": b'{"ignored": ' + b"[" * 500_000,
    "wide": b'{"resource_address": "a", "specifications": [%s1]}' % (b"1," * 500_000),
    "long address": json.dumps({"resource_address": "a" * 1_000_000}).encode(),
}


@pytest.mark.parametrize("name", HOSTILE_BODIES)
@pytest.mark.parametrize("path", [THUMBNAILS_PATH, ASSOCIATIONS_PATH])
def test_a_hostile_body_gets_a_short_400(api, path, name):
    assert len(message_of(api.http.post(path, content=HOSTILE_BODIES[name], headers=JSON))) < 200


def test_a_message_that_quotes_the_request_is_cut(api):
    message = message_of(api.associate(rest_association(SOURCE, specification=flat(type="x" * 10_000))))
    assert (len(message), message[-3:]) == (4096, "...")


def test_what_the_framework_refuses_has_the_json_shape_too(api):
    oversized = b" " * (2 * 1024 * 1024 + 1)
    assert "2097152" in message_of(api.http.post(THUMBNAILS_PATH, content=oversized, headers=JSON), 413)
    assert "2097152" in message_of(
        api.http.post(THUMBNAILS_PATH, content=iter([oversized]), headers=JSON), 413
    )
    assert "application/json" in message_of(api.http.post(THUMBNAILS_PATH, content=b"{}"), 415)
    assert message_of(api.http.get("/nowhere"), 404)
    assert "8190" in message_of(api.get("a" * 9000))
    wrong_method = api.http.put(THUMBNAILS_PATH)
    assert message_of(wrong_method, 405)
    assert "POST" in wrong_method.headers["Allow"]


@pytest.mark.parametrize(
    "rest",
    [
        "Authorization Bearer {token}\r\n\r\n",
        "Authorization: Bearer {token}\r\nContent-Type: application/json\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
    ],
    ids=["header", "chunk"],
)
def test_broken_http_gets_json_and_its_token_is_not_logged(api, rest):
    with socket.create_connection(("127.0.0.1", api.port), timeout=60) as connection:
        head = f"POST {THUMBNAILS_PATH} HTTP/1.1\r\nHost: a\r\nConnection: close\r\n"
        connection.sendall((head + rest.format(token="a-secret-token")).encode())
        answer = connection.makefile("rb").read()
    assert answer.startswith(b"HTTP/1.1 400")
    assert json.loads(answer.partition(b"\r\n\r\n")[2])["source"] == "thumbnail-service"
    assert "a-secret-token" not in api.process.output


def test_grpc_refuses_bytes_that_are_no_request(api):
    call = api.channel.unary_unary("/nvidia.omniverse.thumbnail.v1alpha.ThumbnailService/GetThumbnails")
    with pytest.raises(grpc.RpcError) as raised:
        call(b"\x0a\x01\xff", metadata=api.platform.authorization, timeout=60)
    assert raised.value.code() is StatusCode.INVALID_ARGUMENT
