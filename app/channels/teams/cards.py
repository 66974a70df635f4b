"""The cards: a proposal in each of its states, a table, news, and the offer of a person."""

import re
from datetime import tzinfo

from babel.dates import format_datetime

from app.channels.teams import threads, wording
from app.channels.teams.elements import Card, Element, aside, box, button, card, clipped, fits, link, text, title
from app.core.results import Message, Proposal
from app.core.views import Run
from plugins.base import State, Table
from plugins.text.phrases import Language

MAX_ROWS = 50
MAX_CELL = 200
MAX_NOTE = 2000
MAX_HEADING = 300
MAX_BUTTONS = 6

_COLOURS = {"pending": "Accent", "done": "Good", "failed": "Attention", "unknown": "Warning"}
_FIGURE = re.compile(r"\W*\d[\d\s.,]*(?:[%€$£]|[A-Z]{3})?")


def proposal_card(proposal: Proposal, zone: tzinfo, page: str | None, problem: str | None = None) -> Card:
    """The whole preview, or none of it: nobody approves what they were not shown."""
    language, head = proposal.language, _head(proposal, problem)
    whole = card([*head, *_preview(proposal), *_expiry(proposal, zone)], _buttons(proposal))
    if fits(whole):
        return whole
    if proposal.state != "pending":
        return card(head, _buttons(proposal))
    actions = [*link(wording.OPEN_PAGE(language), page), button(wording.REJECT(language), "reject", proposal.id)]
    return card([*head, box("warning", wording.TOO_LONG(language))], actions)


def _head(proposal: Proposal, problem: str | None) -> list[Element]:
    state, language = proposal.state, proposal.language
    named = wording.DISCARDED if state == "rejected" and proposal.preview.dismiss else wording.STATES[state]
    head = text(named(language), size="Small", weight="Bolder", color=_COLOURS.get(state, "Default"))
    head += title(clipped(proposal.preview.title, MAX_HEADING))
    if proposal.receipt:
        head.append(box("good", _note(proposal.receipt.summary)))
    if state == "unknown":
        return [*head, box("warning", wording.CHECK_IT(language))]
    problem = problem or proposal.plain_problem.get(language, proposal.problem)
    return [*head, box("attention", _note(problem))] if problem else head


def _note(value: str) -> str:
    return clipped(" ".join(value.split()), MAX_NOTE)


def _preview(proposal: Proposal) -> list[Element]:
    # Labels differ from values in style, so that no line of a value can pass for another field.
    shown = [part for label, value in proposal.preview.fields for part in (*aside(label), *text(value, spacing="None"))]
    warnings = proposal.preview.warnings if proposal.state == "pending" else ()
    return [*shown, *(box("warning", f"⚠ {warning}") for warning in warnings)]


def _expiry(proposal: Proposal, zone: tzinfo) -> list[Element]:
    if proposal.state != "pending":
        return []
    when = format_datetime(proposal.expires_at.astimezone(zone), "d MMM y, HH:mm", locale=proposal.language)
    return aside(wording.EXPIRES(proposal.language, when=when))


def _buttons(proposal: Proposal) -> list[Element]:
    language, subject = proposal.language, proposal.id
    if proposal.state == "unknown":
        return [
            button(wording.HAPPENED(language), "happened", subject),
            button(wording.DID_NOT_HAPPEN(language), "did_not_happen", subject),
        ]
    if proposal.state != "pending":
        return []
    return [
        button(proposal.preview.confirm or wording.APPROVE(language), "approve", subject, style="positive"),
        *([button(wording.EDIT(language), "edit", subject)] if proposal.editable else []),
        button(proposal.preview.dismiss or wording.REJECT(language), "reject", subject),
    ]


def table_card(heading: str, table: Table, language: Language, page: str | None) -> Card:
    """As many rows as fit. It says so when that is not all of them."""
    count = min(len(table.rows), MAX_ROWS)
    while True:
        body = [*text(clipped(heading, MAX_HEADING), weight="Bolder"), *_grid(table, count)]
        if count < len(table.rows):
            body += aside(wording.SOME_ROWS(language, shown=count, total=len(table.rows)))
        if fits(made := card(body, link(wording.OPEN_PAGE(language), page))) or not count:
            return made
        count = count * 3 // 4


def _grid(table: Table, count: int) -> list[Element]:
    if not (rows := table.rows[:count]):
        return []
    figures = [all(_FIGURE.fullmatch(cell) for cell in column if cell) for column in zip(*rows, strict=False)]
    columns = [{"width": 1, "horizontalCellContentAlignment": "Right" if right else "Left"} for right in figures]
    grid = [_row(table.columns, weight="Bolder") | {"style": "emphasis"}, *map(_row, rows)]
    return [{"type": "Table", "columns": columns, "rows": grid}]


def _row(cells: tuple[str, ...], **style: str) -> Element:
    shown = (text(clipped(" ".join(cell.split()), MAX_CELL), **style) for cell in cells)
    return {"type": "TableRow", "cells": [{"type": "TableCell", "items": items} for items in shown]}


def news_card(message: Message, language: Language, thread: str | None = None) -> Card:
    """A choice only draws up a proposal, which is then approved like any other."""
    buttons = [
        button(_choice(tool, arguments, language), "choose", f"{message.id}.{index}")
        for index, (tool, arguments) in enumerate(message.choices[:MAX_BUTTONS])
    ]
    buttons += [button(threads.READ(language), "thread", thread)] if thread else []
    whole = card(text(message.text), buttons)
    return whole if fits(whole) else card(text(_note(message.text)), buttons)


def _choice(tool: str, arguments: State, language: Language) -> str:
    phrase = wording.CHOICES.get(str(arguments.get("decision")))
    return phrase(language) if phrase else tool.replace("_", " ").capitalize() + "…"


def dispute_card(run: Run, language: Language, note: str = "", *, shared: bool = False) -> Card:
    question = clipped(" ".join(run.question.split()), MAX_HEADING)
    field = {"type": "Input.Text", "id": "note", "label": wording.NOTE(language), "isMultiline": True}
    body = [
        *title(wording.OFFER_A_PERSON(language)),
        *text(wording.WHAT_IS_SHARED(language, question=question)),
        field | {"value": clipped(note, MAX_NOTE), "maxLength": MAX_NOTE},
        *(aside(wording.RATED_IS_SHARED(language)) if shared else ()),
    ]
    return card(body, [button(wording.PASS_ON(language), "dispute", run.id)])


def disputed_card(group: str, language: Language) -> Card:
    return card([box("good", wording.PASSED_ON(language, group=group))])
