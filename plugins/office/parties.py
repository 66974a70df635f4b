"""The people whom a text names, and who in the directory each could be."""

import re
from dataclasses import dataclass, field, replace

from plugins.base import Caller
from plugins.language.lengths import plain
from plugins.language.words import mentions, words
from plugins.office.office import Office
from plugins.office.records import Person
from plugins.office.rules import is_address
from plugins.office.vocabulary import CALENDAR, COMMON, ERRANDS, GRAMMAR

# Each distinct word that could be a name costs a directory search.
MAX_LOOKUPS = 40

_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+|['’](?!(?:s|ll|m|ve|d|re|t)\b)[^\W_]+)*")
_ADDRESS = re.compile(r"<?([^\s<>,;:\"“”«»()]*@[^\s<>,;:\"“”«»()]*?)>?(?=[.?!]*(?:[\s,;:\"”»)]|$))")
_MANAGER = re.compile(
    r"(?:my (?:line |direct )?(?:manager|boss|supervisor)|mi (?:jef[ea]|responsable|manager|supervisora?|gerente))\b"
)
_SELF = re.compile(r"(?:myself|me(?= (?:an? |that |the ))|mi mism[oa])\b")
_GROUP = re.compile(
    r"(?:(?:my|the|our|mi|el|nuestro|todo el) (?:whole )?"
    r"(?:team|equipo|department|departamento|client|cliente|customer)"
    r"|someone|somebody|everyone|alguien)\b"
)
_POSSESSIVE = re.compile(r"['’]s\b")
_PARTICLE = re.compile(r" +(?:(?:de|del|la|los|van|von|der|da) )*")
_QUALIFIER = re.compile(r",? \(?(?:from|in|of|de|(?:el|la) de) (\w+(?: (?:humanos|de mexico|city))?)\)?")
_JOINER = re.compile(r"(?:(?P<and>,? (?:and|y|e|&) )|[,;] ?)(?:(?:also|tambien) )?(?:(?:to|a|con|with) )?")
_STOP = re.compile(r" *(?:$|[:.,?!]|(?:that|que|saying|diciendo|about|sobre|para|on|at|el|tomorrow|manana|y|and)\b)")


@dataclass(frozen=True)
class Party:
    said: str
    span: tuple[int, int]
    options: tuple[Person, ...] = ()
    doubtful: bool = False
    """The options fit only part of what was said."""

    @property
    def person(self) -> Person | None:
        return self.options[0] if len(self.options) == 1 and not self.doubtful else None

    @property
    def is_manager(self) -> bool:
        return _MANAGER.match(plain(self.said)) is not None


@dataclass
class Directory:
    """The office's directory, for the length of one task."""

    office: Office
    caller: Caller
    _found: dict[str, list[Person]] = field(default_factory=dict)

    async def named(self, name: str) -> list[Person]:
        key = " ".join(words(name))
        if key not in self._found and len(self._found) < MAX_LOOKUPS:
            self._found[key] = await self.office.people(self.caller, name)
        return self._found.get(key, [])

    async def at(self, address: str) -> Person:
        return await self.office.person(self.caller, address) or Person(email=address.lower())

    async def everyone(self, text: str, near: str | None = None) -> list[Party]:
        """Whoever is named, in any role. With `near`, only names that share a word with it are looked up."""
        parties: list[Party] = []
        for token in re.finditer(r"(?<![^\s(\"“«¿,:;])[^\s(\"“«¿,:;]", text):
            if (not parties or token.start() >= parties[-1].span[1]) and _is_near(text, token.start(), near):
                party = await self.party(text, token.start(), possessive=True)
                parties += [party] if party and (party.options or "@" in party.said) else []
        return parties

    async def run(self, text: str, start: int, *, expected: bool = False) -> list[Party]:
        """The list of people that begins here. With `expected`, an unknown word in lower case is a name too."""
        parties: list[Party] = []
        sure, listed, flat = 1, False, plain(text)
        while party := await self.party(text, start, expected=expected):
            parties.append(party)
            if listed or "@" in party.said or _STOP.match(flat, party.span[1]):
                sure = len(parties)
            if not (joiner := _JOINER.match(flat, party.span[1])):
                break
            start, listed = joiner.end(), bool(joiner["and"])
            expected = party.said.islower() and "@" not in party.said
        # In "Email Marta, Félix is ill", the comma joins nobody.
        return parties[:sure]

    async def party(self, text: str, start: int, *, expected: bool = False, possessive: bool = False) -> Party | None:
        flat = plain(text)
        party = await self._fixed(text, flat, start) or await self._name(text, flat, start, expected)
        return None if party is None or (_POSSESSIVE.match(flat, party.span[1]) and not possessive) else party

    async def _fixed(self, text: str, flat: str, start: int) -> Party | None:
        if match := _ADDRESS.match(text, start):
            return Party(match[1], match.span(), (await self.at(match[1]),) if is_address(match[1]) else ())
        if match := _SELF.match(flat, start):
            return Party(match[0], match.span(), (Person(email=self.caller.email, name=self.caller.name),))
        if match := _GROUP.match(flat, start):
            return Party(text[start : match.end()], match.span())
        if match := _MANAGER.match(flat, start):
            return await self._manager(text, flat, match)
        return None

    async def _manager(self, text: str, flat: str, match: re.Match[str]) -> Party:
        manager, (start, end) = await self.office.manager(self.caller), match.span()
        name = await self._name(text, flat, end + 1, False) if flat[end : end + 1] == " " else None
        if name and name.options:  # "my manager Marta"
            doubtful = manager is None or manager.email not in {person.email for person in name.options}
            return Party(text[start : name.span[1]], (start, name.span[1]), (manager,) if manager else (), doubtful)
        return Party(text[start:end], (start, end), (manager,) if manager else ())

    async def _name(self, text: str, flat: str, start: int, expected: bool) -> Party | None:
        first = _WORD.match(flat, start)
        if first is None or not _could_be_name(text, first):
            return None
        options = await self.named(text[start : first.end()])
        if not options and not _looks_like_name(text, first, expected):
            return None
        party = Party(text[start : first.end()], first.span(), tuple(options))
        while longer := await self._longer(text, flat, party):
            party = longer
        if (address := _ADDRESS.match(text, party.span[1] + 1)) and address[0].startswith("<"):
            given = await self._fixed(text, flat, address.start())
            return given and replace(given, span=(start, address.end()))
        return _qualified(text, flat, party)

    async def _longer(self, text: str, flat: str, party: Party) -> Party | None:
        """The name with one more word. A surname that fits nobody casts doubt on the rest."""
        start, end = party.span
        gap = _PARTICLE.match(flat, end)
        word = gap and _WORD.match(flat, gap.end())
        if not gap or not word or not _could_be_name(text, word) or _ADDRESS.match(text, word.start()):
            return None
        longer = replace(party, said=text[start : word.end()], span=(start, word.end()))
        if options := await self.named(longer.said):
            return replace(longer, options=tuple(options))
        surname = _looks_like_name(text, word, party.said.islower()) or await self.named(text[slice(*word.span())])
        return replace(longer, doubtful=True) if surname and gap[0].isspace() else None


def _is_near(text: str, start: int, near: str | None) -> bool:
    if near is None or _ADDRESS.match(text, start) or any(one.match(plain(text), start) for one in (_MANAGER, _SELF)):
        return True
    return not set(words(near)).isdisjoint(words(text[start : start + 80])[:3])


def _could_be_name(text: str, word: re.Match[str]) -> bool:
    if word[0] in GRAMMAR | ERRANDS or any(c.isdigit() for c in word[0]):
        return False
    return word[0] not in CALENDAR or text[word.start()].isupper()  # April is also a name


def _looks_like_name(text: str, word: re.Match[str], expected: bool) -> bool:
    if word[0] in COMMON:
        return False
    return (text[word.start()].isupper() and not text.isupper()) or (
        expected and bool(_STOP.match(word.string, word.end()))
    )


def _qualified(text: str, flat: str, party: Party) -> Party:
    """Narrowed by what follows: "Ana from Marketing"."""
    match = _QUALIFIER.match(flat, party.span[1])
    if match is None or match[1] in COMMON or not party.options:
        return party
    place = match[1].removesuffix(" city")
    fitting = tuple(person for person in party.options if mentions(f"{person.department} {person.office}", place))
    if not fitting and not text[match.start(1)].isupper():
        return party
    span = party.span[0], match.end()
    return Party(text[slice(*span)], span, fitting or party.options, party.doubtful or not fitting)
