"""Offering numbered options, and seeing without a model that a reply picks one."""

from collections.abc import Sequence

from plugins.text.words import FUNCTION_WORDS, words

LONGEST_REPLY = 200
_PLACES = ("first primero primera", "second segundo segunda", "third tercero tercera", "fourth cuarto cuarta")
_YES = frozenset(words("yes yeah yep ok okay sure sí vale claro"))
_DATING = frozenset(words("at on the a las el"))
_FILLER = FUNCTION_WORDS | frozenset(words("one option number please thanks opción número favor porfa gracias"))


def numbered(question: str, labels: Sequence[str]) -> str:
    return question + "".join(f"\n{number}. {label}" for number, label in enumerate(labels, 1))


def picked(reply: str, labels: Sequence[str]) -> int | None:
    """The one option that the whole reply names: by its number, its place or its words. Anything else is a model's."""
    said = set(words(reply)) - _FILLER if len(reply) <= LONGEST_REPLY else set()
    if not said:
        return None
    if said <= _YES:
        return 0 if len(labels) == 1 else None
    said -= _YES
    # Among days or hours, "at 2" and "the 2" are not option 2.
    dated = any(character.isdigit() for label in labels for character in label) and _DATING & set(words(reply))
    for index in range(len(labels)):
        if said <= {"" if dated else str(index + 1), *(_PLACES[index].split() if index < len(_PLACES) else ())}:
            return index
    fitting = [index for index, label in enumerate(labels) if said <= set(words(label))]
    return fitting[0] if len(fitting) == 1 else None
