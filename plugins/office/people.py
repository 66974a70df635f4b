"""From a phrase for someone to the people meant. Nobody is guessed: where there is doubt, the employee is asked."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from plugins.base import Denied, Handle, Question, Retry
from plugins.office import wording
from plugins.office.context import Interrupted, OfficeContext
from plugins.office.records import Person
from plugins.office.rules import MALFORMED, is_address
from plugins.office.writes import Mail, Meeting
from plugins.text.phrases import Phrase
from plugins.text.words import FUNCTION_WORDS, words

MAX_OPTIONS = 12
# Each further word of a phrase may cost a search of the directory.
NAME_WORDS = 6

WHICH = Phrase("Which “{said}” do you mean?", "¿A qué «{said}» te refieres?")
MANY = Phrase(
    "Many colleagues are called “{said}”. What is the full name or the address?",
    "Hay muchas personas que se llaman «{said}». ¿Cuál es su nombre completo o su dirección?",
)
NEAR = Phrase(
    "I cannot find “{said}” in the directory. Do you mean one of these, or what is the address?",
    "No encuentro a «{said}» en el directorio. ¿Es alguna de estas personas, o cuál es su dirección?",
)
UNKNOWN = Phrase(
    "I cannot find “{said}” in the directory. Who do you mean? Give names or addresses.",
    "No encuentro a «{said}» en el directorio. ¿A quién te refieres? Dime nombres o direcciones.",
)
NO_MANAGER = Phrase(
    "The directory does not say who your manager is. What is their name or address?",
    "El directorio no dice quién es tu responsable. ¿Cuál es su nombre o su dirección?",
)
UNLISTED = Phrase("That person is not in the directory.", "Esa persona no está en el directorio.")

# Each of these must be the whole phrase.
MANAGER = re.compile(
    r"(?:my |mi )?(?:line |direct )?(?:manager|boss|supervisora?|jef[ea]|responsable|gerente)(?: direct[oa])?"
)
TEAM = re.compile(r"(?:all |todo )?(?:my|mi|our|nuestro) (?:whole |direct )?(?:team|equipo|reports)")
SELF = re.compile(r"me|i|myself|yo|mi|mi mism[oa]|conmigo|us|nos")
PRONOUN = re.compile(r"him|her|them|ella|ell[oa]s|el|les?|(?:that|this) person|es[at]a? persona")

_ADDRESS = re.compile(r"[^\s<>,;:\"“”«»()¿¡]+")
_LEADS = {"to", "a", "al", "with", "con", "from", "de", "para", "for"}


@dataclass(frozen=True)
class Match:
    people: Sequence[Person] = ()
    group: bool = False
    """All of them are meant."""
    doubtful: bool = False
    """They fit only part of what was said."""


@dataclass(frozen=True)
class People:
    context: OfficeContext
    known: Sequence[Person] = ()
    """Those on the card that is being corrected, who come before their namesakes."""

    async def all(self, phrases: Iterable[str]) -> list[Person]:
        """Raises `Interrupted` to ask."""
        return [person for phrase in phrases if phrase.strip() for person in await self._settled(phrase)]

    async def at(self, address: str) -> Person:
        return await self.context.office.person(self.context.caller, address) or Person(email=address.lower())

    async def match(self, phrase: str) -> Match:
        """Everyone whom the phrase could mean."""
        caller, handles, said = self.context.caller, self.context.job.shown("person"), bare(phrase)
        if "@" in phrase:
            return await self._addressed(phrase)
        if SELF.fullmatch(said):
            return Match([Person(email=caller.email, name=caller.name)])
        if TEAM.fullmatch(said):
            return Match(await self._team(), group=True)
        if role := MANAGER.match(said):
            manager, rest = await self.context.office.manager(caller), set(said[role.end() :].split())
            if not rest or (manager and rest <= set(words(manager.name))):
                return Match([manager] if manager else [])
        wanted = set(said.split())
        if not wanted:
            return Match()
        if known := [one for one in self.known if wanted <= set(words(one.name))]:
            return Match(known)
        shown = [one for one in handles if PRONOUN.fullmatch(said) or wanted <= set(words(one.label or one.ref))]
        if shown:
            return Match(list({p.email: p for handle in shown for p in await self._listed(handle)}.values()))
        return await self._named(phrase)

    async def _settled(self, phrase: str) -> Sequence[Person]:
        match, language, said = await self.match(phrase), self.context.language, wording.one_line(phrase, 80)
        if match.people and (match.group or (len(match.people) == 1 and not match.doubtful)):
            return match.people
        if MANAGER.fullmatch(bare(phrase)):
            raise Interrupted(Question(text=NO_MANAGER(language)))
        if not 0 < len(match.people) <= MAX_OPTIONS:
            many = match.people and not match.doubtful
            raise Interrupted(Question(text=(MANY if many else UNKNOWN)(language, said=said)))
        question = (NEAR if match.doubtful else WHICH)(language, said=said)
        chosen = self.context.choose(f"person {phrase}", question, {one.email: describe(one) for one in match.people})
        return [one for one in match.people if one.email == chosen]

    async def _addressed(self, phrase: str) -> Match:
        job, given = self.context.job, _addresses_in(phrase)
        if len(given) != 1 or not is_address(given[0]):
            raise Interrupted(Question(text=MALFORMED(job.language, address=wording.one_line(phrase, 80))))
        [address] = given
        if known := [one for one in self.known if one.email == address]:
            return Match(known)
        typed = [*job.words, *job.preferences, job.asked.request if job.asked else ""]
        if any(address in _addresses_in(text) for text in typed):
            return Match([await self.at(address)])
        if handle := next((one for one in job.shown("person") if one.ref.lower() == address), None):
            return Match(await self._listed(handle))
        question = Question(text=UNKNOWN(job.language, said=address))
        raise Interrupted(Retry(reason="Give no address that the employee did not type.", otherwise=question))

    async def _listed(self, handle: Handle) -> list[Person]:
        """What was read may have chosen a handle's text, so only the directory can make a person of it."""
        office, caller = self.context.office, self.context.caller
        if "@" in handle.ref:
            found = [person] if (person := await office.person(caller, handle.ref)) else []
        else:
            found = await office.people(caller, handle.ref)
            found = [one for one in found if words(one.name) == words(handle.ref)] or found
        if not found:
            raise Interrupted(Denied(reason=UNLISTED(self.context.language)))
        return found

    async def _named(self, phrase: str) -> Match:
        """The longest start of the phrase that is a name. The rest must be their department or office."""
        said = [word for word in re.findall(r"[^\W_]+", phrase) if word.lower() not in FUNCTION_WORDS]
        for size in range(min(len(said), NAME_WORDS), 0, -1):
            if found := await self.context.office.people(self.context.caller, " ".join(said[:size])):
                rest = set(words(" ".join(said[size:]))) - {"city"}
                fitting = [one for one in found if rest <= set(words(f"{one.department} {one.office}"))]
                return Match(fitting or found, doubtful=not fitting)
        return Match()

    async def _team(self) -> list[Person]:
        """A manager's reports. For anyone else, those who share their manager."""
        office, caller = self.context.office, self.context.caller
        team = await office.reports(caller, caller.email)
        if not team and (manager := await office.manager(caller)):
            team = await office.reports(caller, manager.email)
        return [one for one in team if one.email != caller.email]


def bare(phrase: str) -> str:
    """Folded, and without the preposition that a model copied with it."""
    said = words(phrase)
    return " ".join(said[1:] if len(said) > 1 and said[0] in _LEADS else said)


def describe(person: Person) -> str:
    details = ", ".join(filter(None, (person.department, person.office)))
    return f"{person.label} ({details})" if details else person.label


def names_of(people: Iterable[Person]) -> dict[str, str]:
    return {person.email: person.name for person in people if person.name}


def addresses(people: Iterable[Person]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(person.email for person in people))


def on_card(write: Mail | Meeting, some: Iterable[str]) -> list[Person]:
    return [Person(email=one, name=write.names.get(one, "")) for one in some]


def _addresses_in(text: str) -> list[str]:
    return [word.strip(".?!'").lower() for word in _ADDRESS.findall(text) if "@" in word]
