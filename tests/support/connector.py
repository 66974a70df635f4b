"""A strict stand-in on loopback for the Bot connector, its token service and its signing keys, and people who use it.

    async with Connector(tenant_id=TENANT) as teams:      # give the server `teams.settings` and `teams.credential`
        teams.bot = httpx.AsyncClient(base_url=SERVER)
        elena = teams.user(OBJECT_ID, graph_token=TOKEN)
        await elena.say("Write to Ana")
        card = await elena.card()
        await elena.click(card, "approve")
        await teams.until(lambda: "Done" in card.shown)

Whatever the real services would refuse is refused, and listed in `violations`.
"""

import asyncio
import base64
import itertools
import json
import re
import time
from dataclasses import dataclass
from functools import cache

import jwt
from aiohttp import web
from azure.core.credentials import AccessToken
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.chats import Chat, Message, User

APP_ID = "0b07b07b-0000-4000-8000-000000000001"
ISSUER = "https://api.botframework.com"
SCOPE = "https://api.botframework.com/.default"
BOT_TOKEN = "bot-token"
CONNECTION = "graph"
MAX_BYTES = 100_000


@cache
def signing_key(name):
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


@dataclass
class Fault:
    step: str
    """A handler's name, such as `send` or `get_token`."""
    status: int
    times: int = 1
    after: int = 0
    """So many calls succeed first."""


class Credential:
    """The bot's identity, in place of a managed one."""

    async def get_token(self, *scopes, **_):
        assert scopes == (SCOPE,)
        return AccessToken(BOT_TOKEN, int(time.time()) + 3600)


class Connector:
    def __init__(self, *, tenant_id, app_id=APP_ID):
        self.app_id, self.tenant_id, self.credential, self.bot = app_id, tenant_id, Credential(), None
        self.users, self.chats, self.faults, self.violations = {}, {}, [], []
        self._ids, self._token = itertools.count(1_700_000_000_000), None

    async def __aenter__(self):
        application, chat = web.Application(middlewares=[self._guard]), "/teams/v3/conversations/{chat}"
        application.add_routes(
            [
                web.get("/v1/.well-known/keys", self._keys),
                web.post("/teams/v3/conversations", self._open_chat),
                web.post(f"{chat}/activities", self._send),
                web.put(f"{chat}/activities/{{id}}", self._update),
                web.delete(f"{chat}/activities/{{id}}", self._delete),
                web.get(f"{chat}/members/{{id}}", self._member),
                web.get(f"{chat}/pagedMembers", self._members),
                web.get("/api/usertoken/GetToken", self._get_token),
                web.post("/api/usertoken/exchange", self._exchange),
                web.delete("/api/usertoken/SignOut", self._sign_out),
                web.get("/api/botsignin/GetSignInResource", self._sign_in_resource),
            ]
        )
        self._runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.service_url = f"{self.url}/teams/"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    @property
    def settings(self):
        metadata = f"{self.url}/v1/.well-known/openidconfiguration"
        return {"teams_app_id": self.app_id, "teams_token_url": self.url, "teams_metadata_url": metadata}

    @property
    def environment(self):
        return {f"CONSERJE_{name.upper()}": value for name, value in self.settings.items()}

    def new_id(self):
        return str(next(self._ids))

    def user(self, object_id, graph_token, **options):
        user = User(self, object_id, graph_token, **options)
        return self.users.setdefault(user.id, user)

    def chat(self, kind, members):
        chat = Chat(f"a:{self.new_id()}" if kind == "personal" else f"19:{self.new_id()}@thread.v2", kind, members)
        return self.chats.setdefault(chat.id, chat)

    def group(self, *members):
        return self.chat("groupChat", list(members))

    def token(self, key="connector", **claims):
        now = int(time.time())
        usual = {"iss": ISSUER, "aud": self.app_id, "serviceurl": self.service_url, "nbf": now, "exp": now + 3600}
        return jwt.encode(usual | claims, signing_key(key), "RS256", {"kid": "connector"})

    async def post(self, activity, token=None, *, bot=None):
        self._token = self._token or self.token()
        headers = {"Authorization": f"Bearer {token or self._token}"}
        return await (bot or self.bot).post("/api/messages", json=activity, headers=headers)

    async def until(self, condition, seconds=30):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, (self.violations, self.said()[-10:])
            await asyncio.sleep(0.02)
        return result

    def said(self):
        return [message.shown for chat in self.chats.values() for message in chat.posted]

    def _require(self, condition, violation, refusal=web.HTTPBadRequest):
        if not condition:
            self.violations.append(violation)
            raise refusal()

    @web.middleware
    async def _guard(self, request, handler):
        self._require(not request.match_info.http_exception, f"no route {request.path}", web.HTTPNotFound)
        step = request.match_info.handler.__name__.lstrip("_")
        authorised = step == "keys" or request.headers.get("Authorization") == f"Bearer {BOT_TOKEN}"
        self._require(authorised, "not the bot's token", web.HTTPUnauthorized)
        typing = step == "send" and (await request.json()).get("type") == "typing"
        for fault in (fault for fault in self.faults if fault.step == step and fault.times and not typing):
            fault.after -= 1
            if fault.after < 0:
                fault.times -= 1
                headers = {"MS-CV": "request-1"} | ({"Retry-After": "0.01"} if fault.status != 412 else {})
                return web.json_response({"error": {"code": "ServiceError"}}, status=fault.status, headers=headers)
        return await handler(request)

    async def _keys(self, _):
        key = jwt.algorithms.RSAAlgorithm.to_jwk(signing_key("connector").public_key(), as_dict=True)
        return web.json_response({"keys": [key | {"kid": "connector", "use": "sig", "endorsements": ["msteams"]}]})

    def _chat(self, request):
        chat = self.chats.get(request.match_info["chat"])
        self._require(chat, "no such chat", web.HTTPNotFound)
        if chat.blocked:
            raise web.HTTPForbidden()
        return chat

    def _posted(self, request):
        found = [message for message in self._chat(request).messages if message.id == request.match_info["id"]]
        if not found:
            raise web.HTTPNotFound()
        return found[0]

    async def _activity(self, request):
        activity = await request.json()
        size = len(json.dumps(activity, ensure_ascii=False, separators=(",", ":")).encode("utf-16-le"))
        self._require(size <= MAX_BYTES, "too large")
        self._require(activity["type"] == "typing" or activity.get("text") or activity.get("attachments"), "empty")
        self._require(not (activity.get("text") and activity.get("attachments")), "would be split in two")
        roots = [entity for entity in activity.get("entities", ()) if entity["type"] == "https://schema.org/Message"]
        self._require(len(roots) <= 1 and all(len(root.get("citation", ())) <= 20 for root in roots), "bad entities")
        listed = re.search(r"^[> ]*([-+*]|\d+[.)]) ", activity.get("text") or "", re.MULTILINE)
        self._require(not listed, "a list, which phones do not render")
        return activity

    async def _open_chat(self, request):
        wanted = await request.json()
        self._require(wanted.get("tenantId") == self.tenant_id and len(wanted["members"]) == 1, "bad conversation")
        user = self.users[f"29:{wanted['members'][0]['id'].removeprefix('29:')}"]  # an Entra object id does too
        if not user.has_app:
            return web.json_response({"error": {"code": "ForbiddenOperationException"}}, status=403)
        return web.json_response({"id": user.chat.id}, status=201)

    async def _send(self, request):
        chat, activity = self._chat(request), await self._activity(request)
        if activity["type"] == "typing":
            chat.typing += 1
            return web.Response(status=202)
        chat.posted.append(message := Message(self.new_id(), chat, activity))
        self._require(chat.kind == "personal" or not message.sign_in, "a sign-in card outside a private chat")
        return web.json_response({"id": message.id}, status=201)

    async def _update(self, request):
        message = self._posted(request)
        message.activity = await self._activity(request)
        return web.json_response({"id": message.id})

    async def _delete(self, request):
        self._posted(request).deleted = True
        return web.Response()

    def _account(self, user):
        account = {"id": user.id, "aadObjectId": user.object_id, "tenantId": self.tenant_id, "userRole": user.role}
        return account | {"email": user.email, "userPrincipalName": user.email}

    async def _member(self, request):
        (user,) = [
            user for user in self._chat(request).members if request.match_info["id"] in (user.id, user.object_id)
        ]
        return web.json_response(self._account(user))

    async def _members(self, request):
        return web.json_response({"members": [self._account(user) for user in self._chat(request).members]})

    def _holder(self, request):
        query = request.query
        self._require((query["connectionName"], query["channelId"]) == (CONNECTION, "msteams"), "no such connection")
        return self.users[query["userId"]]

    def _issue(self, user):
        if not user.signed_in:
            raise web.HTTPNotFound()
        return web.json_response({"channelId": "msteams", "connectionName": CONNECTION, "token": user.graph_token})

    async def _get_token(self, request):
        user = self._holder(request)
        if token := user.codes.pop(request.query.get("code"), None):
            user.graph_token, user.signed_in, user.consented = token, True, True
        return self._issue(user)

    async def _exchange(self, request):
        user = self._holder(request)
        if (await request.json())["token"] != f"sso|{user.object_id}" or not user.consented:
            return web.json_response({"error": {"code": "ConsentRequired"}}, status=400)
        user.signed_in = True
        return self._issue(user)

    async def _sign_out(self, request):
        self._holder(request).signed_in = False
        return web.Response()

    async def _sign_in_resource(self, request):
        state = json.loads(base64.b64decode(request.query["state"]))
        known = state["conversation"]["user"]["id"] in self.users
        self._require(known and (state["connectionName"], state["msAppId"]) == (CONNECTION, self.app_id), "bad state")
        resource = {"id": self.new_id(), "uri": f"api://botid-{self.app_id}"}
        return web.json_response({"signInLink": f"{self.url}/sign-in", "tokenExchangeResource": resource})
