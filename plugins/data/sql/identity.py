"""The caller's identity, signed for one transaction so that a query can neither forge nor reuse it."""

import hmac
import json
import secrets
from pathlib import Path

from plugins.base import Caller
from plugins.base.postgres import Pool, migrate

SETTING = "conserje.identity"
TRANSACTION = "pg_backend_pid() || ' ' || extract(epoch FROM transaction_timestamp())"
"""Names one transaction of one server. Being the server's own clock, it cannot be skewed."""
_BLOCK = 64


def sign(key: str, transaction: str, caller: Caller) -> str:
    groups = None if caller.groups is None else sorted(caller.groups)
    claims = json.dumps({"id": caller.id, "email": caller.email.lower(), "groups": groups})
    return hmac.new(key.encode(), f"{transaction} {claims}".encode(), "sha256").hexdigest() + claims


def pads(key: str) -> tuple[bytes, bytes]:
    """HMAC's inner and outer keys, with which PostgreSQL checks a signature without any extension."""
    block = key.encode().ljust(_BLOCK, b"\0")
    return bytes(byte ^ 0x36 for byte in block), bytes(byte ^ 0x5C for byte in block)


async def secret(pool: Pool, name: str) -> str:
    """A random value that this installation makes once and keeps."""
    await migrate(pool, "data", Path(__file__).parents[1] / "migrations")
    read = "SELECT value FROM data.secrets WHERE name = $1"
    if not (value := await pool.fetchval(read, name)):
        fresh = secrets.token_hex(_BLOCK // 2)
        await pool.execute("INSERT INTO data.secrets VALUES ($1, $2) ON CONFLICT DO NOTHING", name, fresh)
        value = await pool.fetchval(read, name)
    return str(value)
