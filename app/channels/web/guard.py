"""What every request passes before a route sees it, and the headers that every response carries."""

import ipaddress
from dataclasses import dataclass

from starlette.datastructures import URL, Headers, MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.channels.web import bodies, errors
from app.jobs import Overloaded
from app.settings import Settings
from plugins.base.errors import Forbidden, InvalidInput, TooLarge

MAX_PATH = 1024
MAX_REQUESTS = 2000
"""Under way on one replica, open progress streams included."""
PROBES = ("/healthz", "/readyz")
TEAMS = "/api/messages"
UPLOADS = ("/api/documents/", "/api/people")

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; "
    "connect-src 'self'; manifest-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass
class Guard:
    app: ASGIApp
    settings: Settings
    _under_way: int = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        started = False

        async def respond(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                self._add_headers(MutableHeaders(scope=message), scope["path"])
            await send(message)

        self._under_way += 1
        try:
            await self.app(scope, await self._admit(Request(scope, receive)), respond)
        except Exception as error:
            if started:
                raise  # which breaks the connection: a download that was cut short must not look whole
            await errors.response(error, Request(scope))(scope, receive, respond)
        finally:
            self._under_way -= 1

    async def _admit(self, request: Request) -> Receive:
        path = request.scope["path"]
        if path not in PROBES and self._under_way > MAX_REQUESTS:
            raise Overloaded("The server is too busy. Try again in a moment.", errors.RETRY_SECONDS)
        if path not in (*PROBES, TEAMS):
            self._check_origin(request.headers)
        if len(path) > MAX_PATH:
            raise TooLarge(f"The path is longer than {MAX_PATH:,} characters. Check it.")
        if "\0" in path or b"%00" in request.scope["query_string"]:
            raise InvalidInput("The address holds a NUL. Remove it.")
        # An upload is read by its route, once it knows who is sending it.
        uploads = request.method == "PUT" and path.startswith(UPLOADS)
        return request.receive if uploads or request.method in ("GET", "HEAD") else await _with_json(request)

    def _check_origin(self, headers: Headers) -> None:
        """Another site must not act through the browser of someone who is signed in, or who runs this locally."""
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self.settings.entra and (not is_loopback(_name(host)) or "x-forwarded-for" in headers):
            raise Forbidden("Without sign-in, Conserje answers only at localhost. Set up sign-in to share it.")
        if origin is not None and origin.lower() not in (self.settings.public_url, f"https://{host}", f"http://{host}"):
            raise Forbidden("This request came from another site. Use Conserje's own page.")

    def _add_headers(self, headers: MutableHeaders, path: str) -> None:
        headers.update(HEADERS)
        headers.setdefault("Cache-Control", "no-cache" if path.startswith("/static/") else "no-store")
        if (self.settings.public_url or "").startswith("https:"):
            headers["Strict-Transport-Security"] = "max-age=31536000"


def _name(host: str) -> str:
    try:
        return "" if "@" in host else URL(f"//{host}").hostname or ""
    except ValueError:
        return ""


async def _with_json(request: Request) -> Receive:
    """Check the body, and hand it on as JSON whatever its declared type: `curl -d` calls everything a form."""
    waiting: list[Message] = [{"type": "http.request", "body": await bodies.read_json(request)}]
    MutableHeaders(scope=request.scope)["Content-Type"] = "application/json"

    async def receive() -> Message:
        return waiting.pop() if waiting else await request.receive()

    return receive
