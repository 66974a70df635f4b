"""Times of day and time zones as people name them: "a las cuatro y media", "3-4:30pm", "hora de México"."""

import re
import unicodedata
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from plugins.language.days import BACKWARDS, ImpossibleDate
from plugins.language.lengths import UNIT
from plugins.language.lexicon import NUMBERS
from plugins.text.phrases import Phrase
from plugins.text.words import FUNCTION_WORDS, blank, plain, words

NO_SUCH_TIME = Phrase(
    "“{words}” is not a time of day. What time do you mean?", "«{words}» no es una hora válida. ¿A qué hora quieres?"
)
SKIPPED = Phrase(
    "{words} does not exist, because the clocks go forward then. What time do you mean?",
    "{words} no existe, porque entonces se adelanta la hora. ¿A qué hora quieres?",
)
UNREAD_TIME = Phrase(
    "I am not sure which time you mean by “{words}”. What time is it, in your own zone?",
    "No sé con certeza a qué hora te refieres con «{words}». ¿Qué hora es, en tu zona horaria?",
)

# At work, "at 3" is in the afternoon and "at 9" in the morning. Only this hour could well be either.
DOUBTFUL_HOUR = 7

_SPELT = "|".join(word for word, value in NUMBERS.items() if value <= 12 and word.isalpha() and len(word) > 2)
_MINUTES = {"media": 30, "half": 30, "cuarto": 15, "quarter": 15, **NUMBERS}
_FIVES = r"five|ten|twenty(?:[ -]five)?"
_CINCOS = r"cuarto|cinco|diez|quince|veinticinco|veinte"
_MINUTE = rf"(?:media|{_CINCOS}|treinta|cuarenta y cinco|cuarenta|cincuenta|[0-5]?\d(?![:.]\d))\b(?: minutos)?"
_CLOCK = re.compile(
    r"(?<![\w:/@.,+])(?:(?P<noon>noon|midday|mediodia)|(?P<midnight>midnight|medianoche)|"
    rf"(?:(?:a )?(?P<past>half|quarter|{_FIVES}|[0-5]?\d)(?: minutes)? past "
    rf"|(?<!from )(?:a )?(?P<short>quarter|{_FIVES}|2[05]|[0-5]?\d(?= minutes)|(?:{_CINCOS}|[12]?[05])(?= para))"
    r"(?: minutes)? (?:to|para las?) )?"
    rf"(?P<hour>\d\d?|(?:{_SPELT})\b)(?:(?P<mark>[:.h])(?P<minute>\d\d)(?::00)?)?(?P<suffix> ?(?:h|hs|hrs|horas)\b)?"
    rf"(?: (?P<sign>y|menos|con) (?P<spoken>{_MINUTE})| (?P<thirty>thirty|fifteen|forty[ -]five)\b)?"
    r"(?P<sharp> o['’]?clock| en punto)?(?: ?(?P<half>[ap])(?:m|\. ?m\.?)| (?:de la|por la|del|in the|at) "
    r"(?P<part>manana|madrugada|morning|tarde|afternoon|evening|noche|night|mediodia))?"
    rf"(?: (?P<late_sign>y|menos) (?P<late>{_MINUTE}))?)(?![\w/@%]|[:.,]\d)"
)
# In "entre las 3 y 5", the second number is an hour and not minutes.
_PAIR = re.compile(r"(\bentre (?:las? )?[\w:]+) y (?!media|cuarto)")
_CUE = re.compile(r"(?:\b(?:las?|at|around)|@) $")
_SIDE = re.compile(r"\b(?:before|after) $")
_NO_NOUN = re.compile(r"$|[^\w ]| +(?:$|\W|(?:and|but|or|with|on|for|about|to|in|if|please|before|after)\b)")
_FROM = re.compile(r"\b(?:de|desde|entre|from|between)(?: las?)? $")
_UNTIL = re.compile(r" ?(?:[-–—]|a|hasta|to|until|till|(?P<and>y|and|&)) ?(?:las? |el )?")
_BETWEEN = re.compile(r"\b(?:entre|between)(?: las?)? $")
_COUNTS = re.compile(rf"[ -](?:{UNIT}|min\w*|hours?|hora|personas|people|euros?|reuniones|meetings)")
_LIMIT = re.compile(r"\b(?P<not>not? )?(?:(?P<before>before|antes del?)|after|despues del?|a partir de)(?: las?)? $")
_COMPACT = re.compile(r"(?<![\w:+-])([01]?\d|2[0-3]) ?([0-5][05])(?=$| ?[ap]m| ?h)")
_FILLER = FUNCTION_WORDS | set(
    "around about sharp between starting start desde entre sobre hacia eso como empezando".split()
)
_OFFSET = r"(?:utc|gmt) ?[+−-] ?\d+(?::\d\d)?"
_OTHER_ZONE = re.compile(
    rf",? ?\(?(?i:{_OFFSET}|(?:her|his|their) time|su hora|hora (?:suya|de ell[oa]s?)"
    r"|[cm][sd]t|[ijs]st|aest|eet|[cep]t)\b"
    r"|,? \(?(?:(?:[A-Z][a-z]+ ){1,2}time|hora de [A-Z]\w+)\b"
)

_PLACES = {
    "America/Mexico_City": "mexico|mexico city|ciudad de mexico|cdmx|mexican|mexicana|mexicano",
    "Europe/Madrid": "spain|espana|spanish|espanola|espanol|peninsular|barcelona|cet|cest|central european",
    "Atlantic/Canary": "canarias|canaria",
    "Europe/London": "uk|londres|bst|british|britanica|inglesa",
    "Europe/Lisbon": "lisboa|portugal",
    "America/New_York": "nueva york|eastern|est|edt",
    "America/Los_Angeles": "pacific|pst|pdt",
    "America/Bogota": "colombia|colombiana",
    "America/Lima": "peru",
    "America/Santiago": "chile",
    "America/Argentina/Buenos_Aires": "argentina",
    "Asia/Kolkata": "india",
    "UTC": "utc|gmt",
}
_ZONE = re.compile(
    rf"\b(?:(?P<code>{_OFFSET}|(?:utc|gmt|ces?t|bst|[ep][sd]t)\b)"
    r"|(?:hora|horario) (?:de |del )?(?:la )?(?P<after>\w+(?: \w+){0,2})|(?P<before>(?:\w+ ){1,2})time\b)"
)
_PLACE = re.compile(r",? \(?(?:in|en|de) (?:la |the )?(?:oficina de )?(\w+(?: \w+){0,2})")
_ZONE_FILLER = FUNCTION_WORDS | {"time", "timezone", "zone", "hora", "horario", "zona", "horaria", "office", "oficina"}


@dataclass(frozen=True)
class Clock:
    start: time
    end: time | None = None
    other: time | None = None
    """A second reading of the start."""
    window: bool = False
    """Some time between the two, and not all of it."""
    zone: ZoneInfo | None = None
    """The zone that was named with it. Only `read_time` gives one."""
    span: tuple[int, int] = field(default=(0, 0), compare=False)


def read_time(phrase: str, *, half: str | None = None) -> Clock:
    """A phrase that is one time, range or limit ("before 12"), perhaps with its zone. Raises `ImpossibleDate`.

    `half` ("a" or "p") settles an hour that does not say.
    """
    text = " ".join(plain(phrase).strip(' ,;!?¿¡"“”«»').split())
    text = _COMPACT.sub(r"\1:\2", text)
    named = find_zone(text)
    text = blank(text, [named[1]] if named else []).strip()
    # Alone in its field, a number needs no "at" to be an hour.
    for attempt in (text, re.sub(r"^(?:(?:to|for|from|de|a|about|the) )?", "at ", text)):
        if clocks := find_times(attempt, half=half):
            break
    clocks = _joined([_limited(clock, attempt) for clock in clocks])
    rest = [word for word in words(blank(attempt, [clock.span for clock in clocks])) if word not in _FILLER]
    zone = named[0] if named else read_zone(" ".join(rest))
    if len(clocks) != 1 or (rest and (named or not zone)):
        raise ImpossibleDate(UNREAD_TIME, phrase)
    return replace(clocks[0], zone=zone)


def read_zone(phrase: str) -> ZoneInfo | None:
    """The zone that a whole phrase names: "Mexico", "hora de Lima", "UTC+2", "Europe/Madrid"."""
    text = plain(phrase).strip(" ().,")
    if re.fullmatch(_OFFSET, text):
        hours, _, minutes = text[3:].replace(" ", "").replace("−", "-").partition(":")
        whole = len(hours) <= 3 and -12 <= int(hours) <= 14 and minutes in ("", "00")
        return ZoneInfo(f"Etc/GMT{-int(hours):+d}") if whole else None
    name = _zones().get(_place(text.rpartition("/")[2]))
    return ZoneInfo(name) if name else None


def find_times(text: str, *, half: str | None = None) -> list[Clock]:
    """Every time or range of times. Raises `ImpossibleDate`.

    Blank out dates first, or their numbers may be taken for hours. `half` ("a" or "p") settles hours that do not say.
    """
    matches = list(_CLOCK.finditer(_PAIR.sub(r"\1 & ", plain(text))))
    clocks: list[Clock] = []
    while matches:
        match = matches.pop(0)
        if matches and _is_range(match, matches[0]):
            clocks.append(_range(match, matches.pop(0), half))
        elif _is_time(match):
            start = _time(match, half)
            doubtful = not (half or _half(match) or _is_exact(match)) and start.hour == DOUBTFUL_HOUR
            clocks.append(Clock(start, other=start.replace(hour=19) if doubtful else None, span=match.span()))
    return clocks


def _limited(clock: Clock, flat: str) -> Clock:
    limit = _LIMIT.search(flat, max(0, clock.span[0] - 24), clock.span[0])
    if limit is None or clock.end:
        return clock
    start, end = (time(0), clock.start) if bool(limit["before"]) != bool(limit["not"]) else (clock.start, time(0))
    other = clock.other if start == clock.start else None
    return Clock(start, end, other, window=True, span=(limit.start(), clock.span[1]))


def _joined(clocks: list[Clock]) -> list[Clock]:
    """ "After 10 and before 12" is one window."""
    if len(clocks) == 2 and all(clock.window for clock in clocks):
        early, late = sorted(clocks, key=lambda clock: clock.start)
        gap_is_short = clocks[1].span[0] - clocks[0].span[1] <= len(" pero ")
        if gap_is_short and early.start == late.end == time(0) and early.end and late.start < early.end:
            return [replace(late, end=early.end, span=(clocks[0].span[0], clocks[1].span[1]))]
    return clocks


def time_spans(text: str) -> list[tuple[int, int]]:
    """Where the text names a time, with the words around it that `read_time` needs. Blank out dates first."""
    flat, spans = _PAIR.sub(r"\1 & ", plain(text)), list[tuple[int, int]]()
    for match in _CLOCK.finditer(flat):
        start, end = match.span()
        lead = next(filter(None, (cue.search(flat, max(0, start - 24), start) for cue in (_LIMIT, _FROM, _CUE))), None)
        if spans and _UNTIL.fullmatch(flat, spans[-1][1], start) and _is_plain_hour(match):
            start = spans.pop()[0]
        elif ((right := _CLOCK.search(flat, end, end + 40)) and _is_range(match, right)) or _is_time(match):
            start = lead.start() if lead else start
        else:
            continue
        if place := _PLACE.match(flat, end):
            said = place[1].split()
            sizes = (size for size in range(len(said), 0, -1) if said[size - 1] not in FUNCTION_WORDS)
            known = (name for size in sizes if _place(name := " ".join(said[:size])) in _zones())
            end = place.start(1) + len(name) if (name := next(known, "")) else end
        elif zone := _OTHER_ZONE.match(unicodedata.normalize("NFC", text), end):
            end = zone.end()
        spans.append((start, end))
    return spans


def find_zone(text: str) -> tuple[ZoneInfo, tuple[int, int]] | None:
    """A zone that is named as one: "Madrid time", "hora de Lima", "UTC+2"."""
    for match in _ZONE.finditer(plain(text)):
        if match["code"]:
            if zone := read_zone(match["code"]):
                return zone, match.span()
            continue
        said = (match["after"] or match["before"]).split()
        for size in range(len(said), 0, -1):
            place = " ".join(said[-size:] if match["before"] else said[:size])
            if (name := _zones().get(_place(place))) and _ZONE_FILLER.isdisjoint(words(place)[:: size - 1 or 1]):
                start = match.end() - len(f"{place} time") if match["before"] else match.start()
                return ZoneInfo(name), (start, match.start("after") + len(place) if match["after"] else match.end())
    return None


def moments(day: date, clock: time, zone: ZoneInfo) -> list[datetime]:
    """The instants, in UTC, at which the zone's clocks show this: two when they go back. Raises `ImpossibleDate`."""
    wall = datetime.combine(day, clock)
    found = sorted({wall.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1)})
    if found[0].astimezone(zone).replace(tzinfo=None) != wall:
        raise ImpossibleDate(SKIPPED, f"{wall:%Y-%m-%d %H:%M} ({zone.key})")
    return found


@cache
def _zones() -> dict[str, str]:
    regions = ("Europe/", "America/", "Asia/", "Africa/", "Australia/")
    cities = {name.rpartition("/")[2]: name for name in sorted(available_timezones()) if name.startswith(regions)}
    known = {place: name for name, places in _PLACES.items() for place in places.split("|")}
    return {_place(place): name for place, name in (cities | known).items()}


def _place(text: str) -> str:
    return " ".join(word for word in words(text) if word not in _ZONE_FILLER)


def _before(match: re.Match[str], pattern: re.Pattern[str]) -> bool:
    return pattern.search(match.string, max(0, match.start() - 16), match.start()) is not None


def _is_marked(match: re.Match[str]) -> bool:
    """Whether it is a time wherever it stands."""
    said = any(match[name] for name in ("noon", "midnight", "past", "short", "sharp", "half", "part"))
    hours = match["suffix"] and match["suffix"].strip() != "horas" and _hour(match) > DOUBTFUL_HOUR
    return bool(said or hours or match["mark"] == ":" or (match["mark"] == "h" and _hour(match) > DOUBTFUL_HOUR))


def _is_plain_hour(match: re.Match[str]) -> bool:
    return _hour(match) <= 24 and not _COUNTS.match(match.string, match.end())


def _is_time(match: re.Match[str]) -> bool:
    if _is_marked(match) or (_before(match, _CUE) and not _COUNTS.match(match.string, match.end())):
        return True
    return _before(match, _SIDE) and _NO_NOUN.match(match.string, match.end()) is not None


def _is_range(left: re.Match[str], right: re.Match[str]) -> bool:
    gap = _UNTIL.fullmatch(left.string, left.end(), right.start())
    if gap is None or (gap["and"] and not _before(left, _BETWEEN)):
        return False
    if _is_marked(right):
        return _is_time(left) or _is_plain_hour(left)
    return _is_plain_hour(right) and (_is_time(left) or (_before(left, _FROM) and _is_plain_hour(left)))


def _range(left: re.Match[str], right: re.Match[str], half: str | None) -> Clock:
    end = _time(right, half)
    start = _time(left, _half(right) or half)
    if start >= end and not _half(left):
        start = _time(left, "a")
    if start >= end and not (_half(right) or _is_exact(right)) and start.hour >= 12 > end.hour:
        end = end.replace(hour=end.hour + 12)
    if start >= end and end != time(0):
        raise ImpossibleDate(BACKWARDS, left.string[left.start() : right.end()])
    return Clock(start, end, window=_before(left, _BETWEEN), span=(left.start(), right.end()))


def _hour(match: re.Match[str]) -> int:
    if not match["hour"]:
        return 12 if match["noon"] else 0
    return int(match["hour"]) if match["hour"].isdigit() else NUMBERS[match["hour"]]


def _half(match: re.Match[str]) -> str | None:
    part, hour = match["part"], _hour(match)
    if part in ("noche", "night"):
        return "p" if 6 <= hour < 12 else "a"
    if part in ("manana", "morning"):
        return "p" if hour == 12 else "a"
    return match["half"] if part is None else "a" if part == "madrugada" else "p"


def _is_exact(match: re.Match[str]) -> bool:
    """Written on the 24-hour clock."""
    return not match["hour"] or match["hour"].startswith("0") or _hour(match) > 12


def _time(match: re.Match[str], half: str | None) -> time:
    hour, minute = _hour(match), int(match["minute"] or 0)
    if hour > 23 or minute > 59 or (hour > 12 and match["half"] == "a"):
        raise ImpossibleDate(NO_SUCH_TIME, match[0])
    if hour <= 12 and (_half(match) or not _is_exact(match)):
        usual = "p" if hour == 12 or hour < DOUBTFUL_HOUR else half or "a"
        hour = hour % 12 + (12 if (_half(match) or usual) == "p" else 0)
    said = [match[name] for name in ("minute", "past", "short", "spoken", "thirty", "late") if match[name]]
    extra = 0 if match["minute"] or not said else _count(said[0])
    # "Ten to eleven" may as well be an hour that starts at ten.
    if len(said) > 1 or (match["short"] in ("five", "ten") and 0 < _hour(match) - extra <= 2):
        raise ImpossibleDate(UNREAD_TIME, match[0])
    minutes = hour * 60 + minute + (-extra if match["short"] or "menos" in match.group("sign", "late_sign") else extra)
    return time(*divmod(minutes % (24 * 60), 60))


def _count(said: str) -> int:
    word = said.removesuffix(" minutos")
    return int(word) if word.isdigit() else _MINUTES[word]
