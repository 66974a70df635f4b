"""The app package that an administrator uploads to Teams: a manifest, its translation and two icons.

It needs only the standard library, so that a deployment hook can build it with a bare Python.
"""

import io
import json
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from app.channels.teams import menu
from plugins.text.phrases import Language, Phrase

ICONS = Path(__file__).with_name("icons")
ACCENT = "#1D6654"
_SCHEMAS = "https://developer.microsoft.com/json-schemas/teams/v1.23"

_SHORT = Phrase(
    "Cited answers for employees. Does nothing without your approval.",
    "Respuestas con fuentes para empleados. No hace nada sin tu aprobación.",
)
_FULL = Phrase(
    "An AI assistant that answers from your company's policies and data, and cites its sources. It prepares mail, "
    "meetings and leave requests, and carries them out only when you approve them.",
    "Un asistente de IA que responde con las políticas y los datos de tu empresa y cita sus fuentes. Prepara correos, "
    "reuniones y solicitudes de vacaciones, y solo los tramita cuando los apruebas.",
)
_GUID = (r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}", "a GUID")
_URL = (r"https://[A-Za-z0-9.-]{1,253}(:\d{1,5})?(/\S{0,1700})?", "an address that starts with https://")
_RULES = {
    "app_id": _GUID,
    "client_id": _GUID,
    "url": _URL,
    "name": (r"\S.{0,29}", "1 to 30 characters"),
    "company": (r"\S.{0,31}", "1 to 32 characters"),
    "privacy_url": _URL,
    "terms_url": _URL,
    "version": (r"[1-9]\d{0,8}\.\d{1,9}\.\d{1,9}", "three numbers, from 1.0.0 up"),
}


class InvalidListing(ValueError):
    def __init__(self, field: str, wanted: str) -> None:
        super().__init__(f"{field} must be {wanted}.")
        self.field, self.wanted = field, wanted


@dataclass(frozen=True, kw_only=True)
class Listing:
    app_id: str
    client_id: str
    url: str
    name: str = "Conserje"
    company: str = "Conserje"
    privacy_url: str | None = None
    terms_url: str | None = None
    version: str = "1.0.0"

    def __post_init__(self) -> None:
        for field, (pattern, wanted) in _RULES.items():
            value = getattr(self, field)
            if value is not None and not (value.isprintable() and re.fullmatch(pattern, value)):
                raise InvalidListing(field, wanted)


def package(listing: Listing, token_host: str = "token.botframework.com") -> bytes:
    """The same listing gives the same bytes."""
    documents = {"manifest.json": _manifest(listing, token_host), "es.json": _translation(listing, "es")}
    files = {name: json.dumps(value, ensure_ascii=False, indent=2).encode() for name, value in documents.items()}
    files |= {name: (ICONS / name).read_bytes() for name in ("color.png", "outline.png")}
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _manifest(listing: Listing, token_host: str) -> dict[str, Any]:
    commands = [{"title": name.en, "description": purpose.en} for name, purpose in menu.PURPOSES.items()]
    return {
        "$schema": f"{_SCHEMAS}/MicrosoftTeams.schema.json",
        "manifestVersion": "1.23",
        "version": listing.version,
        "id": listing.app_id,
        "name": {"short": listing.name, "full": listing.name},
        "description": {"short": _SHORT.en, "full": _FULL.en},
        "developer": {
            "name": listing.company,
            "websiteUrl": listing.url,
            "privacyUrl": listing.privacy_url or listing.url,
            "termsOfUseUrl": listing.terms_url or listing.url,
        },
        "localizationInfo": {
            "defaultLanguageTag": "en",
            "additionalLanguages": [{"languageTag": "es", "file": "es.json"}],
        },
        "icons": {"color": "color.png", "outline": "outline.png"},
        "accentColor": ACCENT,
        "bots": [
            {
                "botId": listing.app_id,
                "scopes": ["personal", "groupChat", "team"],
                "commandLists": [{"scopes": ["personal"], "commands": commands}],
            }
        ],
        "defaultInstallScope": "personal",
        "permissions": ["identity", "messageTeamMembers"],
        "validDomains": list(dict.fromkeys([token_host, urlsplit(listing.url).hostname])),
        "webApplicationInfo": {"id": listing.client_id, "resource": f"api://botid-{listing.app_id}"},
    }


def _translation(listing: Listing, language: Language) -> dict[str, str]:
    texts = {"$schema": f"{_SCHEMAS}/MicrosoftTeams.Localization.schema.json"}
    texts |= {"name.short": listing.name, "name.full": listing.name}
    texts |= {"description.short": _SHORT(language), "description.full": _FULL(language)}
    for number, (name, purpose) in enumerate(menu.PURPOSES.items()):
        key = f"bots[0].commandLists[0].commands[{number}]"
        texts |= {f"{key}.title": name(language), f"{key}.description": purpose(language)}
    return texts
