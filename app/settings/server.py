"""The HTTP server: who may use it, and how much."""

from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, NonNegativeFloat, PositiveInt, SecretStr, field_validator
from pydantic_settings import BaseSettings, NoDecode

from app.settings.office import Names

MIN_KEY_LENGTH = 32

Count = Annotated[int, Field(ge=1, le=1_000_000_000)]


def _pairs(value: object) -> object:
    if not isinstance(value, str):
        return value
    pairs = [tuple(part.strip() for part in item.lower().split("=")) for item in value.split(",") if item.strip()]
    if not all(len(pair) == 2 and all(pair) for pair in pairs):
        raise ValueError("write it as GROUP_ID=name,GROUP_ID=name")
    return pairs


class ServerSettings(BaseSettings):
    public_url: str | None = None
    token_key: SecretStr | None = None
    """Encrypts stored tokens. To rotate it, give several, separated by commas, newest first."""
    user_claim: Literal["preferred_username", "email"] = "preferred_username"
    """What is matched with an employee's address at their first sign-in."""
    enrol: bool = False
    """Make a record for a member of the tenant who has none."""
    groups: Annotated[tuple[tuple[str, str], ...], NoDecode, BeforeValidator(_pairs)] = ()
    """Entra group ids, each with a name that documents and the catalog use."""
    operators: Names = ()
    """Group ids, group names or addresses, like the next two."""
    auditors: Names = ()
    pilot: Names = ()
    requests_per_minute: Count | None = None
    user_daily_tokens: PositiveInt | None = None
    daily_tokens: PositiveInt | None = None
    workers: int | None = Field(default=None, ge=2, le=1000)
    max_queued: Count = 2000
    drain_seconds: NonNegativeFloat = 25

    @field_validator("public_url")
    @classmethod
    def _origin(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url.strip().lower().rstrip("/"))
        safe = parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1"))
        if not (safe and parts.hostname) or any(parts[2:]):
            raise ValueError("give an address with no path, like https://conserje.example.com")
        return parts.geturl()

    @field_validator("token_key")
    @classmethod
    def _long(cls, keys: SecretStr | None) -> SecretStr | None:
        if keys and any(len(key.strip()) < MIN_KEY_LENGTH for key in keys.get_secret_value().split(",")):
            raise ValueError(f"each key needs {MIN_KEY_LENGTH} random characters or more")
        return keys
