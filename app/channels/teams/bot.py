"""POST /api/messages. A message is stored as a job and acknowledged; a worker answers it."""

import asyncio
import html
import logging
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from fastapi import Request, Response
from fastapi.responses import JSONResponse
from microsoft_teams.api.activities.invoke.message.submit_action import MessageSubmitActionInvokeValue
from microsoft_teams.api.activities.message import MessageActivity
from microsoft_teams.api.activities.utils import StripMentionsTextOptions
from microsoft_teams.api.models.adaptive_card import AdaptiveCardInvokeValue
from microsoft_teams.api.models.sign_in import SignInExchangeToken, SignInStateVerifyQuery
from starlette.background import BackgroundTask

from app.channels.teams import wording
from app.channels.teams.authentication import Body, Door, parsed
from app.channels.teams.buttons import Buttons
from app.channels.teams.commands import Courtesies
from app.channels.teams.context import Context, Sender
from app.channels.teams.signin import SignIn
from app.core.failures import explain, for_employee
from app.jobs import Ask, RateLimited
from plugins.base.errors import InvalidInput

log = logging.getLogger("conserje")

INVOKE_SECONDS = 8
"""Teams shows an error after 10 to 15."""

_TAGS = re.compile(r"<quoted [^<>]*>|</?at\b[^<>]*>|</?attachment\b[^<>]*>")
_REFERENCE = re.compile(r"&(?:lt|gt|amp|quot|nbsp);")


@dataclass(frozen=True)
class Bot:
    context: Context
    door: Door
    sign_in: SignIn
    buttons: Buttons
    courtesies: Courtesies

    async def receive(self, request: Request) -> Response:
        body, sender = await self.door.admit(request)
        if sender is None:
            return Response()
        match body["type"], body.get("action"):
            case "message", _:
                return await self._message(sender, _words(parsed(MessageActivity, body)))
            case "invoke", _:
                return await self._invoke(sender, body)
            case "installationUpdate", "add":
                return self._afterwards(sender, lambda: self.courtesies.welcome(sender))
            case "conversationUpdate", _ if sender.private and body.get("membersAdded"):
                # An install by policy may send nothing else.
                return self._afterwards(sender, lambda: self.courtesies.welcome(sender))
            case "installationUpdate", "remove" if sender.private:
                await self.context.store.forget_chat(sender.object_id)
        return Response()

    async def _message(self, sender: Sender, words: str) -> Response:
        if not words:
            return self._refusing(sender, wording.TEXT_ONLY(sender.language))
        if sender.private and (command := self.courtesies.command(words)):
            return self._afterwards(sender, lambda: command(sender))
        try:
            await self.context.submit(Ask(text=words), sender)
        except (InvalidInput, RateLimited) as error:
            return self._refusing(sender, for_employee(error)[sender.language])
        return Response()

    async def _invoke(self, sender: Sender, body: Body) -> Response:
        value = body.get("value")
        match body.get("name"):
            case "adaptiveCard/action":
                action = parsed(AdaptiveCardInvokeValue, value).action
                return await self._press(sender, action.verb or "", action.data)
            case "message/submitAction":
                feedback = parsed(MessageSubmitActionInvokeValue, value).action_value
                return self._afterwards(sender, lambda: self.courtesies.feedback(sender, feedback))
            case "signin/tokenExchange":
                offer = parsed(SignInExchangeToken, value)
                if await self.sign_in.exchange(sender, offer):
                    return Response()
                failure = {
                    "id": offer.id,
                    "connectionName": offer.connection_name,
                    "failureDetail": "Consent is needed.",
                }
                return JSONResponse(failure, status_code=412)  # Teams then asks for consent.
            case "signin/verifyState":
                verified = await self.sign_in.verify(sender, parsed(SignInStateVerifyQuery, value).state)
                return Response(status_code=200 if verified else 412)
            case "signin/failure":
                code = value.get("code") if isinstance(value, dict) else None
                log.warning("Teams could not sign someone in (%.80r). Check the app's registration and manifest.", code)
                return Response()
        raise InvalidInput("This bot does not handle that kind of invoke activity.")

    async def _press(self, sender: Sender, verb: str, data: Body) -> Response:
        pressing = asyncio.create_task(self.buttons.press(sender, verb, data))
        await asyncio.wait([pressing], timeout=INVOKE_SECONDS)
        if pressing.done():
            return JSONResponse(pressing.result())

        async def later() -> None:
            try:
                await self.buttons.show_late(sender, await pressing)
            except Exception as error:
                log.warning("A button in Teams was left unanswered: %s", explain(error))

        return JSONResponse(self.buttons.still_working(sender), background=BackgroundTask(later))

    def _refusing(self, sender: Sender, reason: str) -> Response:
        """An error status would be retried, and the person told nothing."""
        return self._afterwards(sender, lambda: self.context.say(sender.chat, reason))

    def _afterwards(self, sender: Sender, work: Callable[[], Awaitable[None]]) -> Response:
        """Acknowledge, then do something too slight to be a job."""

        async def once() -> None:
            try:
                if await self.context.first_time(sender):
                    await work()
            except Exception as error:
                log.warning("A Teams activity was left unanswered: %s", explain(error))

        return Response(background=BackgroundTask(once))


def _words(message: MessageActivity) -> str:
    """What was typed, without the mention that called the bot."""
    message.strip_mentions_text(StripMentionsTextOptions(account_id=message.recipient.id))
    own = _TAGS.sub("", _unquoted(message.text))
    return _REFERENCE.sub(lambda found: html.unescape(found[0]), own).replace("\u00a0", " ").strip()


def _unquoted(text: str) -> str:
    """A quoted message is someone else's words, and only the employee's own may give orders."""
    before, _, rest = text.partition("<blockquote")
    return before + rest.rpartition("</blockquote>")[2] if "</blockquote>" in rest else text
