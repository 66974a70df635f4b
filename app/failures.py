"""Any exception, as one line that is safe to show."""

import errno
import logging

import asyncpg

from plugins.base.errors import ConserjeError, InvalidInput, Unavailable

log = logging.getLogger("conserje")

_DATABASE_LOST = (
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    # A restart or a failover shows as any of these.
    asyncpg.ObjectNotInPrerequisiteStateError,
    asyncpg.InvalidAuthorizationSpecificationError,
    asyncpg.ReadOnlySQLTransactionError,
    asyncpg.TransactionRollbackError,
    asyncpg.InterfaceError,
)


class DiskFull(Unavailable):
    code = "disk_full"


def explain(error: BaseException) -> ConserjeError:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, ConserjeError):
        return error
    if isinstance(error, asyncpg.DiskFullError) or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
        return DiskFull("The disk is full. Free some space under CONSERJE_HOME and CONSERJE_CACHE, then try again.")
    if isinstance(error, asyncpg.CharacterNotInRepertoireError) or isinstance(error.__cause__, UnicodeEncodeError):
        return InvalidInput("An argument holds characters that are not text. Type it again.")
    if isinstance(error, _DATABASE_LOST):
        return Unavailable("PostgreSQL is not available. Check that it is running and has disk space, then try again.")
    if isinstance(error, OSError) and error.filename:
        return ConserjeError(f"Cannot use {error.filename}: {error.strerror}. Check the path and its permissions.")
    if isinstance(error, OSError):
        return Unavailable("A service did not answer. Run `conserje doctor`, then try again.")
    # The text of an unforeseen error may hold someone's data, so only the log gets it.
    log.error("Unexpected failure", exc_info=error)
    return ConserjeError(f"Unexpected {type(error).__name__}. Set CONSERJE_DEBUG=1 to see the details.")
