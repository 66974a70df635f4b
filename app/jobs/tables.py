"""PgQueuer's own tables, which it installs and upgrades in the schema `server`."""

from typing import Any

from pgqueuer.adapters.drivers.asyncpg import AsyncpgDriver
from pgqueuer.adapters.persistence import qb
from pgqueuer.adapters.persistence.queries import Queries
from pgqueuer.domain.settings import DBSettings

from plugins.base.postgres import Connection, Pool

SETTINGS = DBSettings.model_construct(db_schema="server")  # unvalidated, so that it reads no environment variable
QUEUE = SETTINGS.qualified.queue_table
LOG = SETTINGS.qualified.queue_table_log

_BUILDERS = qb.QueryBuilderEnvironment(SETTINGS), qb.QueryQueueBuilder(SETTINGS), qb.QuerySchedulerBuilder(SETTINGS)


def queries(connection: Connection) -> Queries:
    pooled: Any = connection
    return Queries(AsyncpgDriver(pooled), *_BUILDERS)


async def install(pool: Pool) -> None:
    async with pool.acquire() as connection:
        await queries(connection).upgrade()
