"""What a specialist's model is shown: its instructions, its task, and the tools on offer. Nothing of the others."""

import json
from collections.abc import Sequence

from app.models.chat import Offer
from app.team.desk import SHOWN_ROWS, Desk
from app.team.prompts import prompt
from app.team.reporting import closing_schema
from app.team.roster import Post
from plugins.base import DECLINE, REPORT, Action, Finding, Handle, Schema, Tool, schema_of

_AS_QUOTED = "Report only the sentences that bear on it, each word for word and untranslated."
"""A source's own words need no judge."""
_LANGUAGES = {"en": "English", "es": "Spanish"}


def instructions(post: Post, desk: Desk) -> str:
    """The same for every task, so that a prompt cache keeps it."""
    own = [post.instructions or post.purpose, prompt("specialist")]
    parts = [desk.briefing.instructions] if desk.briefing.instructions else own
    parts += [prompt("explore") if post.autonomy == "high" else "", desk.briefing.background]
    return "\n\n".join(part.strip() for part in parts if part)


def request(desk: Desk, feedback: str | None) -> str:
    job, task = desk.job, desk.briefing.request or desk.job.goal
    if desk.quoting:
        return "\n\n".join(filter(None, [desk.listing(), task, feedback]))
    message = desk.turn.text if desk.turn.text in job.words and desk.turn.text not in task else ""
    sections = {
        "Employee": desk.turn.profile,
        "Their preferences": "\n".join(job.preferences if job.writes else ()),
        "Evidence": desk.listing(),
        "Already reported": _listed(desk.findings),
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
        "Form": (desk.task.optional or desk.task.premise) and _AS_QUOTED,
        f"Task (write in {_LANGUAGES[job.language]})": task,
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


def menu(post: Post, colleagues: Sequence[str], desk: Desk) -> list[Offer]:
    """The tools for the model's next step."""
    offers: dict[str, Schema | None] = dict(desk.briefing.offers or dict.fromkeys(desk.tools))
    if post.autonomy == "low" and post.sequence:
        offers = {next_in_sequence(post, desk) or REPORT: None}
    elif post.autonomy == "low" and desk.offered is not None and desk.called[-1:] and desk.shown:
        offers = {REPORT: None}
    elif desk.shown and (desk.offered is not None or not desk.quoting or desk.persistent):
        offers.setdefault(REPORT, None)
    if not desk.quoting and post.autonomy != "low":
        offers.setdefault(DECLINE, None)
    usable = {name: schema for name, schema in offers.items() if _usable(name, desk)}
    return [_offer(name, schema, desk, colleagues) for name, schema in (usable or {DECLINE: None}).items()]


def next_in_sequence(post: Post, desk: Desk) -> str | None:
    return next((name for name in post.sequence if name not in desk.called and _usable(name, desk)), None)


def _usable(name: str, desk: Desk) -> bool:
    if name == REPORT and desk.quoting:
        return bool(desk.shown)
    return name in desk.tools and (not isinstance(desk.tools[name], Action) or name in desk.job.writes)


def _offer(name: str, schema: Schema | None, desk: Desk, colleagues: Sequence[str]) -> Offer:
    tool = desk.tools[name]
    if schema is None and name in (REPORT, DECLINE) and isinstance(tool, Tool):
        schema = closing_schema(tool, len(desk.shown), colleagues)
    return Offer(name, tool.description, schema or schema_of(tool.arguments))
