"""Answers, cards and plain sentences as Teams messages."""

import json
import re
from collections.abc import Iterator, Sequence

from microsoft_teams.api.activities.message import MessageActivityInput
from microsoft_teams.api.models.attachment import Attachment
from microsoft_teams.api.models.entity import CitationAppearance

from app.channels.teams import cards, wording
from app.channels.teams.elements import CARD_TYPE, Card, aside, card, clipped, fits, text
from app.core import markdown
from app.core.results import Answer, Citation

MAX_CITATIONS = 20
MAX_NAME = 80
MAX_ABSTRACT = 160
MAX_DETAIL = 1000
PART_CHARACTERS = 12_000

_ESCAPE_OR_ADDRESS = re.compile(r"\\(.)|:(?=//)|(?<=\bwww)\.", re.IGNORECASE)
_LIST_ITEM = re.compile(r"((?:> )?) *(?:[-+]|(\d+[.)])) ")
_MARK = re.compile(r"\[(\d+)\]")


def sentence(words: str) -> MessageActivityInput:
    return MessageActivityInput(text=_inert(markdown.lines(words)), text_format="markdown")


def with_card(content: Card, summary: str) -> MessageActivityInput:
    """A card travels alone: Teams splits text and a card into two messages, and then gives the id of neither."""
    message = MessageActivityInput.model_validate({"summary": clipped(summary, MAX_NAME)})
    return message.add_attachments(Attachment(content_type=CARD_TYPE, content=content))


def of_answer(answer: Answer, page: str | None) -> list[MessageActivityInput]:
    """Its prose, then its tables, which a message cannot show. Proposals get cards of their own."""
    tabled = [(finding.statement, finding.table) for finding in answer.findings if finding.table]
    apart = [markdown.table(table) for _, table in tabled] + [markdown.preview(p.preview) for p in answer.proposals]
    prose = _inert(_without(answer.answer, apart) + _further_sources(answer))
    parts = [_cited(part, answer, page) for part in _parts(prose)]
    for statement, table in tabled:
        heading = statement.partition("\n")[0]
        parts.append(with_card(cards.table_card(heading, table, answer.language, page), heading))
    return [part.add_ai_generated().add_feedback() for part in parts]


def _without(prose: str, blocks: Sequence[str]) -> str:
    prose = f"\n\n{prose}\n\n"
    for block in blocks:
        prose = prose.replace(f"\n\n{block}\n\n", "\n\n", 1)
    return prose.strip()


def _further_sources(answer: Answer) -> str:
    """Teams refuses a message with more citations than it can show."""
    lines = [f"- [{cited.n}] {markdown.line(_name(cited))}" for cited in answer.citations[MAX_CITATIONS:]]
    return "\n".join([f"\n\n{wording.SOURCES(answer.language)}\n", *lines]) if lines else ""


def _inert(escaped: str) -> str:
    """Teams reads its own dialect of Markdown, and HTML too. A character reference is text in any of them."""
    return _ESCAPE_OR_ADDRESS.sub(lambda found: f"&#{ord(found[1] or found[0])};", _unlisted(escaped))


def _unlisted(prose: str) -> str:
    """Phones do not render lists, so each item becomes a plain line, which the one before it must break for."""
    lines: list[str] = []
    for line in prose.split("\n"):
        if item := _LIST_ITEM.match(line):
            line = item[1] + (f"{item[2]}\u00a0" if item[2] else "• ") + line[item.end() :]
            if lines and lines[-1].strip():
                lines[-1] = lines[-1].rstrip() + "  "
        lines.append(line)
    return "\n".join(lines)


def _parts(prose: str) -> Iterator[str]:
    while len(prose) > PART_CHARACTERS:
        breaks = (prose.rfind(gap, PART_CHARACTERS // 2, PART_CHARACTERS) for gap in ("\n\n", "\n", " ", "&"))
        end = next((position for position in breaks if position > 0), PART_CHARACTERS)
        yield prose[:end].rstrip()
        prose = prose[end:].lstrip()
    if prose:
        yield prose


def _cited(prose: str, answer: Answer, page: str | None, *, details: bool = True) -> MessageActivityInput:
    message, marks = MessageActivityInput(text=prose, text_format="markdown"), _MARK.findall(prose)
    for citation in answer.citations[:MAX_CITATIONS]:
        if str(citation.n) in marks:
            message.add_citation(citation.n, _appearance(citation, answer, page, details))
    if details and not fits(message.model_dump(mode="json", exclude_none=True)):
        return _cited(prose, answer, page, details=False)
    return message


def _appearance(citation: Citation, answer: Answer, page: str | None, details: bool) -> CitationAppearance:
    """What a citation opens: the source's words, and any sum that was worked out from them."""
    words = (citation.quote or citation.sql or "").strip() or citation.source
    body = [*aside(_name(citation)), *text(clipped(words, MAX_DETAIL))]
    if steps := [step for finding in answer.findings if citation.n in finding.citations for step in finding.working]:
        body += [*aside(wording.WORKED_OUT(answer.language)), *text(clipped("\n".join(steps), MAX_DETAIL))]
    detail = card(body)
    return CitationAppearance(
        name=clipped(_name(citation), MAX_NAME),
        abstract=clipped(" ".join(words.split()), MAX_ABSTRACT),
        url=citation.url or (page and f"{page}/citations/{citation.n}"),
        text=json.dumps(detail, ensure_ascii=False, separators=(",", ":")) if details else None,
    )


def _name(citation: Citation) -> str:
    place = (citation.source, citation.page and f"p. {citation.page}", citation.ocr and "OCR", citation.section)
    return " · ".join(str(part) for part in place if part)
