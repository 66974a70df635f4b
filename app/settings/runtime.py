"""Where state lives, and which models answer."""

import os
import sys
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import Field, field_validator
from pydantic_settings import BaseSettings

MAX_THREADS = 512


def default_home() -> Path:
    return _default_folder("/var/lib", "XDG_DATA_HOME", ".local/share", "Library/Application Support")


def default_cache() -> Path:
    return _default_folder("/var/cache", "XDG_CACHE_HOME", ".cache", "Library/Caches")


def _default_folder(system: str, variable: str, linux: str, macos: str) -> Path:
    # Root's own folder is closed to the account that runs PostgreSQL.
    if os.name == "posix" and os.geteuid() == 0:
        return Path(system, "conserje")
    usual = Path(macos if sys.platform == "darwin" else linux)
    return Path(os.environ.get(variable) or "~" / usual, "conserje")


class RuntimeSettings(BaseSettings):
    home: Path = Field(default_factory=default_home)
    cache: Path = Field(default_factory=default_cache)
    database_url: str | None = None
    model: str | None = None
    model_url: str | None = None
    model_key: str | None = Field(default=None, repr=False)
    embedding_url: str | None = None
    embedding_model: str | None = None
    embedding_key: str | None = Field(default=None, repr=False)
    threads: int | None = Field(default=None, ge=1, le=MAX_THREADS)
    """For each embedded model. By default, the cores that this process may use."""

    @field_validator("home", "cache")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        # Unlike its pathlib namesake, this expanduser bears an account that has no home folder.
        return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111

    @field_validator("model_url", "embedding_url")
    @classmethod
    def _web_address(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url := url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("give a URL like http://localhost:8080/v1")
        return url.rstrip("/") if parts.path.strip("/") else parts._replace(path="/v1").geturl()
