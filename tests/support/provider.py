"""An OpenID Connect provider on loopback, which checks its client strictly and can be made to err."""

import base64
import hashlib
import json
import secrets
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import ECKey
from pydantic import SecretStr

CLIENT_ID, CLIENT_SECRET = "acird", "s3cret: +/="


def new_key():
    return ECKey.generate_key("P-256", {"kid": "only"})


def encoded(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


class Provider:
    """It signs in whoever `claims` describes. `answers` replaces a path's status and body."""

    def __init__(self, certificate=None):
        self.claims, self.userinfo, self.answers, self.asked = {}, {}, {}, []
        self.key, self.secret, self._grants = new_key(), CLIENT_SECRET, {}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.provider = self
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            certificate.configure_cert(tls)
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self._server.server_port}"
        self.metadata = {
            "issuer": self.url,
            "authorization_endpoint": f"{self.url}/authorize",
            "token_endpoint": f"{self.url}/token",
            "userinfo_endpoint": f"{self.url}/userinfo",
            "jwks_uri": f"{self.url}/keys",
            "id_token_signing_alg_values_supported": ["ES256", "HS256", "none"],
        }
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    @property
    def settings(self):
        """What a gateway needs in order to use it."""
        secret = SecretStr(CLIENT_SECRET)
        return {"oidc_issuer": self.url, "oidc_client_id": CLIENT_ID, "oidc_client_secret": secret}

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def sign(self, claims):
        return jwt.encode({"alg": "ES256", "kid": self.key.kid}, claims, self.key)

    def authorize(self, url):
        """Let the person in, and give the address that their browser is sent back to."""
        self.asked.append(asked := dict(parse_qsl(urlsplit(url).query)))
        assert (asked["response_type"], asked["code_challenge_method"]) == ("code", "S256")
        now, code = int(time.time()), secrets.token_hex()
        usual = {"iss": self.metadata["issuer"], "aud": CLIENT_ID, "nonce": asked["nonce"]}
        claims = usual | {"iat": now, "exp": now + 300} | self.claims
        self._grants[code] = asked, {k: v for k, v in claims.items() if v is not None}
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"

    def answer(self, path, form, authorization):
        if path in self.answers:
            return self.answers[path]
        if path == "/token":
            return self._exchange(form, authorization)
        return 200, {
            "/.well-known/openid-configuration": self.metadata,
            "/keys": {"keys": [self.key.as_dict(private=False)]},
            "/userinfo": {"sub": self.claims["sub"]} | self.userinfo,
        }[path]

    def _exchange(self, form, authorization):
        client = [form.get("client_id"), form.get("client_secret")]
        ways = self.metadata.get("token_endpoint_auth_methods_supported", ["client_secret_basic"])
        if "client_secret_basic" in ways and self.secret:
            basic = base64.b64decode(authorization.removeprefix("Basic ")).decode()
            client = list(map(unquote, basic.split(":")))
        if client != [CLIENT_ID, self.secret]:
            return 401, {"error": "invalid_client"}
        asked, claims = self._grants.pop(form["code"], ({}, {}))
        challenge = encoded(hashlib.sha256(form["code_verifier"].encode()).digest())
        if (asked.get("code_challenge"), asked.get("redirect_uri")) != (
            challenge,
            form["redirect_uri"],
        ):
            return 400, {"error": "invalid_grant"}
        return 200, {
            "access_token": "opaque",
            "token_type": "Bearer",
            "id_token": self.sign(claims),
        }


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path.startswith("/authorize"):
            self._ask()
        else:
            self._answer()

    def _ask(self):
        """Show a form, whose answer sends the browser back."""
        is_answered = self.command == "POST"
        self.send_response(302 if is_answered else 200)
        if is_answered:
            self.send_header("Location", self.server.provider.authorize(self.path))
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(
            b'<link rel="icon" href="data:,"><form method="post"><button>Allow</button></form>'
        )

    def _answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        form, authorization = dict(parse_qsl(body)), self.headers.get("Authorization", "")
        status, answer = self.server.provider.answer(self.path, form, authorization)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(answer if isinstance(answer, bytes) else json.dumps(answer).encode())

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass
