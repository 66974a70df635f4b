"""Helping a weak model with the documents."""

import math

from app.small.work import Work
from plugins.base import Briefing, Job, Outcome
from plugins.documents.finder import MAX_QUESTION
from plugins.documents.plugin import Documents
from plugins.documents.quotes import best_sentence


async def support(plugin: Documents, job: Job) -> float:
    """How surely some passage answers the goal, from 0 to 1."""
    library = plugin.library
    if not job.goal.strip() or job.caller.groups is None:
        return 0
    found = await library.find(job.caller, job.goal[:MAX_QUESTION])
    if not (hits := found.hits[:3]):
        return 0
    if library.ranker is None:
        return max(hit.coverage for hit in hits)
    texts = [f"{hit.stored.passage.heading}. {best_sentence(found.question, hit.stored).text}" for hit in hits]
    logits = await library.ranker.rank(found.question.text, texts)
    return 1 / (1 + math.exp(1 - max(logit + 6 * hit.fit for logit, hit in zip(logits, hits, strict=True)) / 2))


async def begin(work: Work[Documents]) -> Briefing | Outcome | None:
    return await work.plugin.begin(work.job, work.call)
