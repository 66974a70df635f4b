from pydantic_settings import BaseSettings


class TeamsSettings(BaseSettings):
    """The Teams bot."""

    teams_app_id: str | None = None
    """The Azure Bot's application id."""
    teams_connection: str = "graph"
    """The bot's OAuth connection, which gives Graph tokens."""
    teams_token_url: str = "https://token.botframework.com"
    teams_metadata_url: str = "https://login.botframework.com/v1/.well-known/openidconfiguration"

    @property
    def teams(self) -> bool:
        return self.teams_app_id is not None
