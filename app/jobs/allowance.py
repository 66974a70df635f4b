"""How much one person, and the company, may ask. The counts are in PostgreSQL, so they hold across replicas."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime

from plugins.base.errors import Unavailable
from plugins.base.postgres import Pool

DAY_SECONDS = 86_400


class _Later(Unavailable):
    def __init__(self, message: str, retry_after: float) -> None:
        super().__init__(message)
        self.retry_after = max(math.ceil(retry_after), 1)


class RateLimited(_Later):
    code = "rate_limited"


class TokenCap(RateLimited):
    code = "token_cap"


class Overloaded(_Later):
    code = "overloaded"


@dataclass(frozen=True)
class Allowance:
    pool: Pool
    requests_per_minute: int
    user_daily_tokens: int | None
    daily_tokens: int | None

    async def count_request(self, user_id: str) -> None:
        self.refuse_if(
            await self.pool.fetchval("SELECT server.count_request($1, $2)", user_id, self.requests_per_minute)
        )

    def refuse_if(self, wait: float) -> None:
        if wait > 0:
            limit = f"{self.requests_per_minute:,} requests a minute"
            raise RateLimited(f"You have reached the limit of {limit}. Wait a moment, then try again.", wait)

    async def check_tokens(self, user_id: str) -> None:
        """Runs that are under way have not been counted yet, so a cap can be passed by what they use."""
        if not (self.user_daily_tokens or self.daily_tokens):
            return
        now = datetime.now(UTC)
        own, everyone = await self.pool.fetchval(
            """SELECT (coalesce(sum(tokens) FILTER (WHERE user_id = $2), 0), coalesce(sum(tokens), 0))
               FROM server.spending WHERE day = $1""",
            now.date(),
            user_id,
        )
        for who, spent, cap in (
            ("You have", own, self.user_daily_tokens),
            ("The company has", everyone, self.daily_tokens),
        ):
            if cap and spent >= cap:
                raise TokenCap(
                    f"{who} used today's {cap:,} tokens. Ask again after midnight UTC, or ask an operator for more.",
                    DAY_SECONDS - now.timestamp() % DAY_SECONDS,
                )

    async def charge(self, user_id: str, tokens: int) -> None:
        """For tokens that no run holds. A trigger counts those of runs."""
        await self.pool.execute(
            """INSERT INTO server.spending AS spent VALUES ($1, $2, $3)
               ON CONFLICT (day, user_id) DO UPDATE SET tokens = spent.tokens + $3""",
            datetime.now(UTC).date(),
            user_id,
            tokens,
        )

    async def tidy(self) -> None:
        await self.pool.execute(
            """DELETE FROM server.rates WHERE since < now() - interval '1 hour';
               DELETE FROM server.spending WHERE day < current_date - 2"""
        )
