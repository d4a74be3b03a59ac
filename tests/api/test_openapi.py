"""The OpenAPI document is valid and true, and Swagger UI shows it without reaching out."""

import hypothesis
import pytest
import schemathesis
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    negative_data_rejection,
    response_schema_conformance,
    status_code_conformance,
)

from thumbnails.api.rest.documentation import document

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
OPERATIONS = [
    (path, method) for path, methods in document()["paths"].items() for method in methods if "v1alpha" in path
]


@pytest.fixture(scope="module")
def schema(api):
    return schemathesis.openapi.from_dict(api.http.get("/api-docs/openapi.json").json())


def test_the_document_is_valid_openapi_3_1(schema):
    schema.validate()
    assert schema.raw_schema["openapi"].startswith("3.1")
    assert list(schema.raw_schema["components"]["securitySchemes"]) == ["bearer_auth"]


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode), ids=lambda mode: mode.value)
@pytest.mark.parametrize(("path", "method"), OPERATIONS)
def test_generated_requests_get_documented_answers(api, schema, source, path, method, mode):
    is_valid = mode is schemathesis.GenerationMode.POSITIVE

    @hypothesis.settings(max_examples=40, suppress_health_check=list(hypothesis.HealthCheck))
    @hypothesis.given(schema[path][method].as_strategy(mode), hypothesis.strategies.booleans())
    def send(case, on_a_real_file):
        if is_valid and on_a_real_file:
            _point_at(source, case.query or case.body)
        checks = CHECKS if is_valid else [*CHECKS, negative_data_rejection]
        case.call_and_validate(
            base_url=api.url, headers=dict(api.platform.authorization), checks=checks, timeout=60
        )

    send()


def _point_at(source, fields):
    """Storage refuses random addresses, which would keep every request from succeeding."""
    for name, value in list(fields.items()):
        if name.endswith("resource_address"):
            fields[name] = source
        elif name in ("thumbnail", "association_target"):
            value.update(resource_address=source, resource_identity="v1")


def test_swagger_ui_lists_the_operations_with_no_outside_request(api, browser):
    page, outside = browser.new_page(), []
    page.route(
        lambda url: not url.startswith(api.url),
        lambda route: (outside.append(route.request.url), route.abort()),
    )
    page.goto(f"{api.url}/swagger-ui")
    page.locator(".opblock").first.wait_for()
    assert (page.locator(".opblock").count(), page.locator(".errors-wrapper").count()) == (6, 0)
    assert not outside
