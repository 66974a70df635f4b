"""Asking the model to fill a form, and laying what it copied back over the employee's words."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from difflib import SequenceMatcher
from itertools import islice
from typing import Any

from app.small import drafts
from app.small.lessons import lessons
from app.small.work import Work
from plugins.base import Schema
from plugins.language.lengths import scan_minutes
from plugins.office.people import MANAGER, PRONOUN, TEAM, bare
from plugins.office.plugin import OfficePlugin
from plugins.office.records import Person
from plugins.office.timing import Span, find_spans
from plugins.text.words import FUNCTION_WORDS, blank, fold, mentions, plain, words

OfficeWork = Work[OfficePlugin]
Fields = dict[str, Any]

FLAG: Schema = {"type": "boolean"}
POSITION: Schema = {"type": "integer", "enum": [1, 2, 3, 4, 5, 6, 7, 8, 9, -1]}
PHRASE_LENGTH = 200
LONG_REPLY = 260
# Each word that might be a name costs a search of the directory.
MAX_LOOKUPS = 40

ROLE = re.compile(rf"\b(?=(?:my|mi|our|nuestro) )(?:{MANAGER.pattern}|{TEAM.pattern})\b")
WORD = re.compile(r"[^\W_]+(?:[.@-][^\W_]+)*")
_TOKEN = re.compile(r"[^\W_]+")


def text_of(work: OfficeWork) -> str:
    return unicodedata.normalize("NFC", work.text[: drafts.REQUEST_LENGTH])


def phrase(work: OfficeWork) -> Schema:
    """Some of this message's words, or none."""
    said = drafts.said([text_of(work)])
    return said | {"pattern": f"^({said['pattern'][1:-1]})?$"}


def people(work: OfficeWork) -> Schema:
    """Names from this message, or from what was shown."""
    shown = [handle.label or handle.ref for handle in work.job.shown("person")[:3]]
    earlier = "" if work.job.revises or work.job.asked else work.earlier
    return {"type": "array", "items": drafts.said([text_of(work), *shown, earlier]), "maxItems": 8}


async def fill(
    work: OfficeWork, lesson: str, fields: dict[str, Schema], required: Sequence[str], max_tokens: int = 100
) -> Fields | None:
    taught = lessons("office")[lesson]
    examples = [(example.request, example.arguments) for example in taught.examples]
    corrects = work.job.revises or work.job.asked
    request = f"Correction: {text_of(work)}" if corrects else drafts.request(work)
    schema = {"type": "object", "properties": fields, "required": [*required], "additionalProperties": False}
    reply = await work.ask(taught.instructions, examples, request, schema, max_tokens)
    if not isinstance(reply, dict):
        return None
    for field in ("who", "to"):
        if isinstance(people := reply.get(field), list):
            reply[field] = [await _meant_by(work, name) for name in people]
    return reply


async def _meant_by(work: OfficeWork, name: str) -> str:
    """In "answer Ana and book a call with her", the pronoun is the one person whom the earlier part names."""
    before, part, _ = work.job.words[-1].partition(work.text) if work.job.words else ("", "", "")
    if not (before and part and PRONOUN.fullmatch(bare(name))) or work.job.shown("person"):
        return name
    others = await named(replace(work, text=before))
    return others[0] if len(others) == 1 else name


def has_a_word_of(lesson: str, text: str) -> bool:
    """A second opinion on the model's, from the lesson's plain wordings."""
    known = {word for example in lessons("office")[lesson].plain for word in words(example.request)}
    return not known.isdisjoint(words(text))


def locate(text: str, copied: str) -> list[Span]:
    """Where the words that the model copied stand in the text."""
    tokens = list(_TOKEN.finditer(plain(text)))
    matcher = SequenceMatcher(None, [token[0] for token in tokens], words(copied), autojunk=False)
    blocks = [block for block in matcher.get_matching_blocks() if block.size]
    found = [(tokens[block.a].start(), tokens[block.a + block.size - 1].end()) for block in blocks]
    return [span for span in found if set(words(text[slice(*span)])) - FUNCTION_WORDS]


def names(work: OfficeWork, copied: Sequence[str]) -> list[str]:
    """Each with a surname that the model left off: "Marta Smith" is not the one Marta of the directory."""
    text, whole = text_of(work), []
    for name in copied:
        # The grammar lets it join words that were apart, as in "Hora de Félix" beside "Félix".
        if not mentions(text, name) and any(mentions(text, one) and mentions(name, one) for one in copied):
            continue
        spans = locate(text, name)
        more = _TOKEN.match(text, spans[0][1] + 1) if len(spans) == 1 and text[spans[0][1] :][:1] == " " else None
        taken = more and (more[0] == "I" or any(find_spans(more[0], work.job.now.date()).days))
        whole.append(f"{name} {more[0]}" if more and more[0].istitle() and name.istitle() and not taken else name)
    return whole


async def named(work: OfficeWork) -> list[str]:
    """Whoever the message may name, in any role: an address, "my manager", a capitalised word, or a first name."""
    text, office, caller = text_of(work), work.plugin.office, work.job.caller
    spans = [role.span() for role in ROLE.finditer(plain(text))]
    rest = blank(text, spans + find_spans(text, work.job.now.date()).days)
    candidates = (word for word in WORD.finditer(rest) if len(word[0]) > 2 and fold(word[0]) not in FUNCTION_WORDS)
    for word in islice(candidates, MAX_LOOKUPS):
        start, end = word.span()
        proper = word[0].istitle() and text[:start].rstrip()[-1:] not in '.:!?¿¡"'
        follows = bool(spans) and text[spans[-1][1] : start] == " " and "@" not in word[0]
        if follows and (proper or await office.people(caller, text[spans[-1][0] : end])):
            spans[-1] = spans[-1][0], end
        elif proper or "@" in word[0] or _is_first_name(word[0], await office.people(caller, word[0])):
            spans.append((start, end))
    return list(dict.fromkeys(text[slice(*span)] for span in sorted(spans)))


def answered(work: OfficeWork, fields: Sequence[str], given: list[str]) -> Fields:
    """The stored lists with the name that was asked about replaced, so that the others on them stay."""
    asked = work.job.asked
    for field in fields if asked and given else ():
        stored = asked.draft.get(field) if asked else None
        if asked and isinstance(stored, list):
            kept = [one for one in stored if f"“{one}”" not in asked.question and f"«{one}»" not in asked.question]
            if len(kept) < len(stored):
                return {field: kept + given}
    return {fields[0]: given}


def when(text: str, copied: str, today: date, *, besides: Iterable[str] = (), strict: bool = True) -> dict[str, str]:
    """The day, time and length that the model pointed at, each in all of its words.

    The model often copies only part of a phrase, or misses one. If the text names just one thing of a kind, outside the
    phrases in `besides`, that is it. With `strict`, copied words that are none of these stay, for the plugin to refuse.
    """
    spans, pointed = find_spans(text, today), locate(text, copied)
    other = [span for one in besides for span in locate(text, one) if not _touching([span], pointed)]

    def chosen(found: list[Span]) -> list[Span]:
        free = [span for span in found if not _touching([span], other)]
        # Several that the model did not choose among go to the plugin together, which asks.
        return _touching(found, pointed) or free

    clocks, lengths = chosen(spans.clocks), chosen(spans.lengths)
    days, zones = chosen(spans.days), chosen(spans.zones)
    hours = [span for span in chosen(spans.hours) if not _touching([span], spans.days)]
    known = [*spans.clocks, *spans.lengths, *spans.zones, *spans.hours, *spans.days]
    rest = blank(text, known)
    unread = [span for span in pointed if strict and set(words(rest[slice(*span)])) - FUNCTION_WORDS]
    dated = _joined(blank(text, [*spans.clocks, *spans.lengths, *spans.zones, *hours]), days + unread)
    found = {"day": dated, "time": _joined(text, clocks + zones + hours), "length": _joined(text, lengths)}
    distances = {span for _, span, distance in scan_minutes(text) if distance}
    if not (dated or clocks) and len(lengths) == 1 and lengths[0] in distances:
        found = {"day": f"in {found['length']}"}  # "in two hours" says when, and not how long
    return {name: value[:PHRASE_LENGTH] for name, value in found.items() if value}


def _is_first_name(word: str, people: Iterable[Person]) -> bool:
    return any(words(person.name)[:1] == words(word) for person in people)


def _touching(spans: Iterable[Span], others: Sequence[Span]) -> list[Span]:
    return [span for span in spans if any(start < span[1] and span[0] < end for start, end in others)]


def _joined(text: str, spans: Iterable[Span]) -> str:
    """The text of these stretches, in order and with no word twice."""
    parts, position = [], 0
    for start, end in sorted(spans):
        parts.append(text[max(start, position) : end] if start < position else f" {text[start:end]}")
        position = max(position, end)
    return " ".join("".join(parts).split())
