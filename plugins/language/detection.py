"""Spanish or English? Function words decide: names and quoted titles say little."""

import re

from plugins.text.phrases import Language
from plugins.text.words import words

_SPANISH = """el la los las un una unos unas de del al en y o que cual cuales cuanto cuanta cuantos cuantas como cuando
donde quien quienes por para con sin es esta estan hay tengo tiene puedo puede quiero mi mis tu su sus se le lo les nos
pero si mas este ese eso esto hola gracias adios buenos buenas vale hazme dime dame envia manda escribe mejor ayuda hoy
manana dias semana mes fue era vacaciones correo reunion gasto gastos politica anterior pasado hazlo perfecto"""
_ENGLISH = """the an of to in on at and or that what which how when where who why for with without is are was were do
does did have can could would should will i my you your it its we our they this there but if more much many hello hi hey
thanks thank bye please yes show tell give send email book make help today tomorrow days week month last next about
good policy meeting leave spend list from by instead company cancel"""
_VOCABULARY: dict[Language, frozenset[str]] = {"es": frozenset(_SPANISH.split()), "en": frozenset(_ENGLISH.split())}
_SPELLING: dict[Language, re.Pattern[str]] = {
    "es": re.compile(r"[ñáéíóú]|(?:[ao]s?|cion|dad|je|[aei]r)\b"),
    "en": re.compile(r"th|sh|ph|[wk]|([efopst])\1|(?:ing|tion|ed|[a-z][tgpfmyhc]s?)\b"),
}
_ENOUGH_WORDS = 12
_SHORT_REPLY = 4


def detect(text: str, default: Language, *, ongoing: bool = False) -> Language:
    """`ongoing` means that the default is the conversation's own, which a name or an "ok" must not change."""
    # The request comes first; what follows may be a message to pass on, in either language.
    opening = words(re.sub(r"\S+@\S+", "", text[:400]))[:_ENOUGH_WORDS]
    spanish, english = (sum(word in _VOCABULARY[language] for word in opening) for language in ("es", "en"))
    spanish += 2 * bool(re.search("[¿¡]", text))
    if spanish == english and not (ongoing and len(opening) <= _SHORT_REPLY):
        common = " ".join(
            word for n, word in enumerate(text[:400].split()) if "@" not in word and (n == 0 or word.islower())
        )
        spanish, english = (len(_SPELLING[language].findall(common.lower())) for language in ("es", "en"))
    if spanish == english:
        return default
    return "es" if spanish > english else "en"
