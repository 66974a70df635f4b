"""Every service of a deployment, on loopback. Those that take the application's tokens check them."""

import secrets
import ssl
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field

import aiohttp
from aiohttp import web

from app.wiring import azure
from tests.azure.replica import stand_in_credential
from tests.support import connector, foundry, graph, ingestion, issuer, search_service

APP_IDENTITY = connector.APP_ID
SETUP_IDENTITY = "5e7f5e7f-0000-4000-8000-000000000002"
SEARCH_SCOPE = "https://search.azure.com/.default"
GRAPH_SCOPE = "https://graph.microsoft.com/.default"


@dataclass
class Tokens:
    """What Entra issues to applications. A token serves one scope, until `expire`."""

    lifetime: int = 3600
    denied: set = field(default_factory=set)
    """Scopes for whose service the role is missing."""
    federated: bool = True
    issued: list = field(default_factory=list)
    _epoch: str = field(default_factory=lambda: secrets.token_hex(8))

    def current(self, scope, client=APP_IDENTITY):
        return connector.BOT_TOKEN if scope == connector.SCOPE else f"{client}|{scope}|{self._epoch}"

    def expire(self):
        self._epoch = secrets.token_hex(8)

    def refusal(self, request, scope):
        if request.headers.get("Authorization") != f"Bearer {self.current(scope)}":
            return 401
        return 403 if scope in self.denied else None

    def issue(self, form):
        client, scope = form["client_id"], form["scope"]
        trusted = self.federated and form.get("client_assertion") == self.current(azure.FEDERATION_SCOPE)
        if client == issuer.CLIENT and not trusted:
            return 401, {"error": "invalid_client", "error_codes": [700213]}
        self.issued.append(scope)
        return 200, {"token_type": "Bearer", "access_token": self.current(scope, client), "expires_in": self.lifetime}


class Search(search_service.SearchService):
    """With keys off."""

    def __init__(self, tokens):
        super().__init__()
        self.tokens = tokens

    @web.middleware
    async def _guard(self, request, handler):
        try:
            status = self.tokens.refusal(request, SEARCH_SCOPE)
            search_service.require(not status and "api-key" not in request.headers, "Forbidden", status or 403)
            return await handler(request)
        except search_service.Refusal as refusal:
            return web.json_response({"error": {"code": "", "message": refusal.message}}, status=refusal.status)


class Cloud:
    def __init__(self, entra):
        self.entra, self.tokens, self.url = entra, Tokens(), ""
        self.foundry, self.insights = foundry.Foundry(self.tokens), ingestion.Ingestion(self.tokens)
        self.search, self.graph = Search(self.tokens), graph.Graph()
        self.teams = connector.Connector(tenant_id=issuer.TENANT)
        self.connections = [connector.CONNECTION]
        self.registration = {
            "identifierUris": [f"api://botid-{APP_IDENTITY}"],
            "api": {"requestedAccessTokenVersion": 2, "oauth2PermissionScopes": [{"value": "access_as_user"}]},
            "web": {"redirectUris": []},
        }
        for_people = entra.answer
        entra.answer = lambda path, form, bearer: self._entra(for_people, path, form, bearer)

    @property
    def addresses(self):
        """The settings that say where a service is."""
        return self.teams.settings | {
            "authority": self.entra.url,
            "graph_url": self.graph.url,
            "foundry_endpoint": f"{self.url}/api/projects/conserje",
            "search_endpoint": self.search.url,
            "insights_connection": f"InstrumentationKey={ingestion.KEY};IngestionEndpoint={self.url}/",
        }

    def _entra(self, for_people, path, form, bearer):
        if form.get("grant_type") == "client_credentials":
            return self.tokens.issue(form)
        if form.get("client_assertion") == self.tokens.current(azure.FEDERATION_SCOPE):
            form = form | {"client_assertion": issuer.SECRET}
        return for_people(path, form, bearer)

    def application(self):
        app = web.Application(client_max_size=2**24)
        app.add_routes([*self.foundry.routes(), *self.insights.routes()])
        for method, path, step, scope in graph.ROUTES:
            app.router.add_route(method, f"/v1.0/{path}", self.graph.handler(step, scope))
        app.router.add_get("/v1.0/{path:me|me/transitiveMemberOf}", self._me)
        app.router.add_get(f"/v1.0/applications(appId='{issuer.CLIENT}')", self._registration)
        app.router.add_get("/api/usertoken/GetTokenStatus", self._connections)
        app.router.add_get("/readyz", self._ready)
        return app

    async def _me(self, request):
        bearer = request.headers["Authorization"].removeprefix("Bearer ")
        status, reply = self.entra.answer(request.path, dict(request.query), bearer)
        return web.json_response(reply, status=status)

    async def _registration(self, request):
        own = request.headers["Authorization"] == f"Bearer {self.tokens.current(GRAPH_SCOPE, issuer.CLIENT)}"
        return web.json_response(self.registration, status=200 if own else 401)

    async def _connections(self, request):
        statuses = [{"connectionName": name, "hasToken": False} for name in self.connections]
        return web.json_response(statuses, status=self.tokens.refusal(request, connector.SCOPE) or 200)

    async def _ready(self, _):
        return web.json_response({"status": "ready"})


@asynccontextmanager
async def running_cloud(folder, monkeypatch):
    async with AsyncExitStack() as stack:
        cloud = Cloud(stack.enter_context(issuer.running_issuer(folder, monkeypatch)))
        certificate, tls = folder / "entra.pem", ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate)
        cloud.url = await _serve(stack, cloud.application(), tls)
        # On loopback, the Graph client reads no certificates from the environment.
        cloud.graph.url = f"{await _serve(stack, cloud.application(), None)}/v1.0"
        cloud.search.url = await _serve(stack, cloud.search.application(), tls)
        await stack.enter_async_context(cloud.teams)
        # aiohttp read the trusted certificates when it was imported.
        monkeypatch.setattr(aiohttp.connector, "_SSL_CONTEXT_VERIFIED", ssl.create_default_context(cafile=certificate))
        monkeypatch.setattr(azure, "credential", stand_in_credential(cloud.entra.url))
        yield cloud


async def _serve(stack, application, tls):
    runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    stack.push_async_callback(runner.cleanup)
    await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=tls).start()
    return f"{'https' if tls else 'http'}://127.0.0.1:{runner.addresses[0][1]}"
