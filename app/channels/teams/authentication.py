"""Who may post an activity: the Bot connector, for this bot, from Teams, in this tenant.

This uses the SDK's validator and models but not its `App`, which takes credentials from the environment, admits a
second kind of token that vouches for no service URL, and answers a malformed activity with a 500.
"""

import asyncio
import json
import os
import re
import time
import warnings
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

import jwt
from fastapi import Request
from microsoft_teams.api.auth.cloud_environment import PUBLIC
from microsoft_teams.api.models import ActivityBase
from pydantic import BaseModel, ValidationError

from app.channels.teams.context import Sender
from app.channels.teams.wording import language_of
from plugins.base.errors import Forbidden, InvalidInput, SignInRequired, Unavailable

if TYPE_CHECKING:
    from microsoft_teams.apps.auth import TokenValidator

Model = TypeVar("Model", bound=BaseModel)
Body = dict[str, Any]
Claims = dict[str, Any]

KEYS_SECONDS = 8
BELIEVED_SECONDS = 300
"""The connector uses one token for many activities, so a valid one is not checked again for this long."""
_NO_DOTENV = "PYTHON_DOTENV_DISABLED"


class Door:
    def __init__(self, app_id: str, tenant_id: str, metadata_url: str) -> None:
        self._tenant_id = tenant_id
        self._validator = _validator().for_service(app_id, cloud=replace(PUBLIC, openid_metadata_url=metadata_url))
        self._valid: dict[str, tuple[float, Claims]] = {}
        self._checking = asyncio.Lock()

    async def admit(self, request: Request) -> tuple[Body, Sender | None]:
        """The activity, and its sender if that is a person."""
        claims = await self._claims(request.headers.get("Authorization", ""))
        body = await _body(request)
        activity = parsed(ActivityBase, body)
        service_url = (activity.service_url or "").rstrip("/")
        if not is_secure(service_url) or service_url != str(claims.get("serviceurl")).rstrip("/"):
            raise SignInRequired("The token was not issued for this activity's service URL.")
        # In other channels, such as Web Chat, a client says who it is.
        if body.get("channelId") != "msteams":
            raise Forbidden("This bot serves Microsoft Teams only.")
        tenants = {activity.conversation.tenant_id, activity.tenant and activity.tenant.id, activity.from_.tenant_id}
        if {tenant.lower() for tenant in tenants if tenant} != {self._tenant_id}:
            raise Forbidden("This bot serves another organisation.")
        return body, _sender(activity, service_url, _zone(body))

    async def _claims(self, authorization: str) -> Claims:
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() != "bearer" or not token:
            raise SignInRequired("This route takes only the Bot connector's bearer token.")
        try:
            return self._believed(token) or await self._validated(token)
        except (jwt.PyJWKClientConnectionError, jwt.PyJWKSetError, json.JSONDecodeError, OSError) as error:
            raise Unavailable("The Bot connector's signing keys cannot be fetched. Try again shortly.") from error
        except jwt.PyJWTError as error:
            raise SignInRequired("The token is not the Bot connector's for this bot, or it has expired.") from error

    def _believed(self, token: str) -> Claims | None:
        until, claims = self._valid.get(token, (0, None))
        return claims if time.time() < until else None

    async def _validated(self, token: str) -> Claims:
        async with asyncio.timeout(KEYS_SECONDS), self._checking:
            if claims := self._believed(token):
                return claims
            # In a thread, because the validator fetches keys with blocking calls.
            claims = await asyncio.to_thread(lambda: asyncio.run(self._validator.validate_token(token)))
            self._valid = {held: entry for held, entry in self._valid.items() if self._believed(held)}
            self._valid[token] = min(time.time() + BELIEVED_SECONDS, float(claims.get("exp", 0))), claims
            return claims


def parsed(model: type[Model], value: object) -> Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))[:100] or "body"
        raise InvalidInput(f"The activity is malformed at {place!r}. Send a Bot Framework activity.") from error


def is_secure(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in ("127.0.0.1", "localhost", "::1"))


async def _body(request: Request) -> Body:
    try:
        body: Body = await request.json()
    except (ValueError, RecursionError) as error:
        raise InvalidInput("The body is not JSON. Send a Bot Framework activity.") from error
    return body


def _zone(body: Body) -> str | None:
    clients = (one for one in body.get("entities") or () if isinstance(one, dict) and one.get("type") == "clientInfo")
    zone = next(clients, {}).get("timezone") or body.get("localTimezone")
    return zone if isinstance(zone, str) and re.fullmatch(r"[\w/+-]{1,64}", zone, re.ASCII) else None


def _sender(activity: ActivityBase, service_url: str, zone: str | None) -> Sender | None:
    if not activity.from_.aad_object_id:
        return None
    conversation = activity.conversation
    sender = {
        "object_id": activity.from_.aad_object_id.lower(),
        "teams_id": activity.from_.id,
        "chat": {"service_url": service_url, "id": conversation.id},
        "private": conversation.conversation_type == "personal" and not conversation.is_group,
        "activity_id": activity.id,
        "clicked": activity.reply_to_id or None,
        "language": language_of(activity.locale),
        "timezone": zone,
    }
    return parsed(Sender, sender)


def _validator() -> type["TokenValidator"]:
    """Importing the SDK would otherwise load any `.env` above the working folder into this process."""
    before, os.environ[_NO_DOTENV] = os.environ.get(_NO_DOTENV), "1"
    try:
        with warnings.catch_warnings(action="ignore"):
            from microsoft_teams.apps.auth import TokenValidator
    finally:
        del os.environ[_NO_DOTENV]
        os.environ.update({} if before is None else {_NO_DOTENV: before})
    return TokenValidator
