"""Helping a weak model with the documents: code and the ranker shortlist, and the model only picks."""

import math

from app.small.documents.answering import Answering
from app.small.documents.candidates import ranked
from app.small.work import Work
from plugins.base import Job, NotFound, Outcome, Retry, Seen
from plugins.documents.finder import MAX_QUESTION
from plugins.documents.plugin import SEARCH, Documents, Search
from plugins.documents.reading import PassageReader

VOTING = 3
EVEN = 4.0
"""The confidence at which a passage is as likely to answer as not."""
SPREAD = 2.5


async def begin(work: Work[Documents]) -> Outcome:
    # Through the filters first, so that the search is allowed, counted and audited like any other.
    outcome = await work.call(SEARCH, Search(query=work.job.goal[:MAX_QUESTION]))
    if isinstance(outcome, Seen) and outcome.evidence:
        return await Answering(work).answer()
    return NotFound() if isinstance(outcome, Seen | Retry) else outcome


async def support(plugin: Documents, job: Job) -> float:
    """How surely some passage answers the goal, from 0 to 1."""
    if not job.goal.strip() or job.caller.groups is None:
        return 0
    if not (found := await PassageReader(plugin.library, job.caller).find(job.goal[:MAX_QUESTION])):
        return 0
    if plugin.library.ranker is None:
        return max(hit.coverage for hit in found.hits[:VOTING])
    [best, *_] = await ranked(found, plugin.library.ranker, VOTING)
    return (1 + math.tanh((best.confidence - EVEN) / SPREAD / 2)) / 2
