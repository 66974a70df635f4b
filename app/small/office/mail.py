"""New mails, replies, and corrections to either."""

import re

from app.small import drafts
from app.small.office import forms
from app.small.office.forms import FLAG, POSITION, Fields, OfficeWork
from plugins.base import Schema, one_of
from plugins.language.detection import detect
from plugins.language.lexicon import listed
from plugins.office import habits, wording
from plugins.office.mail.composing import WHAT
from plugins.office.timing import find_spans
from plugins.office.writes import Mail
from plugins.text.phrases import Phrase
from plugins.text.words import FUNCTION_WORDS, mentions, plain, words

BODY_LENGTH = 700
BODY_WORDS = 40

GREETING = Phrase("Dear {names},", "Buenos días, {names}:")
GREETING_ALONE = Phrase("Dear Sir or Madam,", "Buenos días:")
FAREWELL = Phrase("Kind regards,", "Un cordial saludo,")

_BODY: Schema = {"type": "string", "maxLength": BODY_LENGTH}
_NUMBER = re.compile(r"\d+")


async def new_mail(work: OfficeWork) -> Fields | None:
    if dictated := _dictated(work):
        return dictated
    if work.job.revises:
        return await _correction(work)
    if (form := await _fill(work, {"subject": forms.phrase(work)})) is None:
        return None
    to = forms.answered(work, ["to", "cc", "bcc"], form["to"])
    subject = form.get("subject", "")
    whole = mentions(forms.text_of(work), subject) and set(words(subject)) - FUNCTION_WORDS
    return _letter(work, form) | to | {"subject": wording.capital(subject) if whole else ""}


async def reply(work: OfficeWork) -> Fields | None:
    if dictated := _dictated(work):
        return dictated
    if work.job.revises:
        return await _correction(work, reply=True)
    which = {"about": forms.phrase(work), "position": POSITION, "latest": FLAG, "reply_all": FLAG}
    if (form := await _fill(work, which)) is None:
        return None
    sender, *others = form["to"] or [""]
    return _letter(work, form) | {name: form.get(name) for name in which} | {"sender": sender, "add": others}


async def _fill(work: OfficeWork, more: dict[str, Schema]) -> Fields | None:
    """This model skips an optional "cc", so where several people are named it must say what each one is."""
    named, fields = await forms.named(work), {"to": forms.people(work)}
    if len(named) > 1:
        roles = dict.fromkeys(named, one_of(["to", "cc", "bcc", "mentioned"]))
        fields["roles"] = {"type": "object", "properties": roles, "required": named, "additionalProperties": False}
    required = [*fields, "body"]
    fields |= {"send_at": forms.phrase(work), **more, "body": _BODY}
    if (form := await forms.fill(work, "mail", fields, required, forms.LONG_REPLY)) is None:
        return None
    if _is_translated(form["body"], work):
        own = {"body": drafts.said([forms.text_of(work)], BODY_WORDS)}
        form = await forms.fill(work, "mail", fields | own, required, forms.LONG_REPLY) or form
    named = [name for name in named if await _may_receive(work, name, form["body"])]
    given = {role: [name for name in named if form.get("roles", {}).get(name) == role] for role in ("to", "cc", "bcc")}
    # Someone who is named once, and in the message itself, is only spoken of.
    said = words(forms.text_of(work))
    spoken_of = [name for name in named if mentions(form["body"], name) and said.count(words(name)[0]) == 1]
    given = {role: [name for name in names if name not in spoken_of] for role, names in given.items()}
    to = forms.names(work, form["to"])
    to += [name for name in given["to"] if not any(set(words(name)) & set(words(one)) for one in to)]
    if not to and len(named) == 1 and (any(given.values()) or "save_draft" in work.likely) and "reply_all" not in more:
        return form | {"to": named, "cc": [], "bcc": []}  # whatever it calls the only person named
    return form | given | {"to": to}


def _is_translated(body: str, work: OfficeWork) -> bool:
    """It sometimes drifts into the other language. It is then asked again, and may use only the employee's words."""
    language = work.job.language
    return detect(body, language) != language and not set(words(body)) <= set(words(work.text))


async def _may_receive(work: OfficeWork, name: str, body: str) -> bool:
    """Not a place or a firm that the mail, or the sentences before the order, only speak of."""
    if "@" in name or forms.ROLE.search(plain(name)) or await work.plugin.office.people(work.job.caller, name):
        return True
    return mentions(forms.text_of(work).rstrip(". ").rpartition(". ")[2], name) and not mentions(body, name)


def _dictated(work: OfficeWork) -> Fields | None:
    """The reply to "What should the mail say?" is what it should say."""
    asked = work.job.asked
    return {"body": work.text} if asked and asked.tool and asked.question in WHAT else None


def _letter(work: OfficeWork, form: Fields) -> Fields:
    text, body = forms.text_of(work), body_of(work, form["body"])
    send_at = form.get("send_at", "")
    spans = find_spans(send_at, work.job.now.date())
    if set(words(send_at)) <= set(words(body)) or not (spans.days or spans.clocks or spans.lengths or spans.hours):
        send_at = ""
    # An hour that is nowhere in the mail may be when to send it, and must not vanish.
    clocks = [text[slice(*span)] for span in find_spans(text, work.job.now.date()).clocks]
    lost = [clock for clock in clocks if not set(_NUMBER.findall(clock)) <= set(_NUMBER.findall(body))]
    copies = {name: form[name] for name in ("cc", "bcc")}
    return copies | _attaching(work, body) | {"body": body, "send_at": send_at or (lost[0] if lost and body else "")}


def _attaching(work: OfficeWork, body: str) -> Fields:
    """Either way the reader gets the table, so the words alone decide."""
    order = " ".join(word for word in words(forms.text_of(work)) if word not in words(body) or work.job.shared)
    tabled = any(one.table for one in work.job.shared)
    return {"attach": forms.has_a_word_of("attach", order) or (tabled and forms.has_a_word_of("file", order)) or None}


def body_of(work: OfficeWork, body: str) -> str:
    """Nothing, if the model made up a figure, or a message where the employee gave none."""
    job, own = work.job, " ".join([*work.job.words, work.earlier])
    said = {word for word in words(body) if len(word) > 3} or set(words(body))
    stems = {word[:4] for word in words(own)}
    known = [word for word in said if word[:4] in stems]
    invented = set(_NUMBER.findall(body)) - set(_NUMBER.findall(own)) or 2 * len(known) < len(said)
    placeholder = "[" in body and "[" not in own
    only_the_order = job.inputs and words(body) == words(work.text)
    if invented or placeholder or only_the_order or (job.asked and job.asked.draft.get("body")):
        return ""
    body = wording.capital(body.strip())
    return f"{body}." if body[-1:].isalnum() and "/" not in body.split()[-1] else body


async def _correction(work: OfficeWork, *, reply: bool = False) -> Fields | None:
    who, pending = forms.people(work), work.job.revises
    fields = dict.fromkeys(("to", "add", "remove", "cc", "bcc"), who)
    fields |= {"subject": forms.phrase(work), "formal": FLAG, "also": _BODY, "body": _BODY}
    if pending is None or (form := await forms.fill(work, "mail_correction", fields, [], forms.LONG_REPLY)) is None:
        return None
    old = Mail.model_validate(pending.arguments)
    changes: Fields = {name: forms.names(work, form.get(name, ())) for name in ("to", "add", "remove", "cc", "bcc")}
    signature = habits.signature(work.job.preferences)
    before = old.body.removesuffix(f"\n\n{signature}")
    body = "\n\n".join(
        filter(None, [body_of(work, form.get("body", "")) or before, body_of(work, form.get("also", ""))])
    )
    if form.get("formal"):
        body = _formal(body, old, signature or work.job.caller.name, work)
    changes |= {"body": "" if body == before else body} | _attaching(work, body)
    if reply:
        changes["sender"] = next(iter(changes.pop("to")), "")
        return changes
    return changes | {"subject": wording.capital(form.get("subject", ""))}


def _formal(body: str, mail: Mail, writer: str, work: OfficeWork) -> str:
    """The same words, set out as a letter."""
    language = work.job.language
    if FAREWELL(language) in body:
        return body
    readers = [mail.names[one].split()[0] for one in mail.to if one in mail.names]
    greeting = GREETING(language, names=listed(readers, language)) if readers else GREETING_ALONE(language)
    return f"{greeting}\n\n{body}\n\n{FAREWELL(language)}\n{writer}"
