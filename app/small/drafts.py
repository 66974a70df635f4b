"""Having a weak model fill a draft. The grammar lets it write a name or a date only in words that were said."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from app.small.lessons import Lesson
from app.small.work import Work
from plugins.base import Briefing, Schema, schema_of
from plugins.base.drafts import SAID, sources

REQUEST_LENGTH = 1200
REPLY_TOKENS = 120
PHRASE_WORDS = 10
VOCABULARY = 160

_WORD = re.compile(r"[\w'’@+]+(?:[.:/,-][\w@+]+){0,6}[%€]?|[%€£]")
_PIECE = re.compile(r"[^\W_]+")


def brief(
    work: Work[Any], tool: str, lesson: Lesson, *, without: Collection[str] = (), max_tokens: int = REPLY_TOKENS
) -> Briefing:
    """`without` names the fields that this model fills worse than it leaves them."""
    return Briefing(
        instructions=lesson.instructions or None,
        examples=lesson.examples,
        request=request(work),
        offers={tool: form(work, tool, without)},
        max_tokens=max_tokens,
    )


def request(work: Work[Any]) -> str:
    """The lines that worked examples must copy: `Earlier:`, `Asked:`, `People:`, and then the employee's words."""
    job = work.job
    people = ", ".join(handle.label or handle.ref for handle in job.shown("person")[:3])
    lines = {
        "Earlier": job.asked.request if job.asked else work.earlier,
        "Asked": job.asked.question if job.asked else "",
        "People": people,
    }
    context = [f"{title}: {' '.join(text.split())[: REQUEST_LENGTH // 4]}" for title, text in lines.items() if text]
    return "\n".join([*context, work.text[:REQUEST_LENGTH]])


def form(work: Work[Any], tool: str, without: Collection[str] = ()) -> Schema:
    schema = schema_of(work.tools[tool].arguments)
    # A grammar keeps the order of the fields, and what could not be placed is known last.
    names = sorted(schema["properties"].keys() - set(without), key=[*schema["properties"]].index)
    names.sort(key=lambda name: name == "unsupported")
    phrase = said(sources(work.job))
    fields = {name: _closed(schema["properties"][name], phrase) for name in names}
    return schema | {"properties": fields, "required": [name for name in schema.get("required", ()) if name in fields]}


def said(texts: Iterable[str], most: int = PHRASE_WORDS) -> Schema:
    """A phrase made of these texts' words."""
    found = (word for text in texts for whole in _WORD.findall(text) for word in (whole, *_PIECE.findall(whole)))
    known = list(dict.fromkeys(word for word in found if len(word) <= 80))[:VOCABULARY] or ["-"]
    spellings = dict.fromkeys(form for word in known for form in (word, word.lower(), word.capitalize()))
    word = "(" + "|".join(re.sub(r"[.+]", r"[\g<0>]", spelling) for spelling in spellings) + ")"
    return {"type": "string", "pattern": f"^{word}( {word}){{0,{most - 1}}}$"}


def _closed(schema: Schema, phrase: Schema) -> Schema:
    """Without nulls, too: a field that is left out costs no tokens."""
    if schema.get(SAID):
        return phrase
    if options := [_closed(option, phrase) for option in schema.get("anyOf", ()) if option.get("type") != "null"]:
        return options[0] if len(options) == 1 else {"anyOf": options}
    if "items" in schema:
        return schema | {"items": _closed(schema["items"], phrase)}
    if "properties" in schema:
        fields = {name: _closed(field, phrase) for name, field in schema["properties"].items()}
        return schema | {"properties": fields, "additionalProperties": False}
    return schema
