"""The cases of NVIDIA's public conformance suite, as its contract describes them."""

import pytest
from grpc import StatusCode
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from tests.api.requests import (
    SPECIFICATION,
    grpc_association,
    image_to_image,
    resource,
    rest_association,
    thumbnail_of,
)

SMALL = {**SPECIFICATION, "width": 64, "height": 64}
del SMALL["quality"], SMALL["preserve_aspect_ratio"]
ACCEPTED = [
    {"quality": None},
    {"encoding_format": "PNG", "quality": 200},
    {"encoding_format": "GIF", "quality": 200},
]
REFUSED = [
    ({"width": 0}, "width"),
    ({"encoding_format": "JPEG", "quality": 200}, "quality"),
    ({"encoding_format": "WEBP", "quality": 200}, "quality"),
]


@pytest.mark.parametrize("path", ["/health", "/health/live"])
def test_health_needs_no_token(api, path):
    response = api.http.get(path, headers={"Authorization": ""})
    assert (response.status_code, response.json()) == (200, {"status": "OK"})


@pytest.mark.parametrize(
    "service",
    [
        "",
        "nvidia.omniverse.thumbnail.v1alpha.ThumbnailService",
        "nvidia.omniverse.discovery.capabilities.v2alpha.CapabilitiesService",
    ],
)
def test_grpc_health_is_serving(api, service):
    assert (
        HealthStub(api.channel).Check(HealthCheckRequest(service=service)).status
        == HealthCheckResponse.SERVING
    )


def test_the_document_declares_the_limit_on_specifications_without_a_wrapper(api):
    document = api.http.get("/api-docs/openapi.json").json()
    body = document["paths"]["/v1alpha/thumbnails"]["post"]["requestBody"]["content"]["application/json"]
    schema = document["components"]["schemas"][body["schema"]["$ref"].rpartition("/")[2]]
    assert schema["properties"]["specifications"]["maxItems"] == 1000


def test_rest_associates_lists_and_disassociates_a_thumbnail_that_does_not_exist(api, source):
    thumbnail = thumbnail_of(source)
    response = api.associate(rest_association(source))
    assert (response.status_code, response.content) == (204, b"")
    assert [entry["thumbnail"] for entry in api.listed(source)] == [thumbnail]

    first, again = (api.disassociate(source, thumbnail["resource_address"]) for _ in range(2))
    assert (first.status_code, first.json()) == (200, {"succeeded": [thumbnail], "failed": []})
    assert (again.status_code, again.json()) == (200, {"succeeded": [], "failed": []})
    assert api.listed(source) == []


def test_grpc_associates_and_disassociates(api, source):
    reply = api.rpc("AssociateThumbnail", **grpc_association(source))
    assert [field.name for field, _ in reply.ListFields()] == ["success"]

    request = {"association_target": resource(source), "thumbnail": thumbnail_of(source)}
    first, again = (api.rpc("DisassociateThumbnail", **request) for _ in range(2))
    assert [one.thumbnail.resource_address for one in first.succeeded] == [
        request["thumbnail"]["resource_address"]
    ]
    assert not (first.failed or again.succeeded or again.failed)


@pytest.mark.parametrize("change", [{"association_target": resource(" ", "id")}, {"specification": None}])
def test_an_invalid_association_is_refused_by_status(api, source, change):
    response = api.associate(rest_association(source, **change))
    assert response.status_code == 400
    expected = StatusCode.INVALID_ARGUMENT, response.json()["error_message"]
    assert api.refusal("AssociateThumbnail", **grpc_association(source, **change)) == expected


@pytest.mark.parametrize("change", ACCEPTED)
def test_create_accepts_a_quality_that_does_not_matter(api, source, change):
    response = api.create(source, SMALL | change)
    assert (response.status_code, response.json()["failed"]) == (202, [])
    reply = api.rpc("CreateThumbnails", resource_address=source, specifications=[image_to_image(**change)])
    assert (len(reply.succeeded), len(reply.failed)) == (1, 0)


@pytest.mark.parametrize(("change", "field"), REFUSED)
def test_create_names_the_specification_and_field_at_fault(api, source, change, field):
    response = api.create(source, SMALL | change)
    assert response.status_code == 400
    assert response.json()["error_message"].startswith(f"specification 0: {field} must be between 1 and")
    code, text = api.refusal(
        "CreateThumbnails", resource_address=source, specifications=[image_to_image(**change)]
    )
    assert code is StatusCode.INVALID_ARGUMENT
    assert text.startswith(f"specifications[0].image_to_image.{field} must be between 1 and")


@pytest.mark.parametrize(
    ("address", "count", "message"),
    [
        (" ", 1, "resource_address must not be empty"),
        ("s3://b/a.png", 1001, "specifications must contain at most 1000 entries"),
    ],
)
def test_create_refuses_a_blank_address_and_too_many_specifications(api, address, count, message):
    response = api.create(address, *[SMALL] * count)
    assert (response.status_code, response.json()["error_message"]) == (400, message)
    request = {"resource_address": address, "specifications": [image_to_image()] * count}
    assert api.refusal("CreateThumbnails", **request) == (StatusCode.INVALID_ARGUMENT, message)
