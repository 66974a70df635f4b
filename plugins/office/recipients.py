"""From the people named to the people meant. Nobody is guessed: where there is doubt, the employee is asked."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from plugins.base import Retry
from plugins.language.lengths import plain
from plugins.language.phrases import Phrase
from plugins.language.words import mentions, words
from plugins.office import wording
from plugins.office.dialogue import Dialogue, Interrupted, pick
from plugins.office.parties import Directory, Party
from plugins.office.records import Person
from plugins.office.rules import MALFORMED, is_address

MAX_OPTIONS = 12

WHICH = Phrase("Which “{said}” do you mean?{options}", "¿A qué «{said}» te refieres?{options}")
MANY = Phrase(
    "Many colleagues are called “{said}”. What is the full name or the address?",
    "Hay muchas personas que se llaman «{said}». ¿Cuál es su nombre completo o su dirección?",
)
NEAR = Phrase(
    "I cannot find “{said}” in the directory. Do you mean one of these, or what is the address?{options}",
    "No encuentro a «{said}» en el directorio. ¿Es alguna de estas personas, o cuál es su dirección?{options}",
)
UNKNOWN = Phrase(
    "I cannot find “{said}” in the directory. Who do you mean? Give names or addresses, or say “nobody”.",
    "No encuentro a «{said}» en el directorio. ¿A quién te refieres? Dime nombres, direcciones o «nadie».",
)
NO_MANAGER = Phrase(
    "The directory does not say who your manager is. What is their name or address?",
    "El directorio no dice quién es tu responsable. ¿Cuál es su nombre o su dirección?",
)

_NOBODY = re.compile(r"nobody|no one|none|just me|only me|nadie|ninguno|solo yo")
_PERSON_CUE = re.compile(r"\b(?:with|con|is|are|and|y|tiene|libre|esta) ")
_LEAD = re.compile(r"(?:(?:no|to|a|with|con|para|es|it's|i mean|i meant|me refiero a|quise decir),? )*")


def describe(person: Person) -> str:
    details = ", ".join(filter(None, (person.department, person.office)))
    return f"{person.label} ({details})" if details else person.label


def names_of(people: Iterable[Person]) -> dict[str, str]:
    return {person.email: person.name for person in people if person.name}


def addresses(people: Iterable[Person], but: Iterable[str] = ()) -> tuple[str, ...]:
    left_out = set(but)
    return tuple(dict.fromkeys(person.email for person in people if person.email not in left_out))


@dataclass
class Recipients:
    talk: Dialogue
    directory: Directory

    async def after(self, text: str, cue: re.Pattern[str], start: int = 0, end: int | None = None) -> list[list[Party]]:
        """Each list of people that follows the cue."""
        runs: list[list[Party]] = []
        for match in cue.finditer(plain(text), start, len(text) if end is None else end):
            if not runs or match.start() >= runs[-1][-1].span[1]:
                run = await self.directory.run(text, match.end(), expected=bool(match.groupdict().get("sure")))
                runs += [run] if run else []
        return runs

    async def anyone(self, text: str) -> list[Party]:
        """Whoever is named, and any unknown name that stands where a person's would."""
        known = await self.directory.everyone(text)
        unknown = [party for run in await self.after(text, _PERSON_CUE) for party in run if not party.options]
        return list(dict.fromkeys(known + unknown))

    async def pointed(self, pointers: Sequence[str], known: Iterable[Person] = ()) -> list[Party]:
        """The people whom a model points at, as the employee named them. `known` are already on the proposal."""
        kept = list(known)
        return [party for pointer in pointers for party in await self._pointed(pointer.strip(), kept)]

    async def _pointed(self, pointer: str, known: list[Person]) -> list[Party]:
        for message in self.talk.messages:
            if found := await self._within(message, pointer):
                return found
            if same := [p for p in known if pointer.lower() == p.email or words(pointer) == words(p.name)]:
                return [Party(pointer, (0, 0), tuple(same))]
        if "@" not in pointer and self.talk.source(pointer):
            return [Party(pointer, (0, 0))]
        raise Interrupted(
            Retry(reason="Name each person in the employee's own words, and nobody whom they did not name.")
        )

    async def _within(self, message: str, pointer: str) -> list[Party]:
        name = (await self.directory.at(pointer)).name if is_address(pointer) else pointer
        parties = await self.directory.everyone(message, near=name)
        if "@" in pointer:
            typed = [party for party in parties if party.said.lower() == pointer.lower()]
        else:
            named = [party for party in parties if "@" not in party.said]
            typed = [party for party in named if words(party.said) == words(pointer)]
            typed = typed or [p for p in named if mentions(p.said, pointer) or mentions(pointer, p.said)]
        # A model that has completed "Ana" to one of the Anas has still only been told "Ana".
        return typed[:1] or [p for p in parties if any(pointer.lower() in (o.email, o.name.lower()) for o in p.options)]

    async def settle(self, parties: Iterable[Party]) -> list[Person]:
        people: list[Person] = []
        for party in parties:
            people += [party.person] if party.person else await self.settle(await self._ask(party))
        return people

    async def ask(self, question: str) -> list[Person]:
        return await self.settle(await self.talk.ask(question, self._named))

    async def _named(self, reply: str) -> list[Party] | None:
        lead = _LEAD.match(plain(reply))
        return await self.directory.run(reply, lead.end() if lead else 0, expected=True) or None

    async def _ask(self, party: Party) -> list[Party]:
        async def read(reply: str) -> list[Party] | None:
            if _NOBODY.fullmatch(" ".join(words(reply))):
                return []
            fitting = [] if "@" in reply else pick(reply, [describe(person) for person in party.options])
            if fitting:
                return [Party(party.said, party.span, tuple(party.options[index] for index in fitting))]
            named = await self._named(reply) or []
            return named if any(one.options for one in named) else None

        return await self.talk.ask(self._question(party), read)

    def _question(self, party: Party) -> str:
        language, said = self.talk.language, wording.one_line(party.said, 80)
        if "@" in said:
            return MALFORMED(language, address=said)
        if not party.options:
            return NO_MANAGER(language) if party.is_manager else UNKNOWN(language, said=said)
        if len(party.options) > MAX_OPTIONS:
            return (UNKNOWN if party.doubtful else MANY)(language, said=said)
        options = wording.numbered(map(describe, party.options))
        return (NEAR if party.doubtful else WHICH)(language, said=said, options=options)
