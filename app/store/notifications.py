"""An employee's messages as a list that can be looked at again."""

from dataclasses import dataclass

from app.core.results import Message
from app.store.messages import FIELDS
from plugins.base.postgres import Pool
from plugins.text.phrases import Language

LISTED = 50


class Notification(Message):
    delivered: bool
    escalation_id: str | None


@dataclass(frozen=True)
class Notifications:
    pool: Pool

    async def latest(self, user_id: str, language: Language) -> list[Notification]:
        rows = await self.pool.fetch(
            f"""SELECT {FIELDS}, delivered, escalation_id FROM conserje.messages WHERE user_id = $1
                ORDER BY created_at DESC LIMIT {LISTED}""",
            user_id,
            language,
        )
        return [Notification(**row) for row in rows]

    async def mark_read(self, user_id: str) -> None:
        await self.pool.execute(
            "UPDATE conserje.messages SET delivered = true WHERE user_id = $1 AND NOT delivered", user_id
        )
