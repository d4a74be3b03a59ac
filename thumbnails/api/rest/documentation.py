"""The OpenAPI 3.1 document, and Swagger UI to read it with."""

from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from typing import Any

from flask import Flask
from flask_swagger_ui import get_swaggerui_blueprint  # type: ignore[import-untyped]
from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema

from thumbnails.api.rest import shapes
from thumbnails.api.rest.exchange import reply
from thumbnails.api.rest.operations import ASSOCIATIONS, THUMBNAILS

_DOCUMENT_PATH = "/api-docs/openapi.json"
_REFERENCE = "#/components/schemas/{model}"

# For each status: what it means, and the shape of its body.
_Replies = dict[int, tuple[str, type[BaseModel] | None]]


def _errors(meanings: dict[int, str]) -> _Replies:
    return {status: (meaning, shapes.ErrorResponse) for status, meaning in meanings.items()}


_ANY_REQUEST = _errors({400: "The request is invalid.", 401: "The token is missing or rejected."})
_ANY_BODY = _errors({408: "The body stalled.", 413: "The body is over 2 MiB.", 415: "The body is not JSON."})
_DENIED = _errors({403: "Storage denied access."})


@dataclass(frozen=True, slots=True)
class _Operation:
    method: str
    path: str
    id: str
    summary: str
    replies: _Replies
    body: type[BaseModel] | None = None
    query: type[BaseModel] | None = None
    common_replies: _Replies = field(default_factory=_ANY_REQUEST.copy)


_OPERATIONS = [
    _Operation(
        "post",
        THUMBNAILS,
        "createThumbnails",
        "Make thumbnails of a file",
        {
            200: ("Synchronous mode: at least one thumbnail was made.", shapes.CreateResponse),
            202: (
                "At least one thumbnail was ordered. List the file's thumbnails to see it.",
                shapes.CreateResponse,
            ),
            **_ANY_BODY,
            **_DENIED,
            **_errors({404: "There is no such file.", 502: "Nothing could be ordered."}),
            **_errors(
                {422: "Synchronous mode: the file cannot be converted.", 503: "Synchronous mode: try again."}
            ),
        },
        body=shapes.CreateRequest,
    ),
    _Operation(
        "get",
        THUMBNAILS,
        "getThumbnails",
        "List the thumbnails of a file or folder",
        {
            200: ("Up to 1,000 entries, sorted by thumbnail address.", shapes.GetResponse),
            **_DENIED,
            **_errors({502: "Storage is unavailable."}),
        },
        query=shapes.GetQuery,
    ),
    _Operation(
        "post",
        ASSOCIATIONS,
        "associateThumbnail",
        "Record that a thumbnail shows a file or folder",
        {204: ("It is recorded.", None), **_ANY_BODY, **_errors({500: "Storage failed, or denied access."})},
        body=shapes.AssociateRequest,
    ),
    _Operation(
        "delete",
        ASSOCIATIONS,
        "disassociateThumbnail",
        "Remove a thumbnail from a file or folder, leaving the thumbnail's file",
        {
            200: ("It is removed, or was not associated.", shapes.DisassociateResponse),
            502: ("Storage failed, or denied access.", shapes.DisassociateResponse),
        },
        query=shapes.DisassociateQuery,
    ),
    _Operation(
        "get",
        "/health",
        "healthCheck",
        "Readiness",
        {200: ("Ready.", shapes.HealthResponse), 503: ("gRPC is not being served.", shapes.HealthResponse)},
        common_replies={},
    ),
    _Operation(
        "get",
        "/health/live",
        "liveHealthCheck",
        "Liveness",
        {200: ("Alive.", shapes.HealthResponse)},
        common_replies={},
    ),
]


def add_to(app: Flask) -> None:
    app.add_url_rule(_DOCUMENT_PATH, "openapi", lambda: reply(document()))
    # The stock layout has a badge that sends the document's address to swagger.io.
    options = {
        "app_name": "Thumbnail API",
        "layout": "BaseLayout",
        "validatorUrl": None,
        "oauth2RedirectUrl": "",
    }
    app.register_blueprint(get_swaggerui_blueprint("/swagger-ui", _DOCUMENT_PATH, options))
    # A redirect to the name with a slash would lose the scheme behind a proxy that ends TLS.
    app.add_url_rule("/swagger-ui", "swagger_ui.show")


@cache
def document() -> dict[str, Any]:
    paths: dict[str, dict[str, Any]] = {}
    models = {operation.body for operation in _OPERATIONS}
    for operation in _OPERATIONS:
        paths.setdefault(operation.path, {})[operation.method] = _describe(operation)
        models.update(model for _, model in (operation.replies | operation.common_replies).values())
    _, definitions = models_json_schema(
        [(model, "validation") for model in models if model],
        ref_template=_REFERENCE,
        schema_generator=_Schemas,
    )
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Thumbnail API",
            "version": version("thumbnails"),
            "description": "Thumbnails for Omniverse Storage. Your token goes to Storage, which judges it.",
        },
        "paths": paths,
        "components": {
            "schemas": definitions["$defs"],
            "securitySchemes": {"bearer_auth": {"type": "http", "scheme": "bearer"}},
        },
    }


class _Schemas(GenerateJsonSchema):
    """An optional member is described by its own type. Clients look for `maxItems` there, not under an `anyOf`."""

    def nullable_schema(self, schema: Any) -> JsonSchemaValue:
        inner = self.generate_inner(schema["schema"])
        return (
            {**inner, "type": [inner["type"], "null"]}
            if "type" in inner
            else {"anyOf": [inner, {"type": "null"}]}
        )

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        described = super().default_schema(schema)
        return {name: value for name, value in described.items() if (name, value) != ("default", None)}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


class _ParameterSchemas(_Schemas):
    def nullable_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])


def _describe(operation: _Operation) -> dict[str, Any]:
    needs_token = operation.path in (THUMBNAILS, ASSOCIATIONS)
    described: dict[str, Any] = {
        "operationId": operation.id,
        "summary": operation.summary,
        "tags": [operation.path.rpartition("/")[2] if needs_token else "health"],
        "security": [{"bearer_auth": []}] if needs_token else [],
        "responses": {
            str(status): {"description": meaning, **(_content(model) if model else {})}
            for status, (meaning, model) in sorted((operation.replies | operation.common_replies).items())
        },
    }
    if operation.body:
        described["requestBody"] = {"required": True, **_content(operation.body)}
    if operation.query:
        query = operation.query.model_json_schema(ref_template=_REFERENCE, schema_generator=_ParameterSchemas)
        described["parameters"] = [
            {
                "name": name,
                "in": "query",
                "required": name in query["required"],
                "description": schema.pop("description", ""),
                "schema": schema,
            }
            for name, schema in query["properties"].items()
        ]
    return described


def _content(model: type[BaseModel]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": {"$ref": _REFERENCE.format(model=model.__name__)}}}}
