"""Questions about the calendar, the inbox and colleagues. A plain one needs no model."""

import re
from contextlib import suppress

from app.small.lessons import lessons
from app.small.office import forms
from app.small.office.forms import FLAG, POSITION, Fields, OfficeWork
from plugins.base import Finding, Foreign, NotFound, Outcome, Seen, Stated, one_of
from plugins.base.errors import InvalidInput
from plugins.language.days import looks_back, read_days
from plugins.language.detection import detect
from plugins.office.finding import days_shown
from plugins.office.people import MANAGER
from plugins.office.reads import MORE_MAIL, stated
from plugins.office.records import MailQuery
from plugins.office.timing import find_spans
from plugins.text.words import FUNCTION_WORDS, POINTERS, blank, mentions, plain, words

# Each word that might be a name costs a search of the directory.
NAME_WORDS = 5

_TOOLS = {"meetings": "agenda", "mail": "read_mail", "free time": "free_slots", "colleague": "find_person"}
_BEFORE_A_DAY = re.compile(r"\b(?:since|desde|before|antes del?|after|despues del?) (?:the |el |la )?$")


async def read(work: OfficeWork, tool: str | None) -> Outcome:
    text = forms.text_of(work)
    found = await _plain(work, text, [tool] if tool else [name for name in _TOOLS.values() if name in work.tools])
    if found is None and not work.optional:
        found = await _asked(work, text, tool)
    if found is None:
        return Foreign()
    tool, fields = found
    fields = _draft(work, fields.get("within", text), tool, fields)
    if tool == "find_person" and not fields.get("name"):
        return NotFound()
    given = {name: value for name, value in fields.items() if value}
    outcome = await work.call(tool, work.tools[tool].arguments.model_validate(given))
    if isinstance(outcome, NotFound) and tool in work.likely and tool == "agenda" and given.keys() >= {"day", "about"}:
        # It takes any noun for a title, and the day's meetings answer either way.
        wider = {name: value for name, value in given.items() if name not in ("about", "next")}
        outcome = await work.call(tool, work.tools[tool].arguments.model_validate(wider))
    return _quoted(outcome, work) if isinstance(outcome, Seen) else outcome


async def _plain(work: OfficeWork, text: str, tools: list[str]) -> tuple[str, Fields] | None:
    """The draft of a question whose every word is a date, a colleague's name, or in the worked wordings."""
    spans, roles = find_spans(text, work.job.now.date()), list(forms.ROLE.finditer(plain(text)))
    rest = blank(text, [*spans.days, *spans.clocks, *spans.lengths, *spans.zones, *spans.hours])
    rest = blank(rest, [role.span() for role in roles])
    for tool in tools:
        strange = [word for word in forms.WORD.finditer(rest) if not set(words(word[0])) <= _vocabulary(tool)]
        if len(strange) > NAME_WORDS:
            continue
        wording = blank(rest, [word.span() for word in strange])
        fields: Fields | None = lessons("office")[tool].recognise(wording)
        if fields is None or (who := await _colleagues(work, text, strange)) is None:
            continue
        who += [text[slice(*role.span())] for role in roles]
        if set(words(wording)) - FUNCTION_WORDS or work.job.asked or (len(tools) == 1 and not work.earlier):
            return tool, fields | {"who": who, "when": ""}
        # "And on Friday?" asks the earlier question again.
        if work.earlier not in ("", text) and (earlier := await _plain(work, work.earlier, [tool])):
            return tool, earlier[1] | {"who": who or earlier[1]["who"]}
    return None


async def _colleagues(work: OfficeWork, text: str, strange: list[re.Match[str]]) -> list[str] | None:
    """The names that these words make up, or None if one of them is nobody's."""
    names: list[str] = []
    for index, word in enumerate(strange):
        if "@" not in word[0] and not await work.plugin.office.people(work.job.caller, word[0]):
            return None
        if index and text[strange[index - 1].end() : word.start()].isspace():
            names[-1] += f" {word[0]}"
        else:
            names.append(word[0])
    return names


async def _asked(work: OfficeWork, text: str, tool: str | None) -> tuple[str, Fields] | None:
    phrase = forms.phrase(work)
    fields = {"topic": one_of([*_TOOLS, "other"]), "who": forms.people(work), "when": phrase, "about": phrase}
    fields |= {"next": FLAG, "latest": FLAG, "unread": FLAG}
    if work.job.handles:
        fields["position"] = POSITION
    form = await forms.fill(work, "question", fields, ["topic", "who", "when", "about"])
    if form is None or form["topic"] == "other":
        return None
    tool = tool or _TOOLS[form["topic"]]
    if tool not in work.tools:
        return None
    if tool == "find_person" and not form["who"]:
        lesson = lessons("office")["own_manager"]
        form["manager"] = await work.ask(lesson.instructions, lesson.replies, text, FLAG, 2)
    # "Meetings" or "new" is how one asks, and not what to search for.
    about = " ".join(word for word in form["about"].split() if not set(words(word)) <= _vocabulary(tool))
    # A subject or a day in the sentences before the question is why they ask, and would hide what they want.
    question = text.rstrip(". ").rpartition(". ")[2]
    if tool == "read_mail" and form["who"] and mentions(question, form["who"][0]):
        about = about if mentions(question, about) else ""
        form |= {"unread": None, "within": question} if question != text.rstrip(". ") else {}
    if about:
        form["unread"] = None  # a subject finds the mail, read or not
    return tool, form | {"who": forms.names(work, form["who"]), "about": about}


def _draft(work: OfficeWork, text: str, tool: str, form: Fields) -> Fields:
    job, who = work.job, form["who"]
    if tool == "find_person":
        if form.get("manager") and not who:
            return {"name": job.employee.manager}
        if len(who) != 1 or form.get("manager"):
            return {}
        theirs = MANAGER.search(plain(text)) and not MANAGER.search(plain(who[0]))
        return {"name": who[0], "their_manager": bool(theirs)}
    times = forms.when(text, form["when"], job.now.date(), besides=[form.get("about", "")], strict=False)
    times = times or _beside_the_last(form["when"], work)
    if _is_background(form.get("about", ""), work):
        form = form | {"about": "", "next": None}
    if tool == "read_mail" and _is_background(" ".join(times.values()), work):
        times = {}
    points = not POINTERS.isdisjoint(words(text))
    # "And Rosa?" and "who is that with?" keep the earlier day.
    if job.follows and not (times or job.asked) and (points or (who and len(words(text)) <= NAME_WORDS)):
        times = forms.when(work.earlier, "", job.now.date())
        form = form | {"about": "", "next": None} if points and times else form
    if tool == "free_slots":
        return times | forms.answered(work, ["people"], who)
    times.pop("length", None)
    which = {name: form.get(name) for name in ("about", "position")}
    if tool == "agenda":
        # In "if I have nothing on Friday" it takes any word for a title. The whole day settles a condition anyway.
        which["about"] = "" if times and work.checks else which["about"]
        return times | which | {"people": who, "next": form.get("next"), "past": looks_back(text)}
    day = " ".join(times.values())
    if day and (side := _BEFORE_A_DAY.search(plain(text), 0, max(0, text.find(times.get("day", day))))):
        day = text[slice(*side.span())] + day
    return which | {name: form.get(name) for name in ("latest", "unread")} | {"sender": who and who[0], "day": day}


def _beside_the_last(phrase: str, work: OfficeWork) -> Fields:
    """ "The week after" names days only beside those that were shown."""
    with suppress(InvalidInput):
        if (near := days_shown(work.job)) and read_days(phrase, work.job.now.date(), language=None, near=near):
            return {"day": phrase}
    return {}


def _is_background(phrase: str, work: OfficeWork) -> bool:
    """The model left these words out when it restated the request, so its two readings disagree on them."""
    said, goal = ({word[:4] for word in words(text) if word not in FUNCTION_WORDS} for text in (phrase, work.job.goal))
    restated = not work.job.follows and detect(work.job.goal, work.job.language) == work.job.language
    return restated and bool(said) and not said & goal and not mentions(work.job.goal, work.text)


def _vocabulary(tool: str) -> set[str]:
    return {word for example in lessons("office")[tool].plain for word in words(example.request)} | FUNCTION_WORDS


def _quoted(seen: Seen, work: OfficeWork) -> Stated:
    """This model cannot be trusted to sum up mail, so each one is quoted."""
    evidence = seen.evidence
    quotes = tuple(
        Finding(statement=one.quote, status="verified", evidence=(one.id,), author="quote") for one in evidence
    )
    if len(evidence) == MailQuery().limit:
        more = stated("mailbox", MORE_MAIL(work.job.language, count=len(evidence)))
        quotes, evidence = quotes + more.findings, evidence + more.evidence
    return Stated(findings=quotes, evidence=evidence)
