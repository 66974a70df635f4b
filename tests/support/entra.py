"""A stand-in for Entra ID on loopback, over TLS: discovery, device code, refresh and on-behalf-of.

Point REQUESTS_CA_BUNDLE at `certificate`. Its access tokens are the ones that the Graph stand-in accepts.
"""

import base64
import ipaddress
import json
import ssl
import threading
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

TENANT, CLIENT, SECRET = "test-tenant", "test-client", "test-secret"
IDENTITY_SCOPES = {"openid", "profile", "offline_access"}


def graph_token(email, scopes):
    return f"graph|{email}|{','.join(scopes)}"


def user_token(email):
    """What a browser or Teams would present to Conserje."""
    return f"user|{email}"


class StaticCredentials:
    """Tokens for the Graph stand-in, with no sign-in."""

    async def token(self, caller, scopes):
        return graph_token(caller.email, scopes)


class Entra:
    def __init__(self, url, certificate):
        self.url, self.certificate = url, certificate
        self.browser = "employee@example.com"  # who enters the device code; None declines
        self.consented = None  # None is every scope
        self.revoked = set()
        self.lifetime = 3600
        self.grants = []

    @property
    def settings(self):
        return {"tenant_id": TENANT, "client_id": CLIENT, "authority": self.url}

    def answer(self, path, form):
        base = f"{self.url}/{TENANT}"
        if path == f"/{TENANT}/v2.0/.well-known/openid-configuration":
            names = {"authorization": "authorize", "token": "token", "device_authorization": "devicecode"}
            return {"issuer": f"{base}/v2.0", **{f"{k}_endpoint": f"{base}/oauth2/v2.0/{v}" for k, v in names.items()}}
        if form.get("client_id") != CLIENT:
            return {"error": "unauthorized_client"}
        if path == f"/{TENANT}/oauth2/v2.0/devicecode":
            code = {"user_code": "ABCD1234", "device_code": form["scope"], "verification_uri": f"{self.url}/device"}
            return {**code, "expires_in": 60, "interval": 1}
        return self._token(form) if path == f"/{TENANT}/oauth2/v2.0/token" else {"error": "invalid_request"}

    def _token(self, form):
        grant = form["grant_type"].rpartition(":")[2]
        self.grants.append(grant)
        if grant == "device_code":
            return (
                self._issue(self.browser, form["device_code"]) if self.browser else {"error": "authorization_declined"}
            )
        if grant == "jwt-bearer" and SECRET not in (form.get("client_secret"), form.get("client_assertion")):
            return {"error": "invalid_client"}
        kind, _, email = (form.get("refresh_token") or form["assertion"]).partition("|")
        wanted = "user" if form.get("requested_token_use") == "on_behalf_of" else "refresh"
        return (
            {"error": "invalid_grant"} if kind != wanted or email in self.revoked else self._issue(email, form["scope"])
        )

    def _issue(self, email, scope):
        scopes = sorted(set(scope.split()) - IDENTITY_SCOPES)
        if self.consented is not None and not set(scopes) <= self.consented:
            return {"error": "invalid_grant", "error_codes": [65001], "suberror": "consent_required"}
        now = int(time.time())
        claims = {"iss": f"{self.url}/{TENANT}/v2.0", "aud": CLIENT, "sub": email, "iat": now, "exp": now + 3600}
        return {
            "token_type": "Bearer",
            "access_token": graph_token(email, scopes),
            "expires_in": self.lifetime,
            "scope": " ".join(scopes),
            "id_token": f"{_encoded({'alg': 'none'})}.{_encoded({**claims, 'preferred_username': email})}.",
            "client_info": _encoded({"uid": email, "utid": TENANT}),
            **({"refresh_token": f"refresh|{email}"} if "offline_access" in scope else {}),
        }


def _encoded(value):
    return base64.urlsafe_b64encode(json.dumps(value).encode()).decode().rstrip("=")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()))
        reply = self.server.entra.answer(self.path.partition("?")[0], form)
        body = json.dumps(reply).encode()
        self.send_response(400 if "error" in reply else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


def _certificate(folder):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "127.0.0.1")])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(days=1), now + timedelta(days=1))
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    signed, pem = builder.add_extension(address, critical=False).sign(key, hashes.SHA256()), serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (path := folder / "entra.pem").write_bytes(signed.public_bytes(pem) + private)
    return path


@contextmanager
def running_entra(folder):
    certificate, tls = _certificate(folder), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.entra = Entra(f"https://127.0.0.1:{server.server_port}", certificate)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.entra
        finally:
            server.shutdown()
