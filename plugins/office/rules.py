"""What a write must satisfy. It is checked when proposed, when edited, and again when it runs."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from plugins.base import Caller
from plugins.base.errors import InvalidInput
from plugins.office.recurrence import LONGEST
from plugins.office.writes import Mail, Meeting
from plugins.text.phrases import Language, Phrase

MAX_RECIPIENTS = 50
MAX_SUBJECT = 255
MAX_BODY = 20_000
LONGEST_EVENT = timedelta(days=366)

_ATOM = r"[a-z0-9_%+'#&=-]+"
_LABEL = r"[a-z0-9](?:[a-z0-9-]*[a-z0-9])?"
_ADDRESS = re.compile(rf"{_ATOM}(?:\.{_ATOM})*@(?:{_LABEL}\.)+[a-z]{_LABEL}", re.ASCII | re.IGNORECASE)

MALFORMED = Phrase(
    "“{address}” is not a mail address. Write it as name@company.com.",
    "«{address}» no es una dirección de correo. Escríbela como nombre@empresa.com.",
)
FORBIDDEN = Phrase(
    "{address} is outside the company, and this installation writes only to colleagues. Leave that address out.",
    "{address} es de fuera de la empresa, y esta instalación solo escribe a compañeros. Quita esa dirección.",
)
NOBODY = Phrase("A mail needs a recipient. Add one.", "Un correo necesita un destinatario. Añade uno.")
CROWD = Phrase(
    "That is more than {limit} recipients. Use a distribution list.",
    "Son más de {limit} destinatarios. Usa una lista de distribución.",
)
BROKEN_SUBJECT = Phrase(
    "A subject cannot hold a line break or a control character. Write it on one line.",
    "Un asunto no puede llevar saltos de línea ni caracteres de control. Escríbelo en una línea.",
)
LONG = Phrase(
    "A subject may have {subject} characters and a text {body}. Shorten it.",
    "Un asunto admite {subject} caracteres y un texto {body}. Acórtalo.",
)
BACKWARDS = Phrase(
    "The meeting must end after it starts. Change one of the two.",
    "La reunión tiene que terminar después de empezar. Cambia una de las dos horas.",
)
ENDLESS = Phrase("An event may last a year at most. Shorten it.", "Un evento dura un año como mucho. Acórtalo.")
WHOLE_DAYS = Phrase(
    "An all-day event starts and ends at midnight. Give dates without times.",
    "Un evento de todo el día empieza y termina a medianoche. Indica fechas sin hora.",
)
PAST = Phrase("That time has already passed. Choose a later one.", "Esa hora ya ha pasado. Elige una posterior.")
LONG_SERIES = Phrase(
    "A series with an end may last {days} days at most. End it sooner, or give it no end.",
    "Una serie con final dura {days} días como mucho. Termínala antes, o déjala sin final.",
)
ENDS_EARLY = Phrase(
    "The series would end before it starts. Change its last day.",
    "La serie terminaría antes de empezar. Cambia su último día.",
)
OFF_PATTERN = Phrase(
    "The series must start on one of its own days. Change the start, or how it repeats.",
    "La serie tiene que empezar en uno de sus días. Cambia el inicio, o cómo se repite.",
)
LONG_OCCURRENCE = Phrase(
    "Each meeting of a series may last one day at most. Shorten it.",
    "Cada reunión de una serie dura un día como mucho. Acórtala.",
)


def is_address(text: str) -> bool:
    return len(text) <= 254 and _ADDRESS.fullmatch(text) is not None


def lapses(meeting: Meeting) -> datetime:
    """Today can still be blocked after it has begun."""
    return meeting.end if meeting.all_day else meeting.start


@dataclass(frozen=True)
class Rules:
    domains: tuple[str, ...] = ()
    """The company's mail domains, besides the caller's own."""
    external: bool = True
    announce: bool = False
    """The office sends no invitations of its own, so Conserje tells the attendees."""

    def outsiders(self, addresses: Iterable[str], caller: Caller) -> list[str]:
        inside = {_domain(name) for name in (*self.domains, caller.email)}
        return [address for address in addresses if _domain(address) not in inside]

    def check(self, write: Mail | Meeting, caller: Caller, now: datetime, language: Language) -> None:
        """Raises `InvalidInput`."""
        self.check_addresses(write.recipients, caller, language)
        if any(c < " " or c in "\x7f\x85\u2028\u2029" for c in write.subject):
            raise InvalidInput(BROKEN_SUBJECT(language))
        if len(write.subject) > MAX_SUBJECT or len(write.body) > MAX_BODY:
            raise InvalidInput(LONG(language, subject=MAX_SUBJECT, body=MAX_BODY))
        if isinstance(write, Meeting):
            check_times(write, now, language)
        elif not write.to:
            raise InvalidInput(NOBODY(language))

    def check_addresses(self, addresses: tuple[str, ...], caller: Caller, language: Language) -> None:
        if len(addresses) > MAX_RECIPIENTS:
            raise InvalidInput(CROWD(language, limit=MAX_RECIPIENTS))
        for address in addresses:
            if not is_address(address):
                raise InvalidInput(MALFORMED(language, address=" ".join(address.split())[:80]))
        self.check_outsiders(addresses, caller, language)

    def check_outsiders(self, addresses: tuple[str, ...], caller: Caller, language: Language) -> None:
        if not self.external and (outside := self.outsiders(addresses, caller)):
            raise InvalidInput(FORBIDDEN(language, address=outside[0]))


def check_times(meeting: Meeting, now: datetime, language: Language) -> None:
    if meeting.end <= meeting.start:
        raise InvalidInput(BACKWARDS(language))
    if meeting.length > LONGEST_EVENT:
        raise InvalidInput(ENDLESS(language))
    if meeting.all_day and {meeting.start.time(), meeting.end.time()} != {time(0)}:
        raise InvalidInput(WHOLE_DAYS(language))
    if lapses(meeting) <= now:
        raise InvalidInput(PAST(language))
    if series := meeting.recurrence:
        first = meeting.start.date()
        if meeting.end.replace(tzinfo=None) - meeting.start.replace(tzinfo=None) > timedelta(days=1):
            raise InvalidInput(LONG_OCCURRENCE(language))
        if series.until and series.until < first:
            raise InvalidInput(ENDS_EARLY(language))
        if series.outlasts(first):
            raise InvalidInput(LONG_SERIES(language, days=LONGEST.days))
        if series.days(first)[:1] != [first]:
            raise InvalidInput(OFF_PATTERN(language))


def _domain(address: str) -> str:
    return address.rpartition("@")[2].lower()
