"""Leave for a weak model: plain reads need none, and for the rest it quotes the message into a short form."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from app.small.lessons import Lesson, lessons
from app.small.work import Work
from plugins.base import DECLINE, Briefing, Job, Outcome, Retry, Schema, State, one_of, schema_of
from plugins.language.days import DayRange, ImpossibleDate, Unreadable, find_days, read_list
from plugins.language.lengths import find_length, find_minutes
from plugins.language.lexicon import MONTHS, NUMBERS
from plugins.language.times import Clock, find_times
from plugins.leave import lookup
from plugins.leave.checking import remembered
from plugins.leave.contract import MAX_WORDS, People, PeopleQuery
from plugins.leave.plugin import LeavePlugin
from plugins.leave.system import HrRefusal, Stop
from plugins.leave.wishes import read_length
from plugins.text.words import FUNCTION_WORDS, blank, mentions, plain, words

MESSAGE_LENGTH = 600
QUOTE_WORDS = 14
NAME_WORDS = 3
REPLY_TOKENS = 80

# Tools share a lesson where they can, since each lesson is a prompt to keep in the model's cache.
FORMS = {
    "request_leave": ("days", "kind when first last back length without half note position"),
    "check_leave": ("days", "kind when first last back length without half position"),
    "leave_balance": ("balance", "kind team person year"),
    "team_calendar": ("which", "person when past"),
    "leave_status": ("which", "person number when position"),
    "cancel_leave": ("which", "person number when position"),
    "decide_leave": ("decision", "decision person number when position comment"),
}
DATE_FIELDS = ("when", "first", "last", "back", "without")
_HALVED_ENDS = {"morning": ("last", "ends_midday"), "afternoon": ("first", "starts_midday")}
_TOKEN = re.compile(r"([ ,./:'’–-]{0,3})([^\W_]{1,40})|([;!?()\n])")


async def begin(work: Work[LeavePlugin]) -> Briefing | Outcome:
    tool = await _tool(work)
    if work.restated and FORMS[tool][0] == "days" and _keeps_the_dates(work.restated, work.job):
        work = replace(work, text=work.restated, earlier="")
    draft = await _plain(work, tool)
    if draft is None:
        if work.optional:
            return Briefing()
        draft = await _filled(work, tool)
    if draft is None:
        return Briefing(offers=dict.fromkeys((tool, DECLINE)), max_tokens=REPLY_TOKENS)
    outcome = await work.call(tool, work.tools[tool].arguments.model_validate(draft))
    # This model repeats itself when it is corrected, so the employee is asked at once.
    return outcome.otherwise if isinstance(outcome, Retry) and outcome.otherwise else outcome


async def _tool(work: Work[LeavePlugin]) -> str:
    job = work.job
    settled = (job.asked and job.asked.tool, job.revises and job.revises.tool, *work.likely, *job.writes)
    if tool := next((tool for tool in settled if tool in work.tools), None):
        return str(tool)
    lesson, names = lessons("leave")["tool"], [name for name in work.tools if name in FORMS]
    reply = await _ask(work, lesson, work.text[:MESSAGE_LENGTH], {"tool": one_of(names)}, ["tool"])
    return str(reply["tool"]) if reply else names[0]


async def _plain(work: Work[LeavePlugin], tool: str) -> State | None:
    """The draft of a read whose every word is a date, a colleague's name, or one of its plain wordings."""
    lesson, job = lessons("leave").get(tool), work.job
    if not lesson or job.asked or (cut := _cut(work.text, job)) is None:
        return None
    text, when = cut
    if not set(words(text)) - FUNCTION_WORDS:
        # "And next week?" is the question before, for other days.
        if not (when and work.earlier and (before := _cut(work.earlier, job))):
            return None
        text = before[0]
    fields = schema_of(work.tools[tool].arguments)["properties"]
    if when and "when" not in fields:
        return None
    known = FUNCTION_WORDS.union(*(words(example.request) for example in lesson.plain))
    others = [word for word in words(text) if word not in known]
    draft = lesson.recognise(text, besides=others)
    if draft is None or len(others) > NAME_WORDS or (tool == "check_leave" and not when):
        return None
    draft = draft | ({"when": when} if when else {})
    if not others:
        return draft
    if len(others) == 1 and others[0].isdecimal():
        return next((draft | {name: others[0]} for name in ("request", "year") if name in fields), None)
    name = " ".join(others)
    return draft | {"person": name} if "person" in fields and await _is_colleague(work, name) else None


def _cut(text: str, job: Job) -> tuple[str, str] | None:
    """The text without its one date, and that date. None if its dates take more reading than that."""
    with suppress(ImpossibleDate, Unreadable):
        found = find_days(text, job.now.date(), language=job.language, strict=True)
        if not found:
            return text, ""
        start, end = found[0].span
        when = plain(text)[start:end]
        if read_list(when, job.now.date(), language=job.language) == found:
            return f"{plain(text)[:start]} {plain(text)[end:]}", when
    return None


async def _filled(work: Work[LeavePlugin], tool: str) -> State | None:
    job, text = work.job, " ".join(work.text.split())[:MESSAGE_LENGTH]
    name, listed = FORMS[tool]
    earlier = _earlier(work, name)
    quote = _quote(f"{earlier}\n{text}")
    own = schema_of(work.tools[tool].arguments)["properties"]
    fields = {field: _closed(own["request" if field == "number" else field], quote) for field in listed.split()}
    # Asked for a date where there is none, this model quotes something else, so only what can be read is on offer.
    dates = _date_choices(f"{earlier}\n{text}", job)
    for field, choices in (dict.fromkeys(DATE_FIELDS, dates) | {"length": _length_choices(text, job)}).items():
        if field in fields and choices:
            fields[field] = one_of(choices)
        else:
            fields.pop(field, None)
    if not dates and (length := find_length(text)) and length.working_days > 1 and length.count % 1 == 0:
        # Several whole days, and no day named to halve.
        fields.pop("half", None)
    if not (job.shown("leave") or job.state.get("offers")):
        fields.pop("position", None)
    if not any(word.isdecimal() and len(word) > 2 for word in words(text)) and not job.asked:
        fields.pop("number", None)
    lines = {"Earlier": earlier, "Asked": job.asked.question[-120:] if job.asked else ""}
    request = "\n".join([*(f"{title}: {line}" for title, line in lines.items() if line), text])
    required: list[str] = [field for field in ("kind", "decision") if field in fields]
    draft = await _ask(work, lessons("leave")[name], request, fields, required)
    if draft is None:
        return None
    if "number" in draft:
        draft["request"] = draft.pop("number")
    return _mended_days(draft, text, job, tool) if name == "days" else await _completed(work, tool, text, draft)


def _mended_days(draft: State, text: str, job: Job, tool: str) -> State:
    # Words that were said once cannot both ask for days and leave them out.
    if (without := str(draft.get("without", ""))) and without in str(draft.get("when")) and text.count(without) < 2:
        del draft["without"]
    # Nor does "Tuesday of next week" leave Tuesday out.
    if draft.get("without"):
        said = str(draft.get("when", "")), without
        phrases = (text[slice(*days.span)] for days in _dates(text, job))
        if whole := next((phrase for phrase in phrases if all(mentions(phrase, part) for part in said)), None):
            draft["when"] = whole
            del draft["without"]
    # Naming one end again, beside the whole stretch, is how this model says which day the half is of.
    end, share = _HALVED_ENDS.get(str(draft.get("half")), ("", ""))
    if draft.get("when") and draft.get(end):
        draft["half"] = share
    return draft | {"unsure": _unaccounted(text, draft, job)} if tool == "request_leave" else draft


def _earlier(work: Work[LeavePlugin], lesson: str) -> str:
    """What came before, where the plugin does not remember it. Shown otherwise, it is copied over the correction."""
    job = work.job
    if lesson == "days" and (_dates(work.text, job) or (job.follows and remembered(job).first)):
        return ""
    if job.asked or job.revises or (lesson != "days" and job.shown("leave")):
        return ""
    whole = job.words[-1] if lesson == "days" and job.words and job.words[-1] != work.text else ""
    return " ".join((work.earlier or whole).split())[: MESSAGE_LENGTH // 2]


async def _completed(work: Work[LeavePlugin], tool: str, text: str, draft: State) -> State:
    """A date or a colleague that the model passed over would widen the search to requests that nobody named."""
    job, rest = work.job, text.replace(str(draft.get("comment") or "\0"), " ")
    if "when" in FORMS[tool][1] and not (draft.get("when") or draft.get("request")):
        months = [word for word in words(rest) if word in MONTHS and len(word) > 3]
        if found := [plain(rest)[slice(*days.span)] for days in _dates(rest, job, join=True)] or months:
            draft["when"] = ", ".join(found)[:200]
    if (name := draft.get("person")) and await _is_colleague(work, str(name)):
        return draft
    # A name that nobody bears is asked about. In lower case it is "him", or "mi equipo".
    if not any(word[:1].isupper() for word in str(name or "").split()):
        draft.pop("person", None)
        typed = [word for word in re.findall(r"\w+", rest)[1:] if tool == "decide_leave" or word[0].isupper()]
        said = [word for word in words(" ".join(typed)) if word not in MONTHS][:MAX_WORDS]
        named = None
        with suppress(HrRefusal):
            named = await work.plugin.system.read("find_people", PeopleQuery(words=tuple(said)), People, job)
        if said and named and named.people and not draft.get("team"):
            draft["person"] = " ".join(word for word in words(named.people[0].name) if word in said)
        elif name and len(shown := job.shown("person")) == 1:
            draft["person"] = shown[0].label
        elif name and not (draft.get("team") or job.shown("leave") or tool == "team_calendar"):
            draft["person"] = name
    return draft


async def _is_colleague(work: Work[LeavePlugin], name: str) -> bool:
    with suppress(Stop, HrRefusal):
        return bool(await lookup.people(work.plugin.system, work.job, name))
    return False


def _unaccounted(text: str, draft: State, job: Job) -> bool:
    """Whether the readers of dates and lengths find something in the message that the draft does not hold."""
    held = " ".join(str(draft.get(field) or "") for field in (*DATE_FIELDS, "length"))
    # In "on the 9th, between 9 and 1" the hours say why, and are no other days.
    text = blank(text, [clock.span for clock in _clocks(text) if draft.get("half") in ("morning", "afternoon")])
    held_words, dates = set(words(held)), _dates(text, job)
    try:
        find_days(text, job.now.date(), language=job.language, strict=True)
    except ImpossibleDate as doubt:
        if not (draft.get("without") or set(words(doubt.words)) - FUNCTION_WORDS <= held_words):
            return True
    if any(not set(words(plain(text)[slice(*days.span)])) - FUNCTION_WORDS <= held_words for days in dates):
        return True
    halved = draft.get("half") not in (None, "whole")
    length = find_length(text)
    return bool(
        length and length.working_days != 1 and length != find_length(held) and not (halved and length.count % 1)
    )


def _clocks(text: str) -> list[Clock]:
    with suppress(ImpossibleDate):
        return find_times(text)
    return []


def _keeps_the_dates(restated: str, job: Job) -> bool:
    """Whether it names days, and only in words that the gate can trace to the employee."""
    said = set(words(" ".join(job.words))) | FUNCTION_WORDS
    dates = _dates(restated, job)
    return bool(dates) and all(said.issuperset(words(restated[slice(*one.span)])) for one in dates)


def _dates(text: str, job: Job, *, join: bool = False) -> list[DayRange]:
    with suppress(ImpossibleDate):
        return find_days(text, job.now.date(), language=job.language, join=join)
    return []


async def _ask(
    work: Work[LeavePlugin], lesson: Lesson, request: str, fields: dict[str, Schema], required: list[str]
) -> State | None:
    schema = {"type": "object", "properties": fields, "required": required, "additionalProperties": False}
    examples = [(example.request, example.arguments) for example in lesson.examples]
    reply: Any = await work.ask(lesson.instructions, examples, request, schema, REPLY_TOKENS)
    return reply if isinstance(reply, dict) else None


def _runs(text: str) -> list[tuple[int, int]]:
    """Where each run of a few words stands. None ends on an article or a preposition."""
    found = list(re.finditer(r"[^\W_]+", text))
    return [
        (first.start(), last.end())
        for at, first in enumerate(found)
        for last in found[at : at + QUOTE_WORDS]
        if plain(last[0]) not in FUNCTION_WORDS and "\n" not in text[first.start() : last.end()]
    ]


def _date_choices(text: str, job: Job) -> list[str]:
    """The runs that read as days, and those such as "Easter" that the plugin will ask about."""
    today, near, choices = job.now.date(), remembered(job).near if job.follows else None, []
    for start, end in _runs(text):
        run = text[start:end]
        # Alone, "then" and "one" read as days too, and seldom are.
        if run.isalpha() and (plain(run) in NUMBERS or plain(run) in ("then", "entonces")):
            continue
        with suppress(Unreadable):
            with suppress(ImpossibleDate):
                read_list(run, today, language=job.language, near=near)
            choices.append(run)
    try:
        find_days(text, today, language=job.language, strict=True)
    except ImpossibleDate as doubt:
        choices.append(doubt.words)
    return list(dict.fromkeys(choice for choice in choices if len(choice) <= 200))


def _length_choices(text: str, job: Job) -> list[str]:
    """Only the longest runs, so that "the last two days" keeps its "last"."""
    dates, found = [days.span for days in _dates(text, job)], []
    for start, end in _runs(text):
        in_a_date = any(a < end and start < b and (a < start or end < b) for a, b in dates)
        run = text[start:end]
        said = set(words(run)) - FUNCTION_WORDS
        # A number with no unit is a length only in reply to a question.
        uncounted = len(said) > 1 and not any(word.isdecimal() or word in NUMBERS for word in said)
        if not in_a_date and (job.asked or uncounted or find_length(run) or find_minutes(run)):
            with suppress(Unreadable):
                read_length(run)
                found.append((start, end))
    longest = [(a, b) for a, b in found if not any(c <= a and b <= d and (c, d) != (a, b) for c, d in found)]
    return list(dict.fromkeys(text[start:end] for start, end in longest if end - start <= 200))


def _closed(schema: Schema, quote: Schema) -> Schema:
    [kind] = [option for option in schema.get("anyOf", [schema]) if option.get("type") != "null"]
    return quote if kind["type"] == "string" and "enum" not in kind else kind


def _quote(text: str) -> Schema:
    """A run of the text's words, in their order: "del 3 al 5" cannot come out as "del 5 al 3"."""
    runs: list[list[tuple[str, str]]] = [[]]
    for gap, word, stop in _TOKEN.findall(text):
        if stop:
            runs.append([])
        else:
            runs[-1].append((gap.replace(".", "[.]") or " ", word))
    quotes = []
    for run in runs:
        for start, (_, word) in enumerate(run):
            rest = run[start + 1 : start + QUOTE_WORDS]
            quotes.append(word + "".join(f"({gap}{following}" for gap, following in rest) + ")?" * len(rest))
    return {"type": "string", "maxLength": 200, "pattern": f"^({'|'.join(dict.fromkeys(quotes)) or '-'})$"}
