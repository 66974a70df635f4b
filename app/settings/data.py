"""The company database."""

from pydantic_settings import BaseSettings


class DataSettings(BaseSettings):
    data_url: str | None = None
    data_shared: str = ""
