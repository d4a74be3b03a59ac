"""An OpenID provider on loopback that knows one client."""

import json
from urllib.parse import parse_qsl

from tests.support.http_server import HttpServer


class IdentityProvider(HttpServer):
    def __init__(self, tokens, secret="open sesame"):
        super().__init__(self._answer)
        self.tokens = iter(tokens)
        self.secret = secret
        self.expires_in = 3600
        self.is_down = False
        self.forms = []

    def environment(self):
        return {
            "ENABLE_ACCESS_TOKEN_FILE": "false",
            "ENABLE_CLIENT_CREDENTIALS": "true",
            "CLIENT_CREDENTIALS_OPENID_CONFIGURATION": f"{self.url}/.well-known/openid-configuration",
            "CLIENT_ID": "thumbnails",
            "CLIENT_SECRET": self.secret,
        }

    def _answer(self, request):
        if self.is_down:
            return 503, {}, b""
        if request.method == "GET":
            return 200, {}, json.dumps({"issuer": self.url, "token_endpoint": f"{self.url}/token"}).encode()
        form = dict(parse_qsl(request.body.decode(), keep_blank_values=True))
        self.forms.append(form)
        if (form["client_id"], form["client_secret"]) != ("thumbnails", self.secret):
            return 401, {}, b'{"error": "invalid_client"}'
        lifetime = {"expires_in": self.expires_in} if self.expires_in else {}
        return 200, {}, json.dumps({"access_token": next(self.tokens), **lifetime}).encode()
