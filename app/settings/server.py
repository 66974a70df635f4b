from pydantic_settings import BaseSettings


class ServerSettings(BaseSettings):
    """The HTTP server and sign-in."""
