"""The team, and what it keeps."""

from pathlib import Path

from pydantic import PositiveFloat, PositiveInt
from pydantic_settings import BaseSettings

from plugins.base import Profile


class TeamSettings(BaseSettings):
    team: Path | None = None
    profile: Profile | None = None
    reasoning_effort: str | None = None
    sample: bool = True
    """Whether this installation holds the sample company. A deployment turns it off."""
    writes: bool = True
    proposal_days: PositiveFloat = 7
    retention_days: PositiveInt | None = None
