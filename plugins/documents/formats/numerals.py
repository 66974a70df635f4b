"""The numbers of clauses and list items, which a file does not store: whatever shows it counts them."""

_ROMAN = list(
    zip((1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1), "m cm d cd c xc l xl x ix v iv i".split(), strict=True)
)
_ORDINALS = {
    "es": "primero segundo tercero cuarto quinto sexto séptimo octavo noveno décimo undécimo duodécimo decimotercero "
    "decimocuarto decimoquinto decimosexto decimoséptimo decimoctavo decimonoveno vigésimo".split(),
    "en": "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth".split(),
}
MAX_SPELLED = 4_000


def numeral(number: int, style: str, language: str = "en") -> str:
    """The style is named as Word, PowerPoint or CSS names it. An unknown one gives digits."""
    style = style.lower()
    upper = "upper" in style or "uc" in style
    if not 0 < number < MAX_SPELLED:
        return str(number)
    if "roman" in style:
        return _roman(number).upper() if upper else _roman(number)
    if any(name in style for name in ("letter", "alpha", "latin")):
        return chr(ord("A" if upper else "a") + (number - 1) % 26) * ((number + 25) // 26)
    if style == "ordinaltext" and number <= len(words := _ORDINALS.get(language, [])):
        return words[number - 1].capitalize()
    if style.startswith("ordinal"):
        ending = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
        return f"{number}{ending if language == 'en' else 'º'}"
    return f"{number:02}" if "zero" in style else str(number)


def _roman(number: int) -> str:
    text = ""
    for value, letters in _ROMAN:
        times, number = divmod(number, value)
        text += letters * times
    return text
