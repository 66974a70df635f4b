"""The `metric` tool. The model picks the metric; all else that it adds must answer to the employee's own words."""

from typing import Literal

from pydantic import BaseModel, Field

from plugins.base import Outcome, Question, Retry
from plugins.data import wording
from plugins.data.database import Database
from plugins.data.figures import Figures
from plugins.data.inquiry import Gaps, Inquiry
from plugins.data.request import Memory, Request
from plugins.data.terms import Meaning
from plugins.language.words import fold


class FilterArgument(BaseModel):
    dimension: str = Field(max_length=63)
    value: str = Field(max_length=200, description="As the database spells it.")
    said: str = Field(default="", max_length=200, description="The words of the task that mean this value.")


class MetricArguments(BaseModel):
    metric: str = Field(max_length=63)
    filters: list[FilterArgument] = Field(default=[], max_length=8)
    by: list[str] = Field(default=[], max_length=2, description="Dimensions, or day, week, month, quarter or year.")
    order: Literal["most", "least"] | None = Field(default=None, description="To rank the groups of `by`.")
    top: int | None = Field(default=None, ge=1, le=1000, description="How many of the ranked groups.")


async def measure(arguments: MetricArguments, inquiry: Inquiry, database: Database) -> Outcome:
    if arguments.metric not in inquiry.compiler.metrics:
        return Retry(reason=f"There is no such metric. Use one of: {', '.join(inquiry.compiler.metrics) or 'none'}.")
    for each in arguments.filters:
        value = next((v for v in inquiry.values.get(each.dimension, ()) if fold(v) == fold(each.value)), None)
        if value is not None:
            inquiry.assume(each.said, Meaning("value", each.dimension, value))
    found = inquiry.candidates()
    request, gaps = inquiry.read(
        found.metrics if found.together and arguments.metric in found.metrics else (arguments.metric,)
    )
    if question := about_dates(inquiry, request, gaps):
        return question
    if gaps and not request.by and not request.rows:
        request = _grouped(request, arguments, inquiry)
    return await Figures(database, inquiry.compiler, inquiry.job, request).state(inquiry.question)


def _grouped(request: Request, arguments: MetricArguments, inquiry: Inquiry) -> Request:
    """The model's breakdown, which words that code could not read may have asked for."""
    by = tuple(dict.fromkeys(arguments.by))
    if not by or not all(inquiry.compiler.supports(metric, name) for metric in request.metrics for name in by):
        return request
    return request.but(by=by, order=arguments.order or (arguments.top and "most"), top=arguments.top, guessed=True)


def about_dates(inquiry: Inquiry, request: Request, gaps: Gaps) -> Question | None:
    """Ask rather than guess at a period."""
    unread = [term for gap, term in gaps if gap == "time"]
    if not unread or not all(inquiry.compiler.supports(metric, "month") for metric in request.metrics):
        return None
    language = inquiry.job.language
    words = wording.quoted(
        [" ".join(term.text for gap, term in gaps if gap == "time" or term.text.isdigit())], language
    )
    ignored = tuple(term.text for gap, term in gaps if gap != "time" and not term.text.isdigit())
    memory = Memory(question=inquiry.question, request=request.but(periods=(), ignored=ignored))
    return Question(text=wording.WHICH_DATES(language, words=words), state=memory.state)
