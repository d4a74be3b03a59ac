"""How settings are read, and the kinds of value that several groups share."""

import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, ValidationInfo
from pydantic_settings import BaseSettings, SettingsConfigDict

_UNIT_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_DURATION_PART = r"(\d+(?:\.\d+)?)\s*(ms|s|m|h)\s*"
_ENDPOINT = re.compile(r"(https?://)?(\[[0-9A-Fa-f:.]+\]|[\w.-]+)(:(?P<port>\d{1,5}))?/?")


class SettingsError(Exception):
    """Everything that is wrong with the settings, a line for each variable."""

    def __init__(self, problems: list[str]) -> None:
        super().__init__("\n  ".join(["Invalid settings:", *problems]))
        self.problems = problems


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        frozen=True,
        env_ignore_empty=True,
        enable_decoding=False,
        str_strip_whitespace=True,
        use_attribute_docstrings=True,
        arbitrary_types_allowed=True,
        defer_build=True,
    )

    @classmethod
    def load(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            raise SettingsError([_describe(problem) for problem in error.errors()]) from None


def _describe(problem: Any) -> str:
    """Leaves the value out, since it may be a secret."""
    reason = "is required" if problem["type"] == "missing" else problem["msg"].removeprefix("Value error, ")
    return f"{str(problem['loc'][0]).upper()}: {reason}"


def required_if(is_needed: bool, value: Any, condition: str) -> Any:
    if is_needed and not value:
        raise ValueError(f"is required {condition}")
    return value


def is_on(info: ValidationInfo, field_name: str) -> bool:
    """For a validator: is this earlier switch valid and true?"""
    return info.data.get(field_name) is True


def split_list(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    entries = tuple(entry.strip() for entry in value.split(","))
    if "" in entries:
        raise ValueError("has a blank entry")
    return entries


def _seconds(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = value.strip()
    if text.isdecimal():
        return int(text) / 1000
    if not re.fullmatch(f"(?:{_DURATION_PART})+", text):
        raise ValueError("must be a duration such as 250ms, 2s or 1h, or a whole number of milliseconds")
    return sum(float(number) * _UNIT_SECONDS[unit] for number, unit in re.findall(_DURATION_PART, text))


def _endpoint(text: str) -> str:
    match = _ENDPOINT.fullmatch(text)
    if not match or not (match["port"] or match[1]) or int(match["port"] or 0) > 65535:
        raise ValueError("must be host:port, http://host:port or https://host:port")
    default_port = 443 if match[1] == "https://" else 80
    return text.rstrip("/") if match["port"] else f"{text.rstrip('/')}:{default_port}"


def _upper(value: Any) -> Any:
    return value.strip().upper() if isinstance(value, str) else value


AnyCase = BeforeValidator(_upper)
# In seconds.
Duration = Annotated[float, BeforeValidator(_seconds), Field(gt=0)]
Endpoint = Annotated[str, AfterValidator(_endpoint)]
Port = Annotated[int, Field(ge=0, le=65535)]
TextList = Annotated[tuple[str, ...], BeforeValidator(split_list)]
