"""A company's leave rules. The defaults are those of the sample's holiday policy."""

import tomllib
from datetime import date
from pathlib import Path

from pydantic import Field, ValidationError, field_validator

from plugins.base import Record
from plugins.base.errors import Misconfigured
from plugins.leave.hr.workdays import Workdays, public_holidays


class Rules(Record):
    notice_days: int = Field(2, ge=0, le=365)
    """Calendar days."""
    longest_days: int = Field(15, ge=1, le=200)
    """Working days in a row, over however many requests."""
    away_percent: int = Field(25, ge=0, le=100)
    """Of those who share a manager. One of them may always be away."""
    hr_group: str = "hr"
    offices: dict[str, str] = Field({"Madrid": "ES-MD", "Ciudad de México": "MX"})
    """The holiday region of each office named in an import."""
    closed: dict[str, dict[date, str]] = Field(default_factory=dict)
    """By region, further days that cost no leave, each with its name."""

    @field_validator("offices", "closed")
    @classmethod
    def _known_regions(cls, table: dict[str, object]) -> dict[str, object]:
        for key, value in table.items():
            if not is_region(region := value if isinstance(value, str) else key):
                raise ValueError(f"{region!r} is not a region such as ES, ES-MD or US-CA")
        return table

    def workdays(self, region: str) -> Workdays:
        return Workdays(region, self.closed.get(region.partition("-")[0], {}) | self.closed.get(region, {}))


def is_region(region: str) -> bool:
    try:
        return region == region.upper() and public_holidays(region).country == region.partition("-")[0]
    except (NotImplementedError, AttributeError, TypeError):
        return False


def load_rules(path: Path | None) -> Rules:
    if path is None:
        return Rules()
    try:
        return Rules.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        first = error.errors()[0]
        raise Misconfigured(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from error
    except (OSError, ValueError) as error:
        raise Misconfigured(f"Cannot read the leave rules in {path} ({error}). Check CONSERJE_HR_RULES.") from error
