"""The team, and what it keeps."""

from pathlib import Path
from typing import Literal

from pydantic import PositiveFloat, PositiveInt
from pydantic_settings import BaseSettings

Profile = Literal["small", "large"]


class TeamSettings(BaseSettings):
    team: Path | None = None
    profile: Profile | None = None
    reasoning_effort: str | None = None
    sample: bool = True
    """Whether this installation holds the sample company. A deployment turns it off."""
    writes: bool = True
    proposal_days: PositiveFloat = 7
    retention_days: PositiveInt | None = None
