"""A server as the team file describes it."""

from ipaddress import ip_address
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from plugins.base import Record

TIMEOUT_SECONDS = 20
DISCOVERY_SECONDS = 300
DATABASE_URL = "{database_url}"


class Server(Record):
    command: tuple[str, ...] = ()
    """Run in the team file's folder, and spoken to over stdio. "python" means this interpreter."""
    env: dict[str, str] = Field(default_factory=dict)
    """Added to the command's minimal environment. `{database_url}` stands for Conserje's own database."""
    inherit_env: tuple[str, ...] = ()
    """Variables passed on from Conserje's environment, so that secrets stay out of the team file."""
    url: str | None = None
    secret_env: str | None = None
    """The variable that holds the key with which the caller's identity is signed. Without it, none is sent."""
    audience: str | None = None
    """The token's `aud`. By default, the URL."""
    timeout_seconds: PositiveFloat = TIMEOUT_SECONDS
    discovery_seconds: NonNegativeFloat = DISCOVERY_SECONDS
    idempotent: bool = False
    """The server honours idempotency keys, so an interrupted write is settled by repeating it."""

    @model_validator(mode="after")
    def _one_transport(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either `command` or `url`")
        if self.url and (self.env or self.inherit_env):
            raise ValueError("`env` and `inherit_env` go with `command`")
        if self.command and (self.secret_env or self.audience):
            raise ValueError("`secret_env` and `audience` go with `url`")
        if self.url:
            safe_url(self.url)
        return self


def safe_url(url: str) -> str:
    parts = urlsplit(url)
    if (
        not parts.hostname
        or parts.port == 0
        or not (parts.scheme == "https" or (parts.scheme == "http" and local(url)))
    ):
        raise ValueError("the URL must start with https://, or with http:// on this machine")
    return url


def local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
