"""What a specialist's model is shown: its instructions, its task, and the tools on offer. Nothing of the others."""

import json
from collections.abc import Sequence

from app.core.prompts import prompt
from app.core.roster import SpecialistConfig
from app.kernel.closing import closing_schema
from app.kernel.task import SHOWN_ROWS, TaskState
from app.models.chat import Offer
from plugins.base import DECLINE, REPORT, Action, Finding, Handle, Schema, Tool, schema_of
from plugins.text.phrases import LANGUAGE_NAMES

_AS_QUOTED = "Report only the sentences that bear on it, each word for word and untranslated."
"""A source's own words need no judge."""


def instructions(config: SpecialistConfig, progress: TaskState) -> str:
    """The same for every task, so that a prompt cache keeps it."""
    own = [config.instructions or config.purpose, prompt("specialist")]
    parts = [progress.briefing.instructions] if progress.briefing.instructions else own
    parts += [prompt("explore") if config.autonomy == "high" else "", progress.briefing.background]
    return "\n\n".join(part.strip() for part in parts if part)


def request(progress: TaskState, feedback: str | None) -> str:
    context = progress.context
    job, task = context.job, progress.briefing.request or context.job.goal
    if context.quoting:
        return "\n\n".join(filter(None, [progress.listing(), task, feedback]))
    message = context.turn.text if context.turn.text in job.words and context.turn.text not in task else ""
    sections = {
        "Employee": context.turn.profile,
        "Their preferences": "\n".join(job.preferences if job.writes else ()),
        "Evidence": progress.listing(),
        "Already reported": _listed(progress.findings),
        "Findings of earlier tasks": _listed([finding for finding in job.inputs if finding not in job.shared]),
        "Findings to pass on": _listed(job.shared),
        "Shown to the employee": "\n".join(map(_named, job.handles)),
        "The card to correct; give only what changes": job.revises and _json({job.revises.tool: job.revises.arguments}),
        "Your draft so far; null keeps a field": job.asked
        and job.asked.tool
        and _json({job.asked.tool: job.asked.draft}),
        "You asked": job.asked and job.asked.question,
        "Their reply" if job.asked else "Their message, for its words": message,
        "Only about": job.focus,
        "Form": (context.task.optional or context.task.premise) and _AS_QUOTED,
        f"Task (write in {LANGUAGE_NAMES[job.language]})": task,
        "A reviewer's notes on your draft": feedback,
    }
    return "\n\n".join(f"{title}:\n{text}" for title, text in sections.items() if text)


def _listed(findings: Sequence[Finding]) -> str:
    rows = ((f.table.columns, *f.table.rows[:SHOWN_ROWS]) if f.table else () for f in findings)
    tables = ("".join(f"\n  {' | '.join(row)}" for row in table) for table in rows)
    return "\n".join(f"- {finding.statement}{table}" for finding, table in zip(findings, tables, strict=True))


def _named(handle: Handle) -> str:
    return f"{handle.kind} {handle.position}: {handle.label or (handle.ref if handle.kind == 'person' else '')}"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def menu(config: SpecialistConfig, colleagues: Sequence[str], progress: TaskState) -> list[Offer]:
    """The tools for the model's next step."""
    context = progress.context
    offers: dict[str, Schema | None] = dict(progress.briefing.offers or dict.fromkeys(context.tools))
    if config.autonomy == "low" and config.sequence:
        offers = {next_in_sequence(config, progress) or REPORT: None}
    elif config.autonomy == "low" and progress.offered is not None and progress.called[-1:] and progress.shown:
        offers = {REPORT: None}
    elif progress.shown and (progress.offered is not None or not context.quoting or context.persistent):
        offers.setdefault(REPORT, None)
    if not context.quoting and config.autonomy != "low":
        offers.setdefault(DECLINE, None)
    usable = {name: schema for name, schema in offers.items() if _usable(name, progress)}
    return [_offer(name, schema, progress, colleagues) for name, schema in (usable or {DECLINE: None}).items()]


def next_in_sequence(config: SpecialistConfig, progress: TaskState) -> str | None:
    return next((name for name in config.sequence if name not in progress.called and _usable(name, progress)), None)


def _usable(name: str, progress: TaskState) -> bool:
    context = progress.context
    if name == REPORT and context.quoting:
        return bool(progress.shown)
    return name in context.tools and (not isinstance(context.tools[name], Action) or name in context.job.writes)


def _offer(name: str, schema: Schema | None, progress: TaskState, colleagues: Sequence[str]) -> Offer:
    tool = progress.context.tools[name]
    if schema is None and name in (REPORT, DECLINE) and isinstance(tool, Tool):
        schema = closing_schema(tool, len(progress.shown), colleagues)
    return Offer(name, tool.description, schema or schema_of(tool.arguments))
