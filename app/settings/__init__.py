"""Settings, from the environment or `.env`. Each area declares its own; `docs/settings.md` leads to them."""

from pydantic import ValidationError
from pydantic_settings import SettingsConfigDict

from app.settings.azure import AzureSettings
from app.settings.data import DataSettings
from app.settings.documents import DocumentSettings
from app.settings.leave import LeaveSettings
from app.settings.office import OfficeSettings
from app.settings.runtime import RuntimeSettings
from app.settings.server import ServerSettings
from app.settings.team import TeamSettings
from app.settings.teams import TeamsSettings
from plugins.base.errors import Misconfigured


class Settings(
    RuntimeSettings,
    TeamSettings,
    DocumentSettings,
    DataSettings,
    OfficeSettings,
    LeaveSettings,
    ServerSettings,
    TeamsSettings,
    AzureSettings,
):
    model_config = SettingsConfigDict(
        env_prefix="CONSERJE_", env_file=".env", env_file_encoding="utf-8-sig", env_ignore_empty=True, extra="ignore"
    )


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        name = f"CONSERJE_{str(first['loc'][0]).upper()}" if first["loc"] else "A setting"
        raise Misconfigured(f"{name} is not valid: {first['msg']}.") from error
