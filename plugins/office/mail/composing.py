"""Putting a mail's text together: the draft, then the findings that the employee shares, then a signature."""

import re
from collections.abc import Sequence

from plugins.base import Finding, Origin, Pending, Question, Retry, Table
from plugins.language.days.prose import calendar_days
from plugins.language.quantities import Quantity, is_money, quantities, unit_of
from plugins.office import habits, wording
from plugins.office.context import Interrupted, OfficeContext
from plugins.office.records import Attachment
from plugins.text.phrases import Language, Phrase
from plugins.text.words import mentions

SUBJECT_LENGTH = 60

WHAT = Phrase("What should the mail say?", "¿Qué quieres que diga el correo?")
INFERRED = Phrase("(Inferred, not verified.)", "(Deducido, sin verificar.)")

_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_LINK = re.compile(r"(?:https?://|www\.)[^\s<>\"]{1,2000}|(?<![\w.+-])[\w.+-]{1,64}@[\w.-]{1,255}", re.IGNORECASE)


def check_draft(context: OfficeContext, *drafts: str, earlier: str = "") -> None:
    """A model adds no link or address of its own and, once it has been shown findings, no figure."""
    job, text = context.job, "\n".join(drafts)
    shared = [_for_reader(finding, job.language) for finding in job.shared]
    asked = job.asked.request if job.asked else ""
    own = "\n".join([*job.words, *job.preferences, asked, earlier, *shared])
    question = Question(text=WHAT(job.language))
    if _links(text) - _links(own):
        reason = "Leave out every link and address that the employee did not give."
        raise Interrupted(Retry(reason=reason, otherwise=question))
    if job.inputs and _figures(text) - _figures(own):
        reason = "Use only figures that the employee gave or asked to share, exactly as they stand."
        raise Interrupted(Retry(reason=reason, otherwise=question))


def compose(
    context: OfficeContext, text: str, shared: Sequence[Finding], revises: Pending | None = None
) -> tuple[str, Origin]:
    """The whole body, and where it came from."""
    name = habits.signature(context.job.preferences)
    text = text.strip().removesuffix(f"\n\n{name}" if name else "")
    earlier = str(revises.arguments["body"]) if revises else ""
    known = [one for one in shared if one.status != "unknown"]
    worded = text not in earlier and _gives_a_figure(text, known, context.job.words)
    added = list(dict.fromkeys(filter(None, (_appended(one, text, worded, context.language) for one in known))))
    added = [one for one in added if not any(one != other and one in other for other in added)]
    if not text and not added:
        raise Interrupted(Question(text=WHAT(context.language)))
    # Rewording a mail must not make an inferred figure look certain.
    labels = [label for label in INFERRED if label in earlier and label not in " ".join([text, *added])]
    body = "\n\n".join(filter(None, [text, *added, *labels]))
    if name and not any(line.strip(" ,.").endswith(name) for line in body.splitlines()[-1:]):
        body = f"{body}\n\n{name}"
    # "finding" is what makes the archive check again that the employee may still read the source.
    return body, "finding" if shared or (revises and revises.origins.get("body") == "finding") else "model"


def attached(findings: Sequence[Finding]) -> tuple[list[Finding], tuple[Attachment, ...]]:
    """The findings without their tables, and those tables as files, each named after its statement."""
    tabled = [(one.for_others or one.statement, one.table) for one in findings if one.table and one.status != "unknown"]
    files = []
    for number, (statement, table) in enumerate(tabled, 1):
        name = wording.one_line(re.sub(r"[^\w ,()-]+", " ", subject_for(statement)), SUBJECT_LENGTH).strip(" ,…")
        files.append(Attachment(name=f"{name or 'Conserje'}{f' {number}' * (len(tabled) > 1)}.csv", table=table))
    # A statement whose table is attached still says what the table is, and what it leaves out.
    emptied = Table(columns=(), rows=())
    return [one.model_copy(update={"table": emptied}) if one.table else one for one in findings], tuple(files)


def subject_for(text: str) -> str:
    """The text's first sentence, shortened."""
    first = re.split(r"(?<=[.!?])\s|\n", text.strip(), maxsplit=1)[0]
    return wording.capital(wording.one_line(first, SUBJECT_LENGTH).rstrip(".:"))


def _for_reader(finding: Finding, language: Language) -> str:
    statement = finding.for_others or finding.statement
    if finding.status == "inferred":
        statement = f"{statement} {INFERRED(language)}"
    rows = [finding.table.columns, *finding.table.rows] if finding.table else []
    return "\n".join([statement, *(" | ".join(row) for row in rows if row)])


def _appended(finding: Finding, text: str, worded: bool, language: Language) -> str:
    """What the text needs added for this finding. A table, a label or a caveat is never left to a model."""
    if finding.table or finding.status != "verified" or not (worded or _states(text, finding)):
        return _for_reader(finding, language)
    return "" if finding.caveat in text else finding.caveat


def _gives_a_figure(text: str, findings: Sequence[Finding], said: Sequence[str]) -> bool:
    """Whether the model has worded the findings. A year, a date or the employee's own number is no sign of it."""
    figures = []
    for finding in findings:
        figures += [Quantity(figure.value, unit_of(figure.unit)) for figure in finding.figures]
        shown = (one for one in quantities(finding.for_others or finding.statement) if one.unit)
        figures += [one for one in shown if not finding.figures or is_money(one.unit) or one.unit == "%"]
    own, days = {one.value for one in quantities(";\n".join(said))}, {day for _, day in calendar_days(text)}
    given = [one for one in quantities(text) if one.value not in own and (one.unit or one.value not in days)]
    return any(one.matches(figure) for one in given for figure in figures)


def _states(text: str, finding: Finding) -> bool:
    """Whether the text already gives all that the finding says."""
    statement = finding.for_others or finding.statement
    figures = _figures(" ".join(f"{figure.value:f}" for figure in finding.figures) or statement)
    return mentions(text, statement) or (bool(figures) and figures <= _figures(text))


def _links(text: str) -> set[str]:
    return {link.rstrip(".,;:!?)»”'").lower() for link in _LINK.findall(text)}


def _figures(text: str) -> set[tuple[str, str]]:
    """Each number as its whole part and its decimals, whichever language's marks it is written with."""
    found = set()
    for figure in _FIGURE.findall(text):
        groups = re.split(r"[.,]", figure)
        decimals = groups.pop() if len(groups) > 1 and len(groups[-1]) != 3 else ""
        found.add(("".join(groups).lstrip("0"), decimals.rstrip("0")))
    return found
