"""Signing in and out of the page, and switching between users where there is no sign-in."""

import logging
import re
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel

from app.channels.web.asker import SESSION_COOKIE, USER_COOKIE, Known, Serving
from app.identity.access import Identity, Role
from app.identity.sessions import FLOW_SECONDS, LIFETIME, Sessions
from app.local.sample.staff import DEFAULT_USER, IT_USER
from app.wiring.server import Server
from plugins.base import Caller, Record
from plugins.base.errors import ConserjeError, Forbidden, Misconfigured, NotFound
from plugins.text.phrases import Language

log = logging.getLogger("conserje")

FLOW_COOKIE = "conserje_flow"
CALLBACK = "/auth/callback"
OFFERED_USERS = 20
SAMPLE_USERS = (
    DEFAULT_USER,
    "manager@example.com",
    "finance@example.com",
    "hr@example.com",
    IT_USER,
    "itzel.montiel@example.com",
)
_ON_THE_PAGE = re.compile(r"/(#[\w/.%?=&-]{0,500})?", re.ASCII)

routes = APIRouter(tags=["sign-in"])


class Post(Record):
    name: str
    purpose: str


class Colleague(Record):
    email: str
    name: str
    groups: list[str]


class Me(Record):
    user: Caller
    roles: list[Role]
    sign_in: bool
    office: Literal["local", "graph"]
    sample: bool
    specialists: list[Post]
    groups: dict[str, dict[Language, str]]
    """Those that can be asked for help."""
    shares_gaps: bool
    users: list[Colleague]
    """Who the page may switch to, where there is no sign-in."""


class Switch(BaseModel):
    email: str


@routes.get("/api/me")
async def me(identity: Known, server: Serving) -> Me:
    return await _me(server, identity)


@routes.post("/api/session")
async def switch_user(body: Switch, response: Response, server: Serving) -> Me:
    """Without sign-in: be this user from now on, in this browser."""
    if server.sign_in:
        raise Forbidden("Users cannot be switched where sign-in is configured. Sign out, then in again.")
    identity = await server.identities.of_address(body.email)
    response.set_cookie(USER_COOKIE, identity.caller.email, httponly=True, samesite="strict")
    return await _me(server, identity)


@routes.get("/auth/login", response_class=RedirectResponse, status_code=303)
async def log_in(server: Serving, destination: Annotated[str, Query(alias="next")] = "/") -> RedirectResponse:
    destination = destination if _ON_THE_PAGE.fullmatch(destination) else "/"
    if server.sign_in is None:
        return RedirectResponse(destination, 303)
    url, flow = await _sessions(server).begin(f"{server.settings.public_url}{CALLBACK}", destination)
    return _remember(RedirectResponse(url, 303), server, FLOW_COOKIE, flow, FLOW_SECONDS)


@routes.get(CALLBACK, include_in_schema=False)
async def come_back(request: Request, server: Serving) -> RedirectResponse:
    if "admin_consent" in request.query_params and "error" not in request.query_params:
        return RedirectResponse("/", 303)  # An administrator has granted consent, which is no sign-in.
    try:
        cookie, destination = await _sessions(server).complete(
            request.cookies.get(FLOW_COOKIE, ""), request.query_params
        )
    except ConserjeError as error:
        log.warning("A sign-in failed: %s", error)
        return RedirectResponse(f"/#/refused/{error.code}", 303)
    response = RedirectResponse(destination, 303)
    response.delete_cookie(FLOW_COOKIE)
    return _remember(response, server, SESSION_COOKIE, cookie, int(LIFETIME.total_seconds()))


@routes.post("/auth/logout", status_code=204)
async def log_out(request: Request, response: Response, server: Serving) -> None:
    """End the session on every replica, and erase its tokens."""
    if server.sign_in and (cookie := request.cookies.get(SESSION_COOKIE)):
        await server.sign_in.sessions.end(cookie)
    response.delete_cookie(SESSION_COOKIE)
    response.delete_cookie(USER_COOKIE)


def _sessions(server: Server) -> Sessions:
    if server.sign_in is None:
        raise NotFound("This server has no sign-in.")
    if server.settings.public_url is None:
        raise Misconfigured("Signing in from a browser needs this server's address. Set CONSERJE_PUBLIC_URL.")
    return server.sign_in.sessions


def _remember(response: RedirectResponse, server: Server, name: str, value: str, seconds: int) -> RedirectResponse:
    secure = str(server.settings.public_url).startswith("https:")
    response.set_cookie(name, value, seconds, secure=secure, httponly=True, samesite="lax")
    return response


async def _me(server: Server, identity: Identity) -> Me:
    settings, posts = server.settings, server.assistant.roster.specialists
    users = [] if server.sign_in else await _offered(server)
    return Me(
        user=identity.caller,
        roles=sorted(identity.roles),
        sign_in=settings.entra,
        office="graph" if settings.entra else "local",
        sample=settings.sample,
        specialists=[Post(name=name, purpose=post.purpose) for name, post in posts.items()],
        groups={key: group.name.in_both() for key, group in server.assistant.roster.groups.items()},
        shares_gaps=settings.share_gaps,
        users=[Colleague(email=user.email, name=user.name, groups=sorted(user.groups or ())) for user in users],
    )


async def _offered(server: Server) -> list[Caller]:
    people = server.identities.people
    return await (people.among(SAMPLE_USERS) if server.settings.sample else people.active(OFFERED_USERS))
