"""Mail and meetings for a weak model: it fills a short form, from which code makes the tool's draft."""

from dataclasses import replace

from app.small.office import auto_reply, mail, meetings, reads
from app.small.office.forms import Fields, OfficeWork
from plugins.base import Action, Asked, Outcome, Question, Retry
from plugins.text.phrases import Phrase

UNCLEAR = Phrase(
    "I did not follow that. Could you put it another way?", "No te he entendido. ¿Puedes decirlo de otra manera?"
)

_WRITES = {
    "send_mail": mail.new_mail,
    "reply_mail": mail.reply,
    "create_event": meetings.meeting,
    "move_event": meetings.move,
    "cancel_event": meetings.cancellation,
    "respond_event": meetings.response,
    "save_draft": mail.new_mail,
    "set_auto_reply": auto_reply.auto_reply,
}


async def begin(work: OfficeWork) -> Outcome:
    job = work.job
    wanted = (job.asked and job.asked.tool, job.revises and job.revises.tool, *work.likely, *job.writes)
    tool = next((name for name in wanted if name and name in work.tools), None)
    if tool not in _WRITES:
        outcome = await reads.read(work, tool)
    elif (fields := await _fields(work, tool)) is None:
        outcome = Question(text=UNCLEAR(job.language))
    else:
        outcome = await work.call(tool, work.tools[tool].arguments.model_validate(fields))
    # This model writes the same again when it is told why it was wrong, so the employee is asked at once.
    return (outcome.otherwise or Question(text=UNCLEAR(job.language))) if isinstance(outcome, Retry) else outcome


async def _fields(work: OfficeWork, tool: str) -> Fields | None:
    if work.job.asked and not work.job.asked.tool:
        return await _resumed(work, tool, work.job.asked)
    fields = await _WRITES[tool](work)
    return fields and {name: value for name, value in fields.items() if value not in (None, "", [])}


async def _resumed(work: OfficeWork, tool: str, asked: Asked) -> Fields | None:
    """A question that was stored without its draft: the request is read again, and then the reply."""
    action, fresh = work.tools[tool], replace(work.job, asked=None)
    fields = await _fields(replace(work, job=fresh, text=asked.request, earlier=""), tool)
    if fields is None or not isinstance(action, Action):
        return fields
    outcome = await action.prepare(action.arguments.model_validate(fields), work.job)
    if not isinstance(outcome, Question) or outcome.options:
        return fields
    known = asked.model_copy(update={"tool": tool, "draft": fields, "question": outcome.text})
    return fields | (await _fields(replace(work, job=replace(work.job, asked=known)), tool) or {})
