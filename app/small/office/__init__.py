"""Mail and meetings for a weak model: it fills a short form, from which code makes the tool's draft."""

from app.small.office import mail, meetings, reads
from app.small.office.forms import OfficeWork
from plugins.base import Outcome, Question, Retry
from plugins.language.phrases import Phrase

UNCLEAR = Phrase(
    "I did not follow that. Could you put it another way?", "No te he entendido. ¿Puedes decirlo de otra manera?"
)

_WRITES = {
    "send_mail": mail.new_mail,
    "reply_mail": mail.reply,
    "create_event": meetings.meeting,
    "move_event": meetings.move,
    "cancel_event": meetings.cancellation,
}


async def begin(work: OfficeWork) -> Outcome | None:
    job = work.job
    wanted = (job.asked and job.asked.tool, job.revises and job.revises.tool, *work.likely, *job.writes)
    tool = next((name for name in wanted if name and name in work.tools), None)
    if tool not in _WRITES:
        outcome = await reads.read(work, tool)
    elif (fields := await _WRITES[tool](work)) is None:
        outcome = Question(text=UNCLEAR(job.language))
    else:
        given = {name: value for name, value in fields.items() if value not in (None, "", [])}
        outcome = await work.call(tool, work.tools[tool].arguments.model_validate(given))
    # This model writes the same again when it is told why it was wrong, so the employee is asked at once.
    return (outcome.otherwise or Question(text=UNCLEAR(job.language))) if isinstance(outcome, Retry) else outcome
