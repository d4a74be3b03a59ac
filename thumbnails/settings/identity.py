"""The service's own identity."""

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, SecretStr, ValidationInfo, field_validator

from thumbnails.settings.base import Duration, Settings, is_on, required_if


def _json_object(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        raise ValueError("must be a JSON object of strings") from None


JsonStrings = Annotated[dict[str, str], BeforeValidator(_json_object), Field(repr=False)]


class IdentitySettings(Settings):
    enable_client_credentials: bool = False
    """Get the service token from an OpenID provider. Exactly one of the two modes must be on."""
    client_credentials_openid_configuration: str | None = None
    """The provider's discovery URL. Required in this mode."""
    client_id: str | None = None
    """Required with client credentials."""
    client_secret_file: Path | None = None
    """A file that holds the client secret. It is read again for each new token."""
    client_secret: SecretStr | None = None
    """The client secret itself. Give this or the file."""
    client_scope: str = ""
    """The scope to ask for."""
    client_credentials_extra_headers: JsonStrings = Field(default_factory=dict)
    """A JSON object of further headers for the token request."""
    client_credentials_extra_body_params: JsonStrings = Field(default_factory=dict)
    """A JSON object of further form fields for the token request."""
    enable_access_token_file: bool = False
    """Read the service token from a file that something else keeps fresh."""
    access_token_file_path: Path | None = None
    """JSON with `access_token` and `expires_on`. Required in this mode."""
    access_token_file_poll_interval: Duration = 15
    """How often the token file is read again."""

    @field_validator("client_credentials_openid_configuration", "client_id")
    @classmethod
    def _needed_for_client_credentials(cls, value: Any, info: ValidationInfo) -> Any:
        return required_if(is_on(info, "enable_client_credentials"), value, "with ENABLE_CLIENT_CREDENTIALS")

    @field_validator("client_secret")
    @classmethod
    def _one_secret(cls, secret: Any, info: ValidationInfo) -> Any:
        if is_on(info, "enable_client_credentials") and bool(secret) == bool(info.data["client_secret_file"]):
            raise ValueError("exactly one of CLIENT_SECRET and CLIENT_SECRET_FILE must be set")
        return secret

    @field_validator("enable_access_token_file")
    @classmethod
    def _one_mode(cls, enabled: bool, info: ValidationInfo) -> bool:
        if enabled == info.data.get("enable_client_credentials"):
            raise ValueError(
                "exactly one of ENABLE_ACCESS_TOKEN_FILE and ENABLE_CLIENT_CREDENTIALS must be true"
            )
        return enabled

    @field_validator("access_token_file_path")
    @classmethod
    def _needed_for_token_file(cls, value: Any, info: ValidationInfo) -> Any:
        return required_if(is_on(info, "enable_access_token_file"), value, "with ENABLE_ACCESS_TOKEN_FILE")
