"""The HR system."""

from pydantic_settings import BaseSettings


class LeaveSettings(BaseSettings):
    hr_url: str | None = None
