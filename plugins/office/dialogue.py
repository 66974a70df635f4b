"""Asking the employee in the middle of a task.

A question ends the turn. When the reply comes, the task runs again from the top, and `ask` returns the recorded
replies in order, so the code that asks reads straight down.
"""

import hashlib
import re
import unicodedata
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from plugins.base import Finding, Foreign, Job, Nothing, Outcome, Question, Record, State
from plugins.language.phrases import Language, Phrase
from plugins.language.words import mentions, words

T = TypeVar("T")

# Marks evidence that is someone's mail, so that a reply to one sender never carries another's words.
MAIL_EVIDENCE = "mail-"
# A longer reply that does not answer the question is a new request.
SHORT_REPLY = 5

DROPPED = Phrase("All right, I have left it.", "De acuerdo, lo dejo.")

_GIVES_UP = re.compile(r"never ?mind|forget it|cancel(?: it)?|stop|(?:olvida|deja|cancela)lo|cancela|no importa|nada")
_YES = re.compile(r"(?:yes|yeah|yep|ok|okay|sure|correct|si|vale|claro|correcto|exacto|esa|ese|eso)(?: \w+)?")
_RANKS = "first|primer[oa]? second|segund[oa] third|tercer[oa]? fourth|cuart[oa] fifth|quint[oa]"


class Input(Record):
    statement: str
    typed: str
    """The part of it whose dates can be trusted."""
    mail: bool


class Thread(Record):
    """A task that waits for a reply."""

    tool: str
    draft: State
    said: str
    now: datetime
    follows: bool
    inputs: tuple[Input, ...]
    shown: tuple[str, ...]
    """The ids of the mails or events that the previous answer listed."""
    replies: tuple[tuple[str, str], ...] = ()
    """Each question's digest and its reply."""
    asked: str = ""
    after: str = ""
    """The digest of the message that led to the open question."""


class Interrupted(Exception):
    """The task cannot go on, and ends with this."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


def open_thread(job: Job) -> Thread | None:
    """The task whose question the current message replies to."""
    try:
        thread = Thread.model_validate(job.state)
    except ValidationError:
        return None
    return thread if job.follows and len(job.words) > 1 and thread.after == _digest(job.words[-2]) else None


def request_of(job: Job) -> str:
    """The task in the employee's own words, which a planner's rewording is not."""
    verbatim = any(mentions(message, job.goal) for message in job.words)
    return unicodedata.normalize("NFC", job.goal if verbatim else job.words[-1]).strip()


@dataclass
class Dialogue:
    job: Job
    thread: Thread
    used: int = 0

    @classmethod
    def of(cls, job: Job, tool: str, draft: BaseModel) -> "Dialogue":
        fields, thread = draft.model_dump(mode="json"), open_thread(job)
        if thread and (thread.tool, thread.draft) == (tool, fields):
            reply = thread.asked, unicodedata.normalize("NFC", job.words[-1]).strip()
            return cls(job, thread.model_copy(update={"replies": (*thread.replies, reply)}))
        inputs = tuple(
            Input(statement=f.statement, typed=f.typed, mail=_cites_mail(f))
            for f in job.inputs
            if f.status == "verified"
        )
        listed = job.state.get("shown") if "tool" not in job.state else None
        shown = tuple(map(str, listed)) if isinstance(listed, list) else ()
        asked = {"said": request_of(job), "now": job.now, "follows": job.follows}
        return cls(
            job, Thread.model_validate({"tool": tool, "draft": fields, "inputs": inputs, "shown": shown, **asked})
        )

    @property
    def said(self) -> str:
        return self.thread.said

    @property
    def now(self) -> datetime:
        """When the request was made: "tomorrow" does not move while a question waits."""
        return self.thread.now.astimezone(self.job.caller.zone)

    @property
    def language(self) -> Language:
        return self.job.language

    @property
    def messages(self) -> list[str]:
        """All that the employee is known to have said, the request first and then the newest."""
        return [self.said, *(unicodedata.normalize("NFC", message) for message in reversed(self.job.words))]

    def source(self, pointer: str | None) -> str | None:
        """The employee's message that holds the words a model points at."""
        return next((message for message in self.messages if pointer and mentions(message, pointer)), None)

    async def ask(self, question: str, read: Callable[[str], Awaitable[T | None]]) -> T:
        """The reply as `read` understands it, or else the question ends the turn."""
        replies, digest = self.thread.replies, _digest(question)
        if self.used < len(replies) and replies[self.used][0] == digest:
            reply = replies[self.used][1]
            if _GIVES_UP.fullmatch(" ".join(words(reply))):
                raise Interrupted(Nothing(reason=DROPPED(self.language), withdrawn=True))
            if (answer := await read(reply)) is not None:
                self.used += 1
                return answer
            if len(words(reply)) > SHORT_REPLY:
                raise Interrupted(Foreign())
        waiting = {"replies": replies[: self.used], "asked": digest, "after": _digest(self.job.words[-1])}
        raise Interrupted(Question(text=question, state=self.thread.model_copy(update=waiting).model_dump(mode="json")))

    async def text(self, question: str) -> str:
        async def read(reply: str) -> str | None:
            return reply or None

        return await self.ask(question, read)

    async def choose(self, question: str, options: Sequence[T], labels: Sequence[str]) -> T:
        async def read(reply: str) -> T | None:
            fitting = pick(reply, labels)
            return options[fitting[0]] if len(fitting) == 1 else None

        return await self.ask(question + "".join(f"\n{n}. {label}" for n, label in enumerate(labels, 1)), read)


def rank(text: str) -> int | None:
    """The index that "the second one" or "el primero" names."""
    said = " ".join(words(text))
    return next((index for index, names in enumerate(_RANKS.split()) if re.search(rf"\b(?:{names})\b", said)), None)


def pick(reply: str, labels: Sequence[str]) -> list[int]:
    """The options that a reply names: by number, by place, or by words that tell them apart."""
    said = " ".join(words(reply))
    number = re.fullmatch(r"(?:(?:the|el|la|option|opcion|number|numero) )*(\d\d?)", said)
    if number and 1 <= int(number[1]) <= len(labels):
        return [int(number[1]) - 1]
    if _YES.fullmatch(said) and len(labels) == 1:
        return [0]
    if re.search(r"\b(?:not?|ni|neither|ningun[oa])\b", said):
        return []
    if (index := rank(said)) is not None and len(said.split()) <= 3:
        return [index] if index < len(labels) else []
    wanted = set(said.split()) - _FILLER
    return [index for index, label in enumerate(labels) if wanted and wanted <= set(words(label))]


_FILLER = set(words("the one from in of on at to with i mean please el la los las de del en a al con que es por favor"))


def _cites_mail(finding: Finding) -> bool:
    return any(evidence_id.startswith(MAIL_EVIDENCE) for evidence_id in finding.evidence)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
