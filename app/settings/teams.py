from pydantic_settings import BaseSettings


class TeamsSettings(BaseSettings):
    """The Teams bot."""
