"""The HR system."""

from pathlib import Path

from pydantic import SecretStr, field_validator
from pydantic_settings import BaseSettings

from plugins.mcp.config import safe_url


class LeaveSettings(BaseSettings):
    hr_url: str | None = None
    """An MCP server with the tools of docs/leave.md. The sample needs none."""
    hr_secret: SecretStr | None = None
    """Signs the caller's identity. The server holds the same one."""
    hr_rules: Path | None = None
    """The rules of the HR server that ships with Conserje."""

    @field_validator("hr_url")
    @classmethod
    def _safe(cls, url: str | None) -> str | None:
        return url and safe_url(url)
