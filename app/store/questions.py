"""Questions that were put to the documents, which become gaps if they go unanswered or are rated down."""

from plugins.base import Record
from plugins.base.postgres import Connection, storable

MAX_TEXT = 500


class DocumentQuestion(Record):
    text: str
    unanswered: bool


async def note(connection: Connection, run_id: str, question: DocumentQuestion) -> None:
    await connection.execute(
        """INSERT INTO conserje.questions (run_id, text, unanswered)
           SELECT id, left($2, $4), $3 FROM conserje.runs WHERE id = $1 ON CONFLICT DO NOTHING""",
        run_id,
        storable(question.text),
        question.unanswered,
        MAX_TEXT,
    )
