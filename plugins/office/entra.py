"""Delegated Graph tokens from Entra ID. Graph is only ever used as the employee."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from plugins.base import Caller
from plugins.base.errors import NoEffect, SignInRequired

log = logging.getLogger("conserje")

DIRECTORY = ("User.Read", "User.ReadBasic.All")
MAILBOX = ("Mail.ReadWrite",)
SENDING = ("Mail.ReadWrite", "Mail.Send")
CALENDAR = ("Calendars.ReadWrite",)
SCOPES = tuple(dict.fromkeys(DIRECTORY + SENDING + CALENDAR))
SETTINGS = ("MailboxSettings.ReadWrite",)
"""Asked for only when it is used, so that a company which has not granted it still signs in."""

TIMEOUT_SECONDS = 20
SPARE_SECONDS = 300
_NO_CONSENT = 65001


class ConsentMissing(NoEffect):
    code = "consent_missing"

    def __init__(self, scopes: Sequence[str]) -> None:
        super().__init__(f"Conserje lacks consent for {', '.join(scopes)}. Ask an administrator to grant it in Entra.")


def access_token(reply: Mapping[str, Any] | None, scopes: Sequence[str], remedy: str) -> str:
    """The token in one of MSAL's replies, or the reason that there is none."""
    reply = reply or {"error": "invalid_grant"}
    if "access_token" in reply:
        return str(reply["access_token"])
    codes = " ".join([str(reply.get("error")), *(f"AADSTS{code}" for code in reply.get("error_codes", ()))])
    if reply.get("error_codes"):  # Its description may name the person, so only the codes are kept.
        log.warning("Entra ID gave no token: %s (correlation id %s)", codes, reply.get("correlation_id"))
    if _NO_CONSENT in reply.get("error_codes", ()) or reply.get("suberror") == "consent_required":
        raise ConsentMissing(scopes)
    if reply.get("error") in ("invalid_grant", "interaction_required", "expired_token", "authorization_pending"):
        raise SignInRequired(f"Your sign-in has expired or needs a further check. {remedy}")
    if reply.get("error") in ("authorization_declined", "access_denied"):
        raise SignInRequired(f"The sign-in was declined. {remedy}")
    raise NoEffect(f"Entra ID gave no token ({codes}). Check CONSERJE_CLIENT_ID and its registration.")


@contextmanager
def reaching_entra() -> Iterator[None]:
    from msal.exceptions import MsalError

    try:
        yield
    except (OSError, ValueError, MsalError) as error:
        raise NoEffect("Cannot reach Entra ID. Check the network and CONSERJE_TENANT_ID, then try again.") from error


@dataclass
class OnBehalfOf:
    """A server's `Credentials`: it trades the token with which the employee called it for one to Graph."""

    authority: str
    """With the tenant."""
    client_id: str
    secret: str | Callable[[], str] = field(repr=False)
    """A client secret, or a function that returns a federated assertion."""
    user_token: Callable[[Caller], Awaitable[str | None]]
    """The employee's current token for this application, if the server has one."""
    _tokens: dict[tuple[str, ...], tuple[str, float]] = field(default_factory=dict, repr=False)
    _discovery: dict[str, Any] = field(default_factory=dict, repr=False)

    async def token(self, caller: Caller, scopes: Sequence[str]) -> str:
        key, now = (caller.id, *scopes), time.monotonic()
        if (held := self._tokens.get(key)) and held[1] > now:
            return held[0]
        if not (assertion := await self.user_token(caller)):
            raise SignInRequired("Conserje needs you to sign in before it can use your mailbox. Sign in and try again.")
        reply = await asyncio.to_thread(self._exchange, assertion, scopes)
        token = access_token(reply, scopes, "Sign in and try again.")
        self._tokens = {kept: entry for kept, entry in self._tokens.items() if entry[1] > now}
        self._tokens[key] = token, now + int(reply.get("expires_in", 0)) - SPARE_SECONDS
        return token

    def _exchange(self, assertion: str, scopes: Sequence[str]) -> Mapping[str, Any]:
        import msal

        with reaching_entra():
            # A client for each exchange, and no refresh token: access ends when the employee's own token does.
            client = msal.ConfidentialClientApplication(
                self.client_id,
                self.secret if isinstance(self.secret, str) else {"client_assertion": self.secret},
                authority=self.authority,
                instance_discovery=False,
                exclude_scopes=["offline_access"],
                http_cache=self._discovery,
                timeout=TIMEOUT_SECONDS,
            )
            reply: Mapping[str, Any] = client.acquire_token_on_behalf_of(assertion, list(scopes))
        return reply
