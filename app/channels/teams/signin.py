"""Sign-in through the Bot token service, which keeps each person's Graph token. Conserje stores none."""

import base64
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from microsoft_teams.api.activities.message import MessageActivityInput
from microsoft_teams.api.clients.bot import BotSignInClient, GetBotSignInResourceParams
from microsoft_teams.api.clients.user import (
    ExchangeUserTokenParams,
    GetUserTokenParams,
    SignOutUserParams,
    UserTokenClient,
)
from microsoft_teams.api.models import Account, ConversationAccount
from microsoft_teams.api.models.attachment import Attachment
from microsoft_teams.api.models.card import CardAction, CardActionType
from microsoft_teams.api.models.conversation import ConversationReference
from microsoft_teams.api.models.oauth import OAuthCard
from microsoft_teams.api.models.sign_in import SignInExchangeToken
from microsoft_teams.api.models.token_exchange import TokenExchangeRequest, TokenExchangeState

from app.channels.teams import wording
from app.channels.teams.connector import THROTTLED, Chat, Gone, Rejected, calling
from app.channels.teams.context import CHANNEL, Context, Sender
from plugins.base import Caller
from plugins.base.errors import Misconfigured, NoEffect, SignInRequired, Unavailable

OAUTH_CARD = "application/vnd.microsoft.card.oauth"


@dataclass(frozen=True)
class SignIn:
    context: Context

    async def caller(self, sender: Sender) -> Caller:
        """Who this is now, with their groups."""
        token = await self._token(sender.teams_id)
        identity = await self.context.server.identities.of_graph_token(token, sender.object_id)
        await self.context.remember(identity.caller.id, sender)
        return await self.context.server.identities.people.adopt_zone(identity.caller, sender.timezone)

    async def token(self, caller: Caller, scopes: Sequence[str]) -> str:
        """The server's `Credentials`. The OAuth connection fixes the scopes."""
        try:
            return await self._token(await self.context.store.teams_id(caller.id))
        except Unavailable as error:
            raise NoEffect(str(error)) from error

    async def card(self, sender: Sender, chat: Chat) -> MessageActivityInput:
        """For a private chat. Teams answers it unseen where it can, and otherwise shows its button."""
        connector, language = self.context.connector, sender.language
        wanted = GetBotSignInResourceParams(state=self._state(sender, chat))
        try:
            resource = await calling(lambda: BotSignInClient(connector.http, connector.settings).get_resource(wanted))
        except (Gone, Rejected) as error:
            raise Misconfigured("The bot has no such OAuth connection. Check CONSERJE_TEAMS_CONNECTION.") from error
        content = OAuthCard(
            text=wording.WHY_SIGN_IN(language),
            connection_name=self._connection,
            token_exchange_resource=resource.token_exchange_resource,
            token_post_resource=resource.token_post_resource,
            buttons=[
                CardAction(type=CardActionType.SIGN_IN, title=wording.SIGN_IN(language), value=resource.sign_in_link)
            ],
        )
        message = MessageActivityInput(recipient=Account(id=sender.teams_id))
        return message.add_attachments(Attachment(content_type=OAUTH_CARD, content=content))

    async def prompt(self, sender: Sender) -> None:
        chat = await self.context.private_chat(sender)
        await self.context.connector.send(chat, await self.card(sender, chat))

    async def exchange(self, sender: Sender, offer: SignInExchangeToken) -> bool:
        """Single sign-on. Each of a person's clients may offer a token; a job is resumed once all the same."""
        if not offer.token or offer.connection_name.lower() != self._connection.lower():
            return False
        request = ExchangeUserTokenParams(
            **self._whose(sender.teams_id), exchange_request=TokenExchangeRequest(token=offer.token)
        )
        try:
            # Here 412 asks for consent.
            await calling(lambda: self._tokens.exchange(request), repeated=(THROTTLED,))
        except (Gone, Rejected, Unavailable):
            return False
        return await self._resume(sender)

    async def verify(self, sender: Sender, code: str | None) -> bool:
        """The end of a sign-in through the card's button, where a person can pick someone else's account."""
        entra = self.context.server.identities.entra
        with suppress(SignInRequired):
            if code and entra:
                profile = await entra.directory.profile(await self._token(sender.teams_id, code))
                if str(profile.get("id")).lower() == sender.object_id:
                    return await self._resume(sender)
                await self.sign_out(sender)
                await self.context.say(sender.chat, wording.OTHER_ACCOUNT(sender.language))
        return False

    async def sign_out(self, sender: Sender) -> None:
        with suppress(Gone):
            await calling(lambda: self._tokens.sign_out(SignOutUserParams(**self._whose(sender.teams_id))))

    async def _resume(self, sender: Sender) -> bool:
        await self.context.server.jobs.resume(CHANNEL, sender.object_id)
        return True

    async def _token(self, teams_id: str | None, code: str | None = None) -> str:
        if teams_id:
            request = GetUserTokenParams(**self._whose(teams_id), code=code)
            with suppress(Gone, Rejected):
                return (await calling(lambda: self._tokens.get(request))).token
        raise SignInRequired("Conserje needs you to sign in. Sign in and try again.")

    def _state(self, sender: Sender, chat: Chat) -> str:
        app_id = self.context.connector.app_id
        conversation = ConversationReference(
            service_url=chat.service_url,
            activity_id=sender.activity_id,
            channel_id="msteams",
            bot=Account(id=f"28:{app_id}"),
            user=Account(id=sender.teams_id, aad_object_id=sender.object_id),
            conversation=ConversationAccount(
                id=chat.id, conversation_type="personal", tenant_id=self.context.connector.tenant_id
            ),
        )
        state = TokenExchangeState(connection_name=self._connection, conversation=conversation, ms_app_id=app_id)
        return base64.b64encode(state.model_dump_json(exclude_none=True).encode()).decode()

    def _whose(self, teams_id: str) -> dict[str, str]:
        return {"user_id": teams_id, "connection_name": self._connection, "channel_id": "msteams"}

    @property
    def _connection(self) -> str:
        return self.context.server.settings.teams_connection

    @property
    def _tokens(self) -> UserTokenClient:
        return UserTokenClient(self.context.connector.http, self.context.connector.settings)
