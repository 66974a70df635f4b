"""The document index."""

from pydantic_settings import BaseSettings


class DocumentSettings(BaseSettings):
    search_endpoint: str | None = None
