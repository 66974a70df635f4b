"""What an employee types into an edit form. A form cannot ask back, so any doubt is an error that names the choices."""

import re
from collections.abc import Sequence

from plugins.base.errors import InvalidInput
from plugins.language.lexicon import listed
from plugins.office import wording
from plugins.office.context import OfficeContext
from plugins.office.people import People, describe
from plugins.office.records import Person
from plugins.office.rules import CROWD, MALFORMED, MAX_RECIPIENTS, is_address
from plugins.text.phrases import Phrase
from plugins.text.words import words

NAMED_CHOICES = 5

UNKNOWN = Phrase(
    "“{said}” is not a mail address, nor a name in the directory.",
    "«{said}» no es una dirección de correo ni un nombre del directorio.",
)
WHICH = Phrase(
    "“{said}” could be: {people}. Give the full name or the address.",
    "«{said}» puede ser: {people}. Escribe el nombre completo o la dirección.",
)
NO_SUCH_ROOM = Phrase(
    "There is no room “{said}”. The rooms are: {rooms}.", "No hay ninguna sala «{said}». Las salas son: {rooms}."
)
NO_SUBJECT = Phrase("The subject is empty. Write one.", "El asunto está vacío. Escribe uno.")
NO_BODY = Phrase(
    "The mail has no text. Write what it should say.", "El correo no tiene texto. Escribe lo que debe decir."
)

_BRACKETED = re.compile(r"[^<>@]*<([^<>]+)>")


async def typed_people(entries: Sequence[str], context: OfficeContext) -> list[Person]:
    """Each entry is an address, "Name <address>" or a name. Nobody comes twice."""
    if len(entries) > MAX_RECIPIENTS:
        raise InvalidInput(CROWD(context.language, limit=MAX_RECIPIENTS))
    found = [person for entry in entries if entry.strip() for person in await _meant(entry, context)]
    return list({person.email: person for person in found}.values())


async def typed_room(entry: str, context: OfficeContext) -> Person:
    rooms, address = await context.office.rooms(context.caller), _address(entry, context)
    if address:  # A room that nobody has listed can still be invited.
        return next((room for room in rooms if room.email == address), Person(email=address))
    fitting = [room for room in rooms if set(words(entry)) - {"room"} <= set(words(room.name))]
    if len(fitting) != 1:
        names = listed((room.name for room in rooms), context.language) or "—"
        raise InvalidInput(NO_SUCH_ROOM(context.language, said=wording.one_line(entry, 80), rooms=names))
    return fitting[0]


def require(text: str, missing: Phrase, context: OfficeContext) -> None:
    if not text.strip():
        raise InvalidInput(missing(context.language))


async def _meant(entry: str, context: OfficeContext) -> Sequence[Person]:
    people, said = People(context), wording.one_line(entry, 80)
    if address := _address(entry, context):
        return [await people.at(address)]
    match = await people.match(said)
    if not match.people or match.doubtful:
        raise InvalidInput(UNKNOWN(context.language, said=said))
    if len(match.people) > 1 and not match.group:
        choices = [describe(one) for one in match.people[:NAMED_CHOICES]] + ["…"] * (len(match.people) > NAMED_CHOICES)
        raise InvalidInput(WHICH(context.language, said=said, people="; ".join(choices)))
    return match.people


def _address(entry: str, context: OfficeContext) -> str | None:
    if "@" not in entry:
        return None
    bracketed = _BRACKETED.fullmatch(entry.strip())
    address = (bracketed[1] if bracketed else entry).strip().lower().removeprefix("mailto:")
    if not is_address(address):
        raise InvalidInput(MALFORMED(context.language, address=wording.one_line(entry, 80)))
    return address
