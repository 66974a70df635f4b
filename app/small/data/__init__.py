"""Help with questions about data: no model where the catalog explains every word, else closed choices, else SQL."""

from dataclasses import replace

from app.small.data.choices import Choices
from app.small.data.message import Message
from app.small.data.queries import query
from app.small.work import Work
from plugins.base import Foreign, Job, NotFound, Outcome, Retry
from plugins.data.arguments import MetricArguments
from plugins.data.plugin import DataPlugin


async def settles(plugin: DataPlugin, job: Job) -> bool:
    """Whether the catalog accounts for the whole of the goal. With `job.follows`, as a change to `job.state`."""
    return Message.of(plugin, await plugin.inquiry(job), job.goal).settled() is not None


async def begin(work: Work[DataPlugin]) -> Outcome:
    inquiry = await work.plugin.inquiry(work.job)
    message = Message.of(work.plugin, inquiry, work.text)
    if work.restated and (message.settled() is None or _takes_back(message)):
        message, work = Message.of(work.plugin, inquiry, work.restated), replace(work, earlier="")
    filled: MetricArguments | Outcome | None = None
    choices = Choices(work, message)
    if "metric" in work.tools and message.candidates.metrics:
        filled = message.settled()
        if filled is None and not work.optional:
            filled = await choices.fill()
    if work.checks and isinstance(filled, MetricArguments):
        # A condition's number is what the total is compared with. A figure that drops one of its words decides nothing.
        filled = NotFound() if filled.unsupported else filled.model_copy(update={"bounds": []})
    if isinstance(filled, MetricArguments):
        outcome = await work.call("metric", _with_open_draft(filled, work.job))
        if not isinstance(outcome, Retry):
            return outcome
        filled = outcome.otherwise
    if filled is not None:
        return filled
    if work.optional:
        return Foreign()
    return await query(work, message, choices.absent) if "select" in work.tools else NotFound()


def _takes_back(message: Message) -> bool:
    """ "Operations, not Legal" names a value of the earlier request, and wants it gone."""
    earlier = message.inquiry.earlier
    values = {value for each in earlier.filters for value in each.values} if earlier else set()
    return any(meaning.value in values for term in message.terms for meaning in term.of("value"))


def _with_open_draft(reply: MetricArguments, job: Job) -> MetricArguments:
    """A reply to a question supplies what it names, and the draft that led to the question supplies the rest."""
    if not job.asked or job.asked.tool != "metric":
        return reply
    stored = MetricArguments.model_validate(job.asked.draft)
    named = {each.dimension for each in reply.filters}
    kept = [each for each in stored.filters if not reply.filters or (each.value and each.dimension not in named)]
    changes = {name: getattr(reply, name) for name in reply.model_dump(exclude_defaults=True) if name != "clear"}
    return stored.model_copy(update=changes | {"filters": [*kept, *reply.filters][:12]})
