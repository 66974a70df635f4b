"""What a model fills in for the two tools."""

from typing import Any, Literal

from pydantic import BaseModel, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from plugins.base import Draft, Said
from plugins.data.request import Comparison, Operator, Order

EVERYTHING, PERIODS, BREAKDOWN, BOUNDS = "all", "periods", "by", "bounds"


class FilterArgument(BaseModel):
    said: Said
    dimension: str = Field(default="", max_length=63)
    value: str = Field(default="", max_length=200, description="The listed value that `said` means.")
    exclude: bool = False
    position: int | None = Field(default=None, ge=-1, description="A row shown before. 0: all of them.")
    picked: SkipJsonSchema[bool] = False
    """The employee chose this value among those that their words fit."""


class BoundArgument(BaseModel):
    operator: Operator
    amount: Said
    of: Literal["row", "group"] = "row"


class MetricArguments(Draft):
    metrics: list[str] = Field(default=[], max_length=4)
    filters: list[FilterArgument] = Field(default=[], max_length=12)
    periods: list[Said] = Field(default=[], max_length=6)
    bounds: list[BoundArgument] = Field(default=[], max_length=2)
    by: list[str] = Field(default=[], max_length=2, description="Dimensions, or day, week, month, quarter, year.")
    order: Order | None = None
    top: int | None = Field(default=None, ge=1, le=1000)
    rows: bool = Field(default=False, description="List the records.")
    compare: Comparison | None = None
    clear: list[str] = Field(
        default=[], max_length=8, description="Drop from the previous request: a dimension, periods, by, bounds, all."
    )
    doubtful: SkipJsonSchema[bool] = False
    """Whoever filled this in had to guess, so the answer gets no tick."""

    @model_validator(mode="before")
    @classmethod
    def _single_metric(cls, given: Any) -> Any:
        """A company's own prompt may teach `metric`, with one name."""
        if isinstance(given, dict) and given.get("metric") and not given.get("metrics"):
            return given | {"metrics": [given["metric"]]}
        return given


class SelectArguments(Draft):
    sql: str = Field(max_length=6000)
    once: SkipJsonSchema[bool] = False
    """An empty result gets no second query."""
