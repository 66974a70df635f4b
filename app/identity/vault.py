"""Tokens at rest: encrypted, in PostgreSQL, so that any replica can act for someone who signed in on another."""

import base64
import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from cryptography.fernet import Fernet, InvalidToken, MultiFernet

from plugins.base.postgres import Pool

Kind = Literal["session", "bearer"]


class Seal:
    """The first key encrypts, and any of them decrypts."""

    def __init__(self, keys: Sequence[str]) -> None:
        digests = (hashlib.sha256(b"conserje tokens " + key.strip().encode()).digest() for key in keys)
        self._cipher = MultiFernet([Fernet(base64.urlsafe_b64encode(digest)) for digest in digests])

    def close(self, purpose: str, value: Any) -> bytes:
        return self._cipher.encrypt(json.dumps([purpose, value]).encode())

    def open(self, purpose: str, sealed: bytes, seconds: int | None = None) -> Any:
        """None if it was altered, is too old, was sealed for something else, or its key has been retired."""
        try:
            sealed_for, value = json.loads(self._cipher.decrypt(sealed, seconds))
        except InvalidToken:
            return None
        return value if sealed_for == purpose else None


@dataclass(frozen=True)
class Held:
    id: str
    user_id: str
    secret: str
    checked_at: datetime


@dataclass(frozen=True)
class Vault:
    pool: Pool
    seal: Seal

    async def put(self, kind: Kind, id: str, user_id: str, secret: str, expires_at: datetime) -> None:
        """Of two secrets under one id, the one that lasts longer is kept."""
        await self.pool.execute(
            """INSERT INTO server.tokens AS held (id, kind, user_id, sealed, expires_at) VALUES ($1, $2, $3, $4, $5)
               ON CONFLICT (id) DO UPDATE SET sealed = $4, expires_at = $5 WHERE held.expires_at <= $5""",
            id,
            kind,
            user_id,
            self.seal.close(f"{id} {user_id}", secret),
            expires_at,
        )

    async def replace(self, held: Held, secret: str, *, checked: bool) -> None:
        await self.pool.execute(
            """UPDATE server.tokens SET sealed = $2, checked_at = CASE WHEN $3 THEN now() ELSE checked_at END
               WHERE id = $1""",
            held.id,
            self.seal.close(f"{held.id} {held.user_id}", secret),
            checked,
        )

    async def get(self, id: str) -> Held | None:
        return await self._newest("id = $1", id)

    async def of_user(self, kind: Kind, user_id: str) -> Held | None:
        return await self._newest("kind = $1 AND user_id = $2", kind, user_id)

    async def remove(self, id: str) -> None:
        await self.pool.execute("DELETE FROM server.tokens WHERE id = $1", id)

    async def tidy(self) -> None:
        await self.pool.execute(
            """DELETE FROM server.tokens
               WHERE expires_at <= now() OR user_id IN (SELECT id FROM conserje.people WHERE NOT active)"""
        )

    async def _newest(self, condition: str, *values: str) -> Held | None:
        row = await self.pool.fetchrow(
            f"SELECT * FROM server.tokens WHERE {condition} AND expires_at > now() ORDER BY checked_at DESC LIMIT 1",
            *values,
        )
        if row is None or (secret := self.seal.open(f"{row['id']} {row['user_id']}", row["sealed"])) is None:
            return None
        return Held(row["id"], row["user_id"], secret, row["checked_at"])
