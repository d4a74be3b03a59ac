"""Reading a request and writing a reply."""

from typing import Any, TypeVar
from urllib.parse import parse_qsl

from flask import Response, request
from gunicorn.http.errors import ParseException
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json, to_json
from werkzeug.exceptions import RequestEntityTooLarge, RequestTimeout, UnsupportedMediaType

from thumbnails.api.statuses import MAX_REQUEST_BYTES, STATUSES, bearer_token
from thumbnails.service.errors import Reason, Refusal, invalid
from thumbnails.service.validation import check_specification_count

Shape = TypeVar("Shape", bound=BaseModel)

BAD_QUERY = "invalid query: "
_BAD_BODY = "invalid JSON body: "
_HEADERS_BY_REASON = {
    Reason.UNAUTHENTICATED: {"WWW-Authenticate": "Bearer"},
    Reason.TRY_AGAIN: {"Retry-After": "5"},
}


def callers_token() -> str:
    header = request.environ.get("HTTP_AUTHORIZATION")
    if header is None:
        raise Refusal(
            Reason.UNAUTHENTICATED,
            "Missing Authorization header. Include 'Authorization: Bearer <your-token>' in request headers",
        )
    if token := bearer_token(header):
        return token
    raise Refusal(Reason.UNAUTHENTICATED, "Invalid Authorization header format. Expected 'Bearer <token>'")


def body_as(shape: type[Shape]) -> Shape:
    if not request.is_json:
        raise UnsupportedMediaType("the request needs 'Content-Type: application/json'")
    try:
        data = from_json(_body(), allow_inf_nan=False)
    except ValueError as error:
        raise invalid(f"{_BAD_BODY}{error}") from None
    return _validated(shape, data, _BAD_BODY)


def query_as(shape: type[Shape]) -> Shape:
    try:
        pairs = parse_qsl(request.query_string.decode(), keep_blank_values=True, errors="strict")
    except UnicodeDecodeError:
        raise invalid(f"{BAD_QUERY}it is not UTF-8") from None
    parameters: dict[str, str] = {}
    for name, value in pairs:
        if name in parameters and name in shape.model_fields:
            raise invalid(f"{BAD_QUERY}{name} is given twice")
        parameters[name] = value
    return _validated(shape, parameters, BAD_QUERY)


def reply(body: Any, status: int = 200) -> Response:
    # Stored values come from anyone, and JSON has no NaN.
    return Response(to_json(body, inf_nan_mode="null"), status, content_type="application/json")


def refused(refusal: Refusal) -> Response:
    response = reply(error_body(str(refusal)), STATUSES[refusal.reason].http)
    response.headers.update(_HEADERS_BY_REASON.get(refusal.reason, {}))
    return response


def error_body(message: str) -> dict[str, str]:
    return {"source": "thumbnail-service", "error_message": message}


def _body() -> bytes:
    too_large = RequestEntityTooLarge(f"the request body must not exceed {MAX_REQUEST_BYTES} bytes")
    if (request.content_length or 0) > MAX_REQUEST_BYTES:
        raise too_large
    try:
        body = request.stream.read(MAX_REQUEST_BYTES + 1)
    except TimeoutError:
        raise RequestTimeout("the request body did not arrive in time") from None
    except (OSError, ParseException):
        raise invalid(f"{_BAD_BODY}it was cut off or wrongly chunked") from None
    if len(body) > MAX_REQUEST_BYTES:
        raise too_large
    return body


def _validated(shape: type[Shape], data: Any, label: str) -> Shape:
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        problem = error.errors(include_url=False, include_input=False)[0]
    if problem["type"] == "too_long":
        check_specification_count(problem["ctx"]["actual_length"])
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in problem["loc"])
    text = "Input should be an object" if problem["type"] == "model_type" else problem["msg"]
    raise invalid(f"{label}{place.removeprefix('.')}: {text}" if place else label + text)
