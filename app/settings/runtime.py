"""Where state lives, and which models answer."""

from pathlib import Path

from pydantic_settings import BaseSettings


class RuntimeSettings(BaseSettings):
    home: Path = Path("/var/tmp/conserje/home")
    cache: Path = Path("/var/tmp/conserje/cache")
    database_url: str | None = None
    model: str | None = None
    model_url: str | None = None
    model_key: str | None = None
    embedding_url: str | None = None
    embedding_model: str | None = None
