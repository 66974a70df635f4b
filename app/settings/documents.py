"""The document index, and OCR."""

from pathlib import Path

from pydantic import Field
from pydantic_settings import BaseSettings


class DocumentSettings(BaseSettings):
    search_endpoint: str | None = None
    """An Azure AI Search service. Without one, PostgreSQL is the index."""
    search_key: str | None = None
    search_index: str = Field(default="conserje", pattern=r"^[a-z0-9][a-z0-9_-]{1,127}$")
    search_semantic: bool = False
    """Use the service's semantic ranker, which is billed apart."""
    ocr_endpoint: str | None = None
    """A Document Intelligence resource. Without one, Tesseract reads scans."""
    ocr_key: str | None = Field(default=None, repr=False)
    tesseract: Path | None = None
    """The program to run. Without it, Conserje installs its own when it first meets a scan."""
