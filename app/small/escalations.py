"""Helping a weak model to reach a person: it only picks the group, and the employee's own words are sent."""

from app.small.work import Work
from plugins.base import Foreign, Outcome, one_of
from plugins.escalations.plugin import ASK_PERSON, MAX_TEXT, Escalating, RequestDraft

READ_CHARACTERS = 600
REPLY_TOKENS = 24


async def begin(work: Work[Escalating]) -> Outcome:
    job, groups = work.job, work.plugin.groups
    if ASK_PERSON not in work.tools:
        return Foreign()
    earlier = job.revises.arguments["text"] if job.revises else job.asked.request if job.asked else ""
    text = f"{earlier}\n{work.text}".strip()
    group = await work.ask(
        f"Name the group that the employee asks for, or else the one whose subject it is.\n{work.plugin.listing}",
        [(group.subjects[0], key) for key, group in groups.items()],
        text[-READ_CHARACTERS:],
        one_of(list(groups)),
        REPLY_TOKENS,
    )
    return await work.call(ASK_PERSON, RequestDraft(group=group or "", text=text[-MAX_TEXT:]))
