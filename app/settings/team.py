"""The team, and what it keeps."""

from pathlib import Path
from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt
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
    share_gaps: bool = True
    gap_similarity: float = Field(default=0.6, gt=0, le=1)
    """The mean cosine from which a question joins a gap."""
