"""The people's side of the Teams stand-in in `connector`: what they do, and the messages that they see."""

import html
import json
import secrets
from dataclasses import dataclass, field

ADAPTIVE, OAUTH = "application/vnd.microsoft.card.adaptive", "application/vnd.microsoft.card.oauth"


def elements(value):
    """Every object within a card."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from elements(item)


def shown(card):
    blocks = [each for each in elements(card) if each.get("type") == "RichTextBlock"]
    return "\n".join("".join(run["text"] for run in block["inlines"]) for block in blocks)


@dataclass(eq=False)
class Message:
    """What the bot posted. An update changes it in place."""

    id: str
    chat: "Chat"
    activity: dict
    deleted: bool = False

    @property
    def text(self):
        return html.unescape(self.activity.get("text") or "")

    @property
    def card(self):
        return self._attached(ADAPTIVE)

    @property
    def sign_in(self):
        return self._attached(OAUTH)

    @property
    def shown(self):
        return self.text + shown(self.card)

    @property
    def verbs(self):
        return [action["verb"] for action in self.card["actions"] if "verb" in action]

    @property
    def citations(self):
        return [claim for entity in self.activity.get("entities", ()) for claim in entity.get("citation", ())]

    def _attached(self, kind):
        return next(
            (one["content"] for one in self.activity.get("attachments", ()) if one["contentType"] == kind), None
        )


@dataclass(eq=False)
class Chat:
    id: str
    kind: str
    members: list
    posted: list = field(default_factory=list)
    typing: int = 0
    blocked: bool = False
    _read: int = 0

    @property
    def messages(self):
        return [message for message in self.posted if not message.deleted]

    def unread(self):
        """The next message, if there is one. Progress lines, which end in an ellipsis, are passed over."""
        for message in self.posted[self._read :]:
            self._read += 1
            if not message.text.endswith("…"):
                return message


@dataclass(eq=False)
class User:
    teams: object
    object_id: str
    graph_token: str
    email: str = ""
    signed_in: bool = True
    consented: bool = True
    has_app: bool = True
    role: str = "user"
    locale: str = "en-GB"
    codes: dict = field(default_factory=dict)
    """Graph tokens that a sign-in through the button has made ready, by code."""

    def __post_init__(self):
        self.id = f"29:{self.object_id}"
        self.chat = self.teams.chat("personal", [self])

    def activity(self, kind, chat=None, **fields):
        chat, tenant = chat or self.chat, self.teams.tenant_id
        place = {"id": chat.id, "conversationType": chat.kind, "tenantId": tenant}
        return {
            "type": kind,
            "id": self.teams.new_id(),
            "channelId": "msteams",
            "serviceUrl": self.teams.service_url,
            "locale": self.locale,
            "timestamp": "2027-01-01T09:00:00.1234567Z",
            "entities": [{"type": "clientInfo", "locale": self.locale, "platform": "Web", "timezone": "Europe/Madrid"}],
            "from": {"id": self.id, "name": "Someone", "aadObjectId": self.object_id},
            "recipient": {"id": f"28:{self.teams.app_id}", "name": "Conserje"},
            "conversation": place if chat.kind == "personal" else place | {"isGroup": True},
            "channelData": {"tenant": {"id": tenant}},
            **fields,
        }

    def message(self, text, chat=None, **fields):
        activity = self.activity("message", chat, text=text, **fields)
        if chat and chat.kind != "personal":
            mention = {"type": "mention", "mentioned": activity["recipient"], "text": "<at>Conserje</at>"}
            activity |= {"text": f"{mention['text']} {text}", "entities": [mention]}
        return activity

    async def say(self, text, chat=None, *, bot=None, **fields):
        return await self.teams.post(self.message(text, chat, **fields), bot=bot)

    async def invoke(self, name, value, chat=None, *, bot=None, **fields):
        return await self.teams.post(self.activity("invoke", chat, name=name, value=value, **fields), bot=bot)

    async def click(self, message, verb, inputs=None, *, card=None, chat=None, **options):
        """Press a button of the message's card, or of a `card` that a click gave back. Returns the reply's value."""
        card = card or message.card
        action = next(one for one in card["actions"] if verb in (one.get("verb"), one["title"]))
        typed = {one["id"]: one["value"] for one in elements(card) if one.get("type", "").startswith("Input.")}
        data = {key: value for key, value in (typed | (inputs or {})).items() if value} | action["data"]
        value = {"action": {**action, "data": data}, "trigger": "manual"}
        response = await self.invoke("adaptiveCard/action", value, chat, replyToId=message.id, **options)
        assert response.status_code == 200, response.text
        return response.json()["value"]

    async def react(self, message, reaction, comment=""):
        feedback = {"reaction": reaction, "feedback": json.dumps({"feedbackText": comment})}
        value = {"actionName": "feedback", "actionValue": feedback}
        return await self.invoke("message/submitAction", value, message.chat, replyToId=message.id)

    async def single_sign_on(self, message, **options):
        """What a Teams client does by itself when it is sent a sign-in card."""
        card = message.sign_in
        value = {"id": card["tokenExchangeResource"]["id"], "connectionName": card["connectionName"]}
        return await self.invoke("signin/tokenExchange", value | {"token": f"sso|{self.object_id}"}, **options)

    async def sign_in_by_button(self, graph_token=None):
        self.codes[code := secrets.token_hex(3)] = graph_token or self.graph_token
        return await self.invoke("signin/verifyState", {"state": code})

    async def install(self, action="add"):
        return await self.teams.post(self.activity("installationUpdate", action=action))

    async def get_by_policy(self):
        """An install by an administrator, for which Teams often sends only this."""
        added = [{"id": f"28:{self.teams.app_id}"}, {"id": self.id, "aadObjectId": self.object_id}]
        return await self.teams.post(self.activity("conversationUpdate", membersAdded=added))

    async def reply(self, chat=None, seconds=30):
        return await self.teams.until((chat or self.chat).unread, seconds)

    async def card(self, seconds=30):
        """The next message that holds an Adaptive Card."""
        while not (message := await self.reply(seconds=seconds)).card:
            pass
        return message
