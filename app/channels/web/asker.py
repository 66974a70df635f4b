"""Who is behind a request. Routes name one of the types at the end to be given it."""

from dataclasses import replace
from typing import Annotated, get_args

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from app.core.failures import UnknownUser
from app.identity.access import Identity
from app.local.sample.staff import DEFAULT_USER
from app.wiring.server import Server
from plugins.base import Caller
from plugins.base.errors import SignInRequired
from plugins.text.phrases import Language

USER_HEADER = "X-Conserje-User"
USER_COOKIE = "conserje_user"
ZONE_HEADER = "X-Conserje-Zone"
SESSION_COOKIE = "conserje_session"

_bearer = HTTPBearer(auto_error=False, description="An Entra ID access token for this application.")


async def _server(request: Request) -> Server:
    server: Server = request.app.state.server
    return server


Serving = Annotated[Server, Depends(_server)]


async def _identity(
    request: Request, server: Serving, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Identity:
    identity = await _authenticated(request, server, bearer)
    caller = await server.identities.people.adopt_zone(identity.caller, request.headers.get(ZONE_HEADER))
    return identity if caller is identity.caller else replace(identity, caller=caller)


async def _authenticated(request: Request, server: Server, bearer: HTTPAuthorizationCredentials | None) -> Identity:
    if server.sign_in is None:
        return await _claimed(request, server)
    if bearer:
        return await server.sign_in.bearers.identity(bearer.credentials)
    if cookie := request.cookies.get(SESSION_COOKIE):
        return await server.sign_in.sessions.identity(cookie)
    raise SignInRequired("Sign in at /auth/login, or send an access token as `Authorization: Bearer`.")


async def _claimed(request: Request, server: Server) -> Identity:
    if (email := request.headers.get(USER_HEADER)) is not None:
        return await server.identities.of_address(email)
    try:
        return await server.identities.of_address(request.cookies.get(USER_COOKIE, DEFAULT_USER))
    except UnknownUser:
        # The cookie may come from another home on this machine, and a home need not hold the sample.
        people = await server.identities.people.active(1)
        return await server.identities.of_address(
            people[0].email if people and not server.settings.sample else DEFAULT_USER
        )


Known = Annotated[Identity, Depends(_identity)]


def known_language(tag: object) -> Language | None:
    """From a tag such as `es-MX`, or the first of several."""
    return next((one for one in get_args(Language) if str(tag).lower().startswith(one)), None)


def reading_in(caller: Caller, language: Language | None) -> Caller:
    """The language that someone is reading in comes before that of their record."""
    return caller.model_copy(update={"language": language}) if language else caller


async def _language(request: Request) -> Language | None:
    return known_language(request.headers.get("Accept-Language"))


Reading = Annotated[Language | None, Depends(_language)]


async def _caller(identity: Known, language: Reading) -> Caller:
    return reading_in(identity.caller, language)


async def _counted(caller: Annotated[Caller, Depends(_caller)], server: Serving) -> Caller:
    await server.jobs.allowance.count_request(caller.id)
    return caller


async def _operator(identity: Known) -> Caller:
    identity.require("operator")
    return identity.caller


async def _auditor(identity: Known) -> Caller:
    identity.require("auditor")
    return identity.caller


Asker = Annotated[Caller, Depends(_caller)]
Counted = Annotated[Caller, Depends(_counted)]
"""For costly routes, which count towards the rate limit."""
Operator = Annotated[Caller, Depends(_operator)]
Auditor = Annotated[Caller, Depends(_auditor)]
