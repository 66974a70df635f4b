"""Fixed wording in both languages."""

from typing import Literal, NamedTuple

Language = Literal["en", "es"]


class Phrase(NamedTuple):
    en: str
    es: str

    def __call__(self, language: Language, /, **values: object) -> str:
        return (self.es if language == "es" else self.en).format(**values)

    def in_both(self, **values: object) -> dict[Language, str]:
        return {"en": self("en", **values), "es": self("es", **values)}
