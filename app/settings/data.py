"""The company database."""

from pathlib import Path

from pydantic import PositiveFloat, PositiveInt
from pydantic_settings import BaseSettings


class DataSettings(BaseSettings):
    data_url: str | None = None
    data_shared: str = ""
    """Tables that every employee may read whole, separated by commas: `table`, `schema.table`, `schema.*` or `*`."""
    data_catalog: Path | None = None
    data_seconds: PositiveFloat = 15
    data_rows: PositiveInt = 1000
