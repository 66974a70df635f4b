"""Mail and calendar."""

from pydantic_settings import BaseSettings


class OfficeSettings(BaseSettings):
    external_recipients: bool = True
