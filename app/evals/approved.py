"""Each approved answer as cases: its own question, and some of the wordings that it answered."""

from app.evals.cases import Case, Quote
from app.store.people import People
from plugins.base.postgres import Pool
from plugins.documents.approved import source_of
from plugins.documents.readers import identities
from plugins.language.detection import detect

WORDINGS = 3


async def approved_cases(pool: Pool) -> list[Case]:
    """They are made anew each time, so an erased question is in none. Whoever asks is a reader, and no asker."""
    rows = await pool.fetch(
        """SELECT id, question, readers, owner, ARRAY(
               SELECT DISTINCT text FROM conserje.questions WHERE answer_id = a.id AND text <> a.question
               ORDER BY text LIMIT $1)
           FROM conserje.approved_answers a ORDER BY id""",
        WORDINGS,
    )
    staff = [one for one in await People(pool).everyone() if one.active and one.groups is not None] if rows else []
    cases = []
    for id, question, readers, owner, wordings in rows:
        allowed = [one.email for one in staff if not identities(one).isdisjoint(readers)]
        user = allowed[0] if allowed and owner not in allowed else owner
        cited = (Quote(source=source_of(question)),)
        cases += [
            Case(id=f"approved-{id}-{n}", text=text, language=detect(text, "en"), user=user, quotes=cited)
            for n, text in enumerate([question, *wordings], 1)
        ]
    return cases
