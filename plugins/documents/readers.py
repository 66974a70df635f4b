"""Who may read a document: addresses, groups, or everyone."""

import re
import unicodedata
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

from plugins.base import Caller
from plugins.base.errors import Forbidden, InvalidInput
from plugins.documents.formats import is_document
from plugins.files.encoding import decode

EVERYONE = "everyone"
READERS_FILE = ".readers"
MAX_READERS = 100
MAX_NAME = 256

Readers = frozenset[str]
PUBLIC: Readers = frozenset({EVERYONE})


def readers_of(names: Iterable[str]) -> Readers:
    readers = frozenset(name for text in names for part in re.split("[,;]", text) if (name := _plain(part.strip())))
    if not readers:
        raise InvalidInput(f"The list of readers is empty. Name groups or addresses, or `{EVERYONE}`.")
    if len(readers) > MAX_READERS or not all(name.isprintable() and len(name) <= MAX_NAME for name in readers):
        raise InvalidInput(f"Name at most {MAX_READERS} readers, each in up to {MAX_NAME} printable characters.")
    return readers


def identities(caller: Caller) -> Readers:
    """The readers that the caller counts as."""
    if caller.groups is None:
        raise Forbidden("Your groups could not be looked up, so documents cannot be searched. Sign in again.")
    # A group that is named like an address must not open that person's documents.
    return PUBLIC | {_plain(caller.email)} | {_plain(group) for group in caller.groups if "@" not in group}


def declared_readers(file: Path) -> Readers | None:
    """What the nearest `.readers` file that covers this file says. Within one, the last matching line counts."""
    for folder in file.parents:
        if (rules := folder / READERS_FILE).exists() or rules.is_symlink():
            for pattern, readers in reversed(_rules(rules)):
                if _covers(pattern, file.relative_to(folder)):
                    return readers
    return None


def _covers(pattern: str, inside: Path) -> bool:
    """As in `.gitignore`: a name alone is found at any depth, and a path starts at the `.readers` file."""
    paths = [_plain(path.as_posix()) for path in (inside, *inside.parents[:-1])]
    names = [f"/{path}" for path in paths] if "/" in pattern else [*paths, *map(_plain, inside.parts)]
    wanted = "/" + pattern.lstrip("/") if "/" in pattern else pattern
    return any(name == each or fnmatch(name, each) for name in names for each in (wanted, wanted.replace("/**/", "/")))


def _rules(path: Path) -> list[tuple[str, Readers]]:
    """Lines of `pattern: readers`. Lines with readers alone add up, and cover what no pattern does."""
    try:
        lines = [line for text in decode(path.read_bytes()).split("\n") if (line := text.partition(" #")[0].strip())]
        pairs = [line.rpartition(":") for line in lines if not line.startswith("#")]
        general = [names for _, colon, names in pairs if not colon]
        if stray := next(filter(_names_files, general), None):
            raise InvalidInput(f"{stray!r} has no colon. Write `pattern: readers`.")
        rules = [(_pattern(pattern), readers_of([names])) for pattern, colon, names in pairs if colon]
        return [("*", readers_of(general)), *rules] if general or not rules else rules
    except (OSError, InvalidInput) as error:
        raise InvalidInput(f"{path} cannot be used: {getattr(error, 'strerror', error)}") from error


def _pattern(text: str) -> str:
    return _plain(re.sub(r"^\./", "/", text.strip().replace("\\", "/")).rstrip("/")) or "*"


def _names_files(line: str) -> bool:
    """Taken for a reader, a pattern would leave its files open."""
    return any("*" in word or word.endswith("/") or ("@" not in word and is_document(word)) for word in line.split())


def _plain(name: str) -> str:
    """A Mac writes an accent in a file's name as a character of its own."""
    return unicodedata.normalize("NFC", name.casefold())
