"""A deployment on Azure: its identity, its models and its telemetry."""

import math
import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, field_validator
from pydantic_settings import BaseSettings, NoDecode

AZURE_CLI = "cli"
GUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_PRICE = re.compile(r"(.+)=([\d.]+/[\d.]+(?:/[\d.]+)?)")


def _price_list(value: object) -> object:
    if not isinstance(value, str):
        return value
    entries = [_PRICE.fullmatch(entry) for entry in "".join(value.split()).split(",") if entry]
    prices = {entry[1]: tuple(map(float, entry[2].split("/"))) for entry in entries if entry}
    if len(prices) < len(entries) or not all(math.isfinite(sum(price)) for price in prices.values()):
        raise ValueError("give each model once, as in name=0.75/4.50/0.075 (input, output, cached input)")
    return prices


class AzureSettings(BaseSettings):
    azure_identity: str | None = None
    """The client id of a user-assigned managed identity, or `cli` for whoever ran `az login`."""
    foundry_endpoint: str | None = None
    """A Foundry project. CONSERJE_MODEL and CONSERJE_EMBEDDING_MODEL then name deployments."""
    supervisor_model: str | None = None
    specialist_model: str | None = None
    judge_model: str | None = None
    prices: Annotated[dict[str, tuple[float, ...]], NoDecode, BeforeValidator(_price_list)] = {}
    """By model, per million tokens: input, output and, if it is cheaper, cached input."""
    insights_connection: str | None = Field(default=None, repr=False)
    """The connection string of Application Insights. Without it, no telemetry leaves the machine."""
    telemetry_content: bool = False
    """Also export prompts and replies."""

    @field_validator("azure_identity")
    @classmethod
    def _identity(cls, value: str | None) -> str | None:
        if value not in (None, AZURE_CLI) and not GUID.fullmatch(value or ""):
            raise ValueError(f"give a managed identity's client id, or {AZURE_CLI}")
        return value

    @field_validator("foundry_endpoint")
    @classmethod
    def _project(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url := url.strip().rstrip("/"))
        if parts.scheme != "https" or not parts.hostname or parts.port == 0:
            raise ValueError("give a URL like https://NAME.services.ai.azure.com/api/projects/PROJECT")
        return url

    @field_validator("insights_connection")
    @classmethod
    def _connection(cls, text: str | None) -> str | None:
        if text is not None and not re.search(rf"(^|;)InstrumentationKey={GUID.pattern}(;|$)", text, re.IGNORECASE):
            raise ValueError("give the whole connection string, which starts with InstrumentationKey=")
        return text
