"""Booking, moving and cancelling a meeting."""

import re

from app.small.drafts import REQUEST_LENGTH
from app.small.lessons import lessons
from app.small.office import forms
from app.small.office.forms import FLAG, POSITION, Fields, OfficeWork
from app.small.office.mail import body_of
from app.small.office.series import Repetition, find_repetition
from plugins.base import Schema, one_of
from plugins.language.lengths import read_length, read_minutes
from plugins.office.calendar.repeating import UNTIL, WHICH_DAYS
from plugins.office.scheduling import WHAT_DAY
from plugins.office.timing import find_spans
from plugins.text.words import FUNCTION_WORDS, blank, mentions, words

_ISO_DAY = re.compile(r"\b\d{4}-\d\d-\d\d\b")
_ANSWERS = {"accept": "accept", "decline": "decline", "maybe": "tentative"}
_COMMENT: Schema = {"type": "string", "maxLength": 200}
_FILLERS = {"no", "only", "just", "make", "it", "solo", "mejor", "que", "sea", "sean"}


async def meeting(work: OfficeWork) -> Fields | None:
    job, text = work.job, forms.text_of(work)
    found = find_repetition(text, job.now.date())
    if (reply := _only_of_the_series(work, found)) is not None:
        return reply
    if not found.outright and (reply := _only_a_time(work, "day")) is not None:
        return reply
    who, phrase = forms.people(work), forms.phrase(work)
    fields = {"who": who, "remove": who, "when": phrase, "about": phrase, "repeats": FLAG}
    fields |= {"room": phrase, "online": FLAG, "all_day": FLAG, "first_free": FLAG}
    if not job.revises:
        del fields["remove"]
    if (form := await forms.fill(work, "meeting", fields, ["who", "when", "about", "repeats"])) is None:
        return None
    form["first_free"] = form.get("first_free") or _is_first_free(form["when"], work)
    recurrence, text = _recurrence(work, form, found)
    loose = recurrence or form.get("first_free")
    times = forms.when(text, form["when"], job.now.date(), besides=[form["about"], *form["who"]], strict=not loose)
    people = [name for name in forms.names(work, form["who"]) if _unread(name, work)]
    draft: Fields = {name: form.get(name) or None for name in ("all_day", "first_free")}
    draft |= {
        "recurrence": recurrence,
        "subject": _title(work, form["about"]),
        "room_name": await _room(work, form),
        "online": form.get("online"),
    }
    if job.revises:
        # Most corrections name nobody, and the model then takes any word for a name.
        named = {word for name in await forms.named(work) for word in words(name)} - FUNCTION_WORDS
        leaving = [name for name in form.get("remove", ()) if mentions(text, name)]
        # It may put one name on both lists. Only someone who is on the card can leave it.
        invited = set(words(str(job.revises.arguments.get("names", ""))))
        leaving = [name for name in leaving if name not in people or invited.issuperset(words(name))]
        changes = {"add": list(dict.fromkeys(people)), "remove": leaving}
        return draft | times | {key: [one for one in who if named & set(words(one))] for key, who in changes.items()}
    if not (people or job.asked or recurrence or times.get("day")) and (days := days_discussed(work)):
        draft |= {"day": days, "all_day": "time" not in times}
    if times.get("time") or times.get("length"):
        draft["all_day"] = None
    return draft | times | forms.answered(work, ["attendees"], people)


def _of_a_series(work: OfficeWork) -> bool:
    return bool(work.job.revises and work.job.revises.arguments.get("recurrence"))


def _only_of_the_series(work: OfficeWork, found: Repetition) -> Fields | None:
    """A reply or a correction that only says on which days a series falls, or when it ends, needs no model."""
    asked = work.job.asked
    if asked and isinstance(stored := asked.draft.get("recurrence"), dict):
        for name, question in (("until", UNTIL), ("on", WHICH_DAYS)):
            if asked.question in question:
                return {"recurrence": stored | {name: forms.text_of(work).strip(" .")[: forms.PHRASE_LENGTH]}}
    if _of_a_series(work) and found.fields.keys() & {"until", "count"} and not _unread(found.rest, work) - _FILLERS:
        return {"recurrence": found.fields} | forms.when(found.rest, "", work.job.now.date())
    return None


def _recurrence(work: OfficeWork, form: Fields, found: Repetition) -> tuple[Fields | None, str]:
    """How it repeats, and the text in which to look for its start. With no `every`, the plugin asks how often."""
    text = forms.text_of(work)
    # "The weekly rota" and "what we do every day" may be the subject, so there the model must agree.
    topic = [] if form["repeats"] else forms.locate(text, _title(work, form["about"]))
    outright, adjectives = (
        [span for span in spans if not any(start <= span[0] < end for start, end in topic)]
        for spans in (found.outright, found.adjectives)
    )
    if outright or form["repeats"] or (_of_a_series(work) and found.fields):
        return found.fields or {"every": None}, found.rest
    return {"every": None} if adjectives else None, text


async def move(work: OfficeWork) -> Fields | None:
    text, today = forms.text_of(work), work.job.now.date()
    if work.job.asked and (reply := _only_a_time(work, "new_day")) is not None:
        return {f"new_{name}": value for name, value in reply.items()}
    phrase = forms.phrase(work)
    fields = {"about": phrase, "who": forms.people(work), "when": phrase, "to": phrase, "later": phrase}
    fields |= {"earlier": phrase, "first_free": FLAG, "position": POSITION, "next": FLAG}
    if (form := await forms.fill(work, "change", fields, ["about", "who", "when", "to"])) is None:
        return None
    shifts = {f"{way}_by": by for way in ("later", "earlier") if (by := _shift(form.get(way, "")))}
    text = blank(text, [span for by in shifts.values() for span in forms.locate(text, by)])
    # Read apart, or "from Tuesday to Thursday" would be one stretch of days.
    target = forms.locate(text, form["to"])
    source = forms.locate(blank(text, target), form["when"])
    form["first_free"] = form.get("first_free") or _is_first_free(form["to"], work)
    if form["first_free"] and target and source and source[0] > target[0]:
        old, new = text[: target[0][0]], text[target[0][0] :]  # "to the first free slot on Wednesday"
        form["when"] = ""
    elif target and source and source[0] > target[0]:
        new, old = text[: source[0][0]], text[source[0][0] :]
    else:
        cut = target[0][0] if target else len(text)
        cut = min([cut, *(start for start, end in find_spans(text, today).clocks if start < cut < end and not source)])
        old, new = text[:cut], text[cut:]
    if work.job.revises and not (target or form["about"] or form["who"]):
        old, new = "", text  # a correction that names only a time is about where it goes
    after = forms.when(new, form["to"], today, besides=[form["about"]], strict=not form.get("first_free"))
    moved = {f"new_{name}": value for name, value in after.items()}
    if not shifts and list(moved) == ["new_length"] and (way := await _way(work)) in ("later", "earlier"):
        moved = {f"{way}_by": after["length"]}
    return _which(work, form, old) | moved | shifts | {"first_free": form.get("first_free")}


async def _way(work: OfficeWork) -> str | None:
    """With only a length to go on, the form cannot tell "an hour later" from "an hour long"."""
    lesson, ways = lessons("office")["way"], one_of(["later", "earlier", "lasts"])
    way: str | None = await work.ask(lesson.instructions, lesson.replies, forms.text_of(work), ways, 6)
    return way


async def cancellation(work: OfficeWork) -> Fields | None:
    phrase = forms.phrase(work)
    fields = {"about": phrase, "who": forms.people(work), "when": phrase, "position": POSITION}
    form = await forms.fill(work, "change", fields | {"next": FLAG, "series": FLAG}, ["about", "who", "when"])
    if form is None:
        return None
    which = _which(work, form, forms.text_of(work))
    return which | _extent(work, which, flagged=bool(form.get("series")))


async def response(work: OfficeWork) -> Fields | None:
    text, phrase = forms.text_of(work), forms.phrase(work)
    fields = {"answer": one_of(list(_ANSWERS)), "about": phrase, "who": forms.people(work), "when": phrase}
    required = list(fields)
    fields |= {"comment": _COMMENT, "position": POSITION, "next": FLAG}
    if (form := await forms.fill(work, "response", fields, required, forms.LONG_REPLY)) is None:
        return None
    comment = form.get("comment", "")
    spans = forms.locate(text, comment)
    # What the model gives as a comment is often the order itself, or the meeting.
    if not spans or spans[0][0] == 0 or mentions(form["about"], comment) or mentions(comment, form["when"] or "\0"):
        comment, spans = "", []
    rest = blank(text, spans)
    form["about"] = form["about"] if mentions(rest, form["about"]) else ""
    which = _which(work, form, rest) | {"response": _ANSWERS[form["answer"]], "comment": body_of(work, comment)}
    if work.job.revises and not forms.has_a_word_of("an_answer", rest):
        which["response"] = None
    many = forms.has_a_word_of("all", rest) and not forms.has_a_word_of("series", rest)
    if many and not which.get("day") and not which["about"] and not which["people"]:
        which["day"] = days_discussed(work)
    if many and which.get("day") and not find_repetition(rest, work.job.now.date()).outright:
        return which | {"each": True, "about": "", "position": None, "next": None}
    return which | _extent(work, which, flagged=False)


def _extent(work: OfficeWork, which: Fields, *, flagged: bool) -> Fields:
    """The whole series only if the words say so and name no day. On any other sign of it, the employee is asked."""
    text = forms.text_of(work)
    said = forms.has_a_word_of("series", text) or forms.has_a_word_of("all", text)
    single = which.get("day") or which.get("next") or which.get("position") or forms.has_a_word_of("one", text)
    if said and not single:
        return {"series": True}
    if work.job.revises and forms.has_a_word_of("one", text) and not said:
        return {"series": False}
    # The model marks any meeting that sounds regular, which counts for nothing against a day that is named.
    hinted = flagged and not single
    return {"unsure": True} if said or hinted or find_repetition(text, work.job.now.date()).outright else {}


def _which(work: OfficeWork, form: Fields, text: str) -> Fields:
    # Once the meeting has a title, a day that the model passed over is background: "I'm ill today, so cancel the demo".
    background = _title(work, form["about"]) and not forms.when(form["when"], "", work.job.now.date())
    times = {} if background else forms.when(text, form["when"], work.job.now.date(), strict=False)
    times.pop("length", None)
    which = {"about": _title(work, form["about"]), "people": forms.names(work, form["who"])}
    return times | which | {name: form.get(name) for name in ("position", "next")}


async def _room(work: OfficeWork, form: Fields) -> str:
    """Only words that name a room and are not the subject: the model takes any place for one."""
    said = set(words(form.get("room", ""))) - set(words(form["about"]))
    rooms = await work.plugin.office.rooms(work.job.caller) if said else []
    known = {"room", "sala", *(word for room in rooms for word in words(room.name))} - FUNCTION_WORDS
    return str(form["room"]) if said & known else ""


def _is_first_free(phrase: str, work: OfficeWork) -> bool:
    rest = _unread(phrase, work)
    return len(rest) > 1 and lessons("office")["first_free"].recognise(" ".join(rest)) is not None


def _title(work: OfficeWork, about: str) -> str:
    """Nothing, if the model took the day or the hour for the subject."""
    return about if _unread(about, work) else ""


def _unread(text: str, work: OfficeWork) -> set[str]:
    spans = find_spans(text, work.job.now.date())
    return (
        set(words(blank(text, spans.days + spans.clocks + spans.lengths + spans.zones + spans.hours))) - FUNCTION_WORDS
    )


def _shift(phrase: str) -> str:
    """The model copies "later" with "an hour later", and sometimes words that are no length at all."""
    said = phrase.split()
    starts = (" ".join(said[:size]) for size in range(len(said), 0, -1))
    return next((start for start in starts if read_minutes(start) or read_length(start)), "")


def _only_a_time(work: OfficeWork, day_field: str) -> Fields | None:
    """A reply or a correction that is a day or a time and nothing else needs no model."""
    asked, text = work.job.asked, forms.text_of(work).strip(" .")
    if not (asked or work.job.revises):
        return None
    if asked and text.isdigit():
        return {"time" if asked.draft.get(day_field) and asked.question not in WHAT_DAY else "day": text}
    return None if _unread(text, work) else forms.when(text, text, work.job.now.date()) or None


def days_discussed(work: OfficeWork) -> str:
    """For "and block it in my calendar": the days of the task before, or of another part of the message."""
    for finding in work.job.inputs:
        if days := _ISO_DAY.findall(finding.typed)[:2]:
            return " to ".join(dict.fromkeys(days))
    return forms.when(work.job.words[-1][:REQUEST_LENGTH], "", work.job.now.date()).get("day", "")
