"""A stand-in for Entra ID that signs its tokens, with the two Graph routes that sign-in reads. On loopback, over TLS.

Its Graph tokens are those of `tests.support.entra`, which the mail and calendar stand-in accepts.
"""

import base64
import hashlib
import json
import secrets
import ssl
import threading
import time
import uuid
from collections import defaultdict
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.entra import IDENTITY_SCOPES, _certificate, _encoded, graph_token

TENANT, CLIENT = "11111111-1111-4111-8111-111111111111", "22222222-2222-4222-8222-222222222222"
SECRET, TOKEN_KEY = "test-secret", "a key for tests that is long enough to be accepted"
LISTED_GROUPS, PAGE = 200, 100


@cache
def signing_key(name):
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


class Issuer:
    def __init__(self, url):
        self.url, self.issuer = url, f"{url}/{TENANT}/v2.0"
        self.keys = ["first"]  # all are published, and the first signs
        self.groups = defaultdict(list)  # by address
        self.unified = set()  # Microsoft 365 groups, which Graph lists and a token does not
        self.sign_in_names = {}  # by address, where it is another
        self.browser = "employee@example.com"  # who signs in at /authorize
        self.disabled = set()
        self.down = False
        self.requests = []  # paths, and for the token endpoint its grant
        self._codes = {}

    @property
    def settings(self):
        entra = {"tenant_id": TENANT, "client_id": CLIENT, "client_secret": SECRET, "token_key": TOKEN_KEY}
        return entra | {"authority": self.url, "graph_url": f"{self.url}/v1.0"}

    def object_id(self, email):
        return str(uuid.uuid5(uuid.NAMESPACE_URL, email))

    def graph_token(self, email):
        return graph_token(email, ["User.Read"])

    def token(self, email="employee@example.com", *, key=None, **claims):
        """An access token for Conserje. `groups` become the person's. A claim that is given as None is left out."""
        self.groups[email] = claims.pop("groups", self.groups[email])
        now, groups = int(time.time()), [group for group in self.groups[email] if group not in self.unified]
        usual = {"iss": self.issuer, "aud": CLIENT, "tid": TENANT, "iat": now, "nbf": now, "exp": now + 3600}
        usual |= {"oid": self.object_id(email), "sub": email, "scp": "access_as_user"}
        usual |= {"preferred_username": self.sign_in_names.get(email, email)}
        usual |= {"groups": groups} if len(groups) <= LISTED_GROUPS else {"_claim_names": {"groups": "src1"}}
        payload = {name: value for name, value in (usual | claims).items() if value is not None}
        return jwt.encode(payload, signing_key(key or self.keys[0]), "RS256", {"kid": key or self.keys[0]})

    def answer(self, path, form, bearer):
        """A status, and the JSON or the place to go."""
        self.requests.append(form.get("grant_type", path).rpartition(":")[2])
        base = f"{self.url}/{TENANT}"
        if self.down:
            return 503, {}
        if path.startswith("/v1.0/me"):
            return self._graph(path, form, bearer)
        match path.removeprefix(f"/{TENANT}"):
            case "/v2.0/.well-known/openid-configuration":
                endpoints = {"authorization_endpoint": f"{base}/authorize", "token_endpoint": f"{base}/token"}
                return 200, {"issuer": self.issuer, "jwks_uri": f"{base}/keys", **endpoints}
            case "/keys":
                public = jwt.algorithms.RSAAlgorithm.to_jwk
                return 200, {"keys": [public(signing_key(k).public_key(), True) | {"kid": k} for k in self.keys]}
            case "/authorize" if form["client_id"] == CLIENT and form["code_challenge_method"] == "S256":
                self._codes[code := secrets.token_hex(8)] = form | {"email": self.browser}
                return 302, f"{form['redirect_uri']}?{urlencode({'code': code, 'state': form['state']})}"
            case "/token":
                reply = self._token(form)
                return 400 if "error" in reply else 200, reply
        return 404, {"error": "invalid_request"}

    def _graph(self, path, form, bearer):
        kind, email, *_ = [*bearer.split("|"), ""]
        if kind != "graph" or email in self.disabled:
            return 401, {"error": {"code": "InvalidAuthenticationToken"}}
        if path == "/v1.0/me":
            names = {"userPrincipalName": self.sign_in_names.get(email, email), "displayName": email.split("@")[0]}
            return 200, {"id": self.object_id(email), "mail": email, **names}
        groups, start = self.groups[email], int(form.get("$skiptoken", 0))
        more = {"@odata.nextLink": f"{self.url}{path}?$skiptoken={start + PAGE}"} if groups[start + PAGE :] else {}
        return 200, {"value": [{"id": group} for group in groups[start : start + PAGE]], **more}

    def _token(self, form):
        if form.get("client_id") != CLIENT or SECRET not in (form.get("client_secret"), form.get("client_assertion")):
            return {"error": "invalid_client"}
        if (form["grant_type"], form["scope"]) == ("client_credentials", "https://api.botframework.com/.default"):
            return {"token_type": "Bearer", "access_token": "bot-token", "expires_in": 3600}
        if (form["grant_type"], form["scope"]) == ("client_credentials", "https://graph.microsoft.com/.default"):
            return {
                "token_type": "Bearer",
                "access_token": graph_token("application", [".default"]),
                "expires_in": 3600,
            }
        email, nonce = self._redeem(form)
        if email is None or email in self.disabled:
            return {"error": "invalid_grant"}
        asked = form["scope"].split()
        scopes = sorted(set(asked) - IDENTITY_SCOPES)
        return {
            "token_type": "Bearer",
            "access_token": graph_token(email, scopes),
            "expires_in": 3600,
            "scope": " ".join(scopes),
            "id_token": self.token(email, scp=None, nonce=nonce),
            "client_info": _encoded({"uid": self.object_id(email), "utid": TENANT}),
            **({"refresh_token": f"refresh|{email}"} if "offline_access" in asked else {}),
        }

    def _redeem(self, form):
        if form["grant_type"] == "refresh_token":
            return form["refresh_token"].removeprefix("refresh|"), None
        if form.get("requested_token_use") == "on_behalf_of":
            public = signing_key(self.keys[0]).public_key()
            return jwt.decode(form["assertion"], public, ["RS256"], audience=CLIENT)["sub"], None
        asked = self._codes.pop(form.get("code"), {})
        proof = base64.urlsafe_b64encode(hashlib.sha256(form.get("code_verifier", "").encode()).digest()).rstrip(b"=")
        proven = (proof.decode(), form.get("redirect_uri")) == (asked.get("code_challenge"), asked.get("redirect_uri"))
        return (asked["email"], asked["nonce"]) if proven else (None, None)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, _, query = self.path.partition("?")
        form = dict(parse_qsl(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode() or query))
        bearer = self.headers.get("Authorization", "").removeprefix("Bearer ")
        status, reply = self.server.issuer.answer(path, form, bearer)
        body = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header(*(("Location", reply) if status == 302 else ("Content-Type", "application/json")))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def running_issuer(folder, monkeypatch):
    certificate, tls = _certificate(folder), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)
    for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"):
        monkeypatch.setenv(name, str(certificate))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.issuer = Issuer(f"https://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.issuer
        finally:
            server.shutdown()
