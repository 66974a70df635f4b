"""Who is calling, as a server learns it: never from a tool's arguments."""

import time
from dataclasses import dataclass, field
from typing import Any

import jwt
from pydantic import ValidationError

from plugins.base import Caller
from plugins.base.errors import Forbidden, Misconfigured

# Keys of a request's `_meta`.
CALLER = "conserje/caller"
LANGUAGE = "conserje/language"
KEY = "conserje/idempotency-key"

ISSUER = "conserje"
ALGORITHM = "HS256"
TOKEN_SECONDS = 120
CLOCK_SKEW_SECONDS = 30
SECRET_LENGTH = 32


@dataclass(frozen=True)
class Signer:
    secret: str = field(repr=False)
    audience: str

    def sign(self, caller: Caller | None) -> str:
        """A short-lived token. One without a caller is good only for listing tools."""
        now = int(time.time())
        claims: dict[str, Any] = {"iss": ISSUER, "aud": self.audience, "iat": now, "exp": now + TOKEN_SECONDS}
        if caller:
            claims |= {"sub": caller.id, "caller": caller.model_dump(mode="json")}
        return jwt.encode(claims, self.secret, ALGORITHM)

    def verify(self, token: str) -> Caller | None:
        try:
            claims = jwt.decode(
                token,
                self.secret,
                algorithms=[ALGORITHM],
                audience=self.audience,
                issuer=ISSUER,
                leeway=CLOCK_SKEW_SECONDS,
                options={"require": ["exp", "iat"]},
            )
            return Caller.model_validate(claims["caller"]) if "caller" in claims else None
        except (jwt.PyJWTError, ValidationError) as error:
            raise Forbidden("The identity token is not valid. Check the shared secret and both clocks.") from error


def signer(secret: str | None, audience: str, *, setting: str) -> Signer:
    if len(secret or "") < SECRET_LENGTH:
        raise Misconfigured(f"Set {setting} to a secret of {SECRET_LENGTH} characters or more, shared with the server.")
    return Signer(secret or "", audience)
