"""Automatic replies. Code finds the days, and the model the message."""

import re

from app.small.office import forms
from app.small.office.forms import FLAG, Fields, OfficeWork
from app.small.office.mail import body_of
from app.small.office.meetings import days_discussed
from plugins.base import one_of
from plugins.language.lengths import NUMBER, UNIT
from plugins.office.mail.auto_reply import LAST_DAY
from plugins.office.timing import find_spans
from plugins.text.words import blank, mentions, plain, words

_BACK = re.compile(r"\b(?:back|return\w*|vuelvo|volvere|regreso|reincorporo)(?: \w+){0,3} $")
_UNTIL = re.compile(r"\b(?:until|till|through|hasta)(?: the| el)?(?: dia)? $")
_LASTING = re.compile(rf"\b(?:for|durante|por) ({NUMBER} {UNIT})\b")


async def auto_reply(work: OfficeWork) -> Fields | None:
    job, text = work.job, forms.text_of(work)
    if job.asked and job.asked.tool:
        reply = text.strip(" .")[: forms.PHRASE_LENGTH]
        return {"last_day": reply} if job.asked.question in LAST_DAY else _days(text, work) or {"first_day": reply}
    fields = {"switch": one_of(["on", "off"]), "message": {"type": "string", "maxLength": 400}}
    form = await forms.fill(work, "auto_reply", fields | {"outsiders": FLAG}, list(fields), forms.LONG_REPLY)
    if form is None:
        return None
    # This model often opens the message with the order itself, or with its background.
    copied = words(form["message"])[:2] == words(text)[:2]
    rest = form["message"].partition(". ")[2] if copied else form["message"]
    message = "" if copied and mentions(text, rest) else body_of(work, rest)
    order = blank(text, forms.locate(text, message))
    days = _days(order, work)
    if not job.revises:
        days = _days(text, work) if not days or len(_days(text, work)) > len(days) else days
        days = days or ({"first_day": discussed} if (discussed := days_discussed(work)) else {})
    if form["switch"] == "off" and not (days or message):
        return {"off": True}
    outside = (form.get("outsiders") and forms.has_a_word_of("outsiders", order)) or None
    return days | {"message": message, "outside": outside}


def _days(text: str, work: OfficeWork) -> Fields:
    """Several days for one field go to the plugin together, which asks."""
    found: dict[str, list[str]] = {}
    for start, end in find_spans(text, work.job.now.date()).days:
        before, day = plain(text)[:start], text[start:end]
        ends = _UNTIL.search(before) or re.match(r"(?:until|till|hasta) ", plain(day))
        field = "back" if _BACK.search(before) else "last_day" if ends else "first_day"
        found.setdefault(field, []).append(day)
    if lasting := _LASTING.search(plain(text)):
        found.setdefault("last_day", [text[slice(*lasting.span(1))]])
    return {field: " ".join(dict.fromkeys(days))[: forms.PHRASE_LENGTH] for field, days in found.items()}
