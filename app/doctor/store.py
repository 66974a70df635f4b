"""Conserje's own database, and what in it needs an operator."""

from functools import partial

from app.doctor.checks import Problem, Trial
from app.store.proposals import Proposals
from app.wiring.installation import Installation

_GUARDED = """SELECT tgenabled IN ('O', 'A') FROM pg_trigger
              WHERE tgrelid = 'conserje.audit'::regclass AND tgname = 'append_only'"""


def trials(installation: Installation) -> dict[str, Trial]:
    checks = {"database": _database, "audit trail": _audit, "people": _people, "writes": _writes}
    return {name: partial(check, installation) for name, check in checks.items()}


async def _database(installation: Installation) -> str:
    version, connections, user, standby = await installation.resources.pool.fetchrow(  # type: ignore[misc]
        """SELECT split_part(current_setting('server_version'), ' ', 1), current_setting('max_connections'),
                  current_user, current_setting('transaction_read_only') = 'on'"""
    )
    if standby:
        raise Problem("It only allows reading.", "Free or add storage, or point CONSERJE_DATABASE_URL at the primary.")
    return f"PostgreSQL {version}, as {user}, with up to {connections} connections."


async def _audit(installation: Installation) -> str:
    pool = installation.resources.pool
    if not await pool.fetchval(_GUARDED):
        raise Problem(
            "Its append-only trigger is off or gone.",
            "Run `conserje audit verify`, then ALTER TABLE conserje.audit ENABLE TRIGGER append_only.",
        )
    return f"Append-only, with {await pool.fetchval('SELECT seq FROM conserje.audit_head') or 0:,} records."


async def _people(installation: Installation) -> str:
    settings, people = installation.resources.settings, await installation.people()
    count = await people.pool.fetchval("SELECT count(*) FROM conserje.people WHERE active")
    if not count and not settings.enrol:
        raise Problem(
            "There are no employee records, so staff are refused.",
            "Import them with `conserje people import FILE`, or set CONSERJE_ENROL=true.",
            "warning",
        )
    if settings.public_url and not settings.operators:
        raise Problem("Nobody may load documents or staff through the API.", "Set CONSERJE_OPERATORS.", "warning")
    return f"Active employees: {count:,}{', with the sample company' if settings.sample else ''}."


async def _writes(installation: Installation) -> str:
    resources = installation.resources
    if count := await resources.pool.fetchval("SELECT count(*) FROM conserje.proposals WHERE state = 'unknown'"):
        fix = "`conserje audit --outcome unknown` shows whose they are. Ask them to check, and to settle each."
        raise Problem(f"Writes whose outcome is unknown: {count}.", fix, "warning")
    if not resources.settings.writes:
        raise Problem("They are off.", "Unset CONSERJE_WRITES.", "warning")
    if not await Proposals(resources.pool).writes_enabled():
        raise Problem("They are switched off.", "Run `conserje writes on`.", "warning")
    return "On, and none is in doubt."
