"""What a specialist's model is shown: its instructions, its task, and the tools on offer. Nothing of the others."""

import json
from collections.abc import Sequence

from app.models.chat import Offer
from app.team.desk import Desk
from app.team.prompts import prompt
from app.team.reporting import closing_schema
from app.team.roster import Post
from plugins.base import DECLINE, REPORT, Action, Schema, Tool, schema_of

_LANGUAGES = {"en": "English", "es": "Spanish"}


def instructions(post: Post, desk: Desk) -> str:
    """The same for every task, so that a prompt cache keeps it."""
    if desk.job.profile == "large":
        parts = [post.instructions or post.purpose, prompt("specialist")]
    elif post.small_instructions or (post.plugin and post.instructions):
        parts = [post.small_instructions or post.instructions]
    else:
        # A small model never sees a schema, and nobody has written this one a prompt that teaches its tools.
        tools = (f"- {name}: {tool.description}" for name, tool in desk.tools.items() if name != DECLINE)
        parts = [post.instructions or post.purpose, "\n".join(["Reply with one tool call, as JSON. Tools:", *tools])]
    parts += [prompt("explore") if post.autonomy == "high" else "", desk.briefing.background]
    return "\n\n".join(part.strip() for part in parts if part)


def request(desk: Desk, feedback: str | None) -> str:
    job, task = desk.job, desk.briefing.request or desk.job.goal
    inputs = "\n".join(f"- {finding.statement}" for finding in job.inputs)
    if job.profile == "small":
        return "\n\n".join(filter(None, [desk.listing(), inputs, task, feedback]))
    pending = [json.dumps({p.tool: p.arguments}, ensure_ascii=False) for p in job.pending if job.follows]
    sections = {
        "Evidence": desk.listing(),
        "Already reported": "\n".join(f"- {finding.statement}" for finding in desk.findings),
        "Findings of earlier tasks": inputs,
        "Awaiting approval": "\n".join(pending),
        "The employee's preferences": "\n".join(job.preferences if job.writes else ()),
        "Only about": job.focus,
        f"Task (the employee writes in {_LANGUAGES[job.language]}; today is {job.now:%A %Y-%m-%d})": task,
        "A reviewer's notes on your draft": feedback,
    }
    return "\n\n".join(f"{title}:\n{text}" for title, text in sections.items() if text)


def menu(post: Post, colleagues: Sequence[str], desk: Desk) -> list[Offer]:
    """The tools for the model's next step."""
    offers: dict[str, Schema | None] = dict(desk.briefing.offers or dict.fromkeys(desk.tools))
    if post.autonomy == "low" and post.sequence:
        offers = {next_in_sequence(post, desk) or REPORT: None}
    elif post.autonomy == "low" and desk.offered is not None and desk.called[-1:] and desk.shown:
        offers = {REPORT: None}
    elif desk.job.profile == "large" or desk.persistent or (desk.offered is not None and desk.shown):
        offers.setdefault(REPORT, None)
    if desk.job.profile == "large" and post.autonomy != "low":
        offers.setdefault(DECLINE, None)
    usable = {name: schema for name, schema in offers.items() if _usable(name, desk)}
    return [_offer(name, schema, desk, colleagues) for name, schema in (usable or {DECLINE: None}).items()]


def next_in_sequence(post: Post, desk: Desk) -> str | None:
    return next((name for name in post.sequence if name not in desk.called and _usable(name, desk)), None)


def _usable(name: str, desk: Desk) -> bool:
    if name == REPORT and desk.job.profile == "small":
        return bool(desk.shown)
    return name in desk.tools and (not isinstance(desk.tools[name], Action) or name in desk.job.writes)


def _offer(name: str, schema: Schema | None, desk: Desk, colleagues: Sequence[str]) -> Offer:
    tool = desk.tools[name]
    if schema is None and name in (REPORT, DECLINE) and isinstance(tool, Tool):
        schema = closing_schema(tool, len(desk.shown), colleagues)
    return Offer(name, tool.description, schema or schema_of(tool.arguments))
