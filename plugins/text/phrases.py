"""Fixed wording in both languages."""

from typing import Literal, NamedTuple

Language = Literal["en", "es"]
LANGUAGE_NAMES: dict[Language, str] = {"en": "English", "es": "Spanish"}
"""As a prompt names them."""


class Phrase(NamedTuple):
    en: str
    es: str

    def __call__(self, language: Language, /, **values: object) -> str:
        """With no values it is taken as it stands, so a company's own wording may hold braces."""
        text = self.es if language == "es" else self.en
        return text.format(**values) if values else text

    def in_both(self, **values: object) -> dict[Language, str]:
        return {"en": self("en", **values), "es": self("es", **values)}
