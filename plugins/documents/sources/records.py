"""What Graph says of sites, drives and their items, as far as it is used."""

from typing import Generic, TypeVar
from urllib.parse import quote

from pydantic import AliasPath, BaseModel, Field

from plugins.base.errors import Refused, Unavailable

T = TypeVar("T")

HASH = "hash "


class Throttled(Unavailable):
    def __init__(self, seconds: int) -> None:
        super().__init__(f"SharePoint is throttling Conserje. Try again in {seconds} s.")
        self.retry_after = seconds


class Expired(Refused):
    """A link to a list of changes serves no longer."""

    def __init__(self, restart: str | None) -> None:
        super().__init__("SharePoint's list of changes cannot be followed. Try again later.")
        self.restart = restart


class Place(BaseModel):
    """A site or a drive."""

    id: str
    url: str = Field(default="", validation_alias="webUrl")


class Item(Place):
    name: str = ""
    size: int = 0
    parent: str | None = Field(default=None, validation_alias=AliasPath("parentReference", "id"))
    drive: str | None = Field(default=None, validation_alias=AliasPath("parentReference", "driveId"))
    file: object = None
    deleted: object = None
    hash: str | None = Field(default=None, validation_alias=AliasPath("file", "hashes", "quickXorHash"))
    content_tag: str | None = Field(default=None, validation_alias="cTag")
    tag: str | None = Field(default=None, validation_alias="eTag")

    @property
    def version(self) -> str | None:
        """Changes when a file's content does. A folder has none."""
        if self.file is None:
            return None
        return HASH + self.hash if self.hash else self.content_tag or self.tag or str(self.size)

    def differs_from(self, version: str | None) -> bool:
        """Only hashes are compared: tags are missing from some replies."""
        return version is None or (bool(self.hash) and version.startswith(HASH) and version != self.version)


class Page(BaseModel, Generic[T]):
    value: list[T]
    next_link: str | None = Field(default=None, validation_alias="@odata.nextLink")
    delta_link: str | None = Field(default=None, validation_alias="@odata.deltaLink")


def drive_path(drive: str) -> str:
    return f"/drives/{quote(drive, safe='!')}"


def item_path(drive: str, item: str) -> str:
    return f"{drive_path(drive)}/items/{quote(item, safe='!')}"
