"""Calls to the Bot connector, as the bot, and what each failure means."""

import asyncio
import logging
import random
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar
from urllib.parse import quote

import httpx
from microsoft_teams.api.activities import ActivityParams
from microsoft_teams.api.clients import ApiClientSettings
from microsoft_teams.api.clients.conversation import ConversationClient, CreateConversationParams
from microsoft_teams.api.models import Account, TeamsChannelAccount
from microsoft_teams.common import Client, ClientOptions
from pydantic import Field

from plugins.base import Record
from plugins.base.errors import ConserjeError, Unavailable

log = logging.getLogger("conserje")

T = TypeVar("T")

TIMEOUT_SECONDS = 10
TRIES = 3
FIRST_WAIT, LONGEST_WAIT = 1.0, 5.0
THROTTLED, CONCURRENT = 429, 412
MAX_MEMBERS = 500


class Chat(Record):
    service_url: str
    """Only ever one that a validated token vouched for: the bot's own token is sent there."""
    id: str = Field(pattern=r"^[!-~]{1,512}$")


class Gone(ConserjeError):
    """The chat or the message no longer exists, or its owner has removed or blocked the bot."""


class Rejected(ConserjeError):
    """Teams will never accept this message."""


async def calling(request: Callable[[], Awaitable[T]], repeated: tuple[int, ...] = (THROTTLED, CONCURRENT)) -> T:
    """Only a call that was turned away is repeated here: any other may have taken effect."""
    tries = 0
    while True:
        try:
            return await request()
        except httpx.HTTPStatusError as error:
            status, wait = error.response.status_code, _wait(error.response, tries)
            if status not in repeated or (tries := tries + 1) == TRIES or wait > LONGEST_WAIT:
                _log(error.response)
                raise _explain(status) from None  # The cause holds the URL, and so perhaps a sign-in code.
        except (httpx.HTTPError, ValueError, KeyError) as error:
            raise Unavailable("Teams gave no usable reply. Try again shortly.") from error
        await asyncio.sleep(wait)


def _wait(response: httpx.Response, tries: int) -> float:
    with suppress(ValueError):
        return float(response.headers.get("Retry-After", ""))
    return FIRST_WAIT * 2.0**tries * random.uniform(0.5, 1)


def _log(response: httpx.Response) -> None:
    if response.status_code == 404:  # as for anyone who is not signed in yet
        return
    code = None
    with suppress(ValueError, LookupError, TypeError):
        code = response.json()["error"]["code"]
    request_id = response.headers.get("MS-CV") or response.headers.get("x-ms-request-id")
    log.warning("%s answered %d %.80r (request %s)", response.url.host, response.status_code, code, request_id)


def _explain(status: int) -> ConserjeError:
    if status in (403, 404):
        return Gone(f"Teams refused access ({status}). Check that the app is installed.")
    if status in (400, 413):
        return Rejected(f"Teams did not accept the request ({status}). Use the web page instead.")
    if status == 401:
        return Unavailable("Teams refused the bot's token. Check CONSERJE_TEAMS_APP_ID and the bot's identity.")
    return Unavailable(f"Teams is not available ({status}). Try again shortly.")


class Connector:
    def __init__(self, app_id: str, tenant_id: str, token: Callable[[], Awaitable[str]], token_url: str) -> None:
        self.app_id, self.tenant_id = app_id, tenant_id
        self.http = Client(ClientOptions(token=token, timeout=TIMEOUT_SECONDS))
        self.settings = ApiClientSettings(oauth_url=token_url.rstrip("/"))
        self._clients: dict[str, ConversationClient] = {}

    async def close(self) -> None:
        await self.http.http.aclose()

    async def send(self, chat: Chat, activity: ActivityParams) -> str:
        api = self._api(chat.service_url)
        return (await calling(lambda: api.create_activity(_segment(chat.id), activity))).id

    async def update(self, chat: Chat, activity_id: str, activity: ActivityParams) -> None:
        api = self._api(chat.service_url)
        await calling(lambda: api.update_activity(_segment(chat.id), _segment(activity_id), activity))

    async def delete(self, chat: Chat, activity_id: str) -> None:
        api = self._api(chat.service_url)
        await calling(lambda: api.delete_activity(_segment(chat.id), _segment(activity_id)))

    async def private_chat(self, service_url: str, member_id: str) -> Chat:
        """The bot's chat with someone, by their Teams id or Entra object id. Teams gives the same one every time."""
        wanted = CreateConversationParams(
            members=[Account(id=member_id)], tenant_id=self.tenant_id, channel_data={"tenant": {"id": self.tenant_id}}
        )
        made = await calling(lambda: self._api(service_url).create(wanted))
        return Chat(service_url=service_url, id=made.id)

    async def member(self, chat: Chat, teams_id: str) -> TeamsChannelAccount:
        api = self._api(chat.service_url)
        member: TeamsChannelAccount = await calling(lambda: api.get_member_by_id(_segment(chat.id), _segment(teams_id)))
        return member

    async def only_staff(self, group: Chat) -> bool:
        """Whether everyone there is known to be a member of this tenant, and none a guest."""
        api, place = self._api(group.service_url), _segment(group.id.partition(";")[0])
        page = await calling(lambda: api.get_paged_members(place, MAX_MEMBERS))
        kinds = {((member.tenant_id or "").lower(), member.user_role) for member in page.members}
        return not page.continuation_token and kinds == {(self.tenant_id, "user")}

    def _api(self, service_url: str) -> ConversationClient:
        if service_url not in self._clients:
            self._clients[service_url] = ConversationClient(service_url, self.http, self.settings)
        return self._clients[service_url]


def _segment(value: str) -> str:
    """The SDK puts ids into its URLs as they are."""
    return quote(value, safe=":@;=")
