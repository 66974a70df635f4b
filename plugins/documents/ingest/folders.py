"""Finding the documents in the paths that an administrator names."""

import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from plugins.base.errors import InvalidInput
from plugins.documents import formats

_NEVER_MEANT = re.compile(r"\.|~\$|~.*\.tmp$|__MACOSX$|(?i:thumbs\.db|desktop\.ini)$")


def is_meant(name: str) -> bool:
    """Not a hidden file or folder, nor one of Office's lock files."""
    return not _NEVER_MEANT.match(name)


def root_of(path: Path) -> Path:
    if not (root := located(path)).exists():
        raise InvalidInput(f"{printable(path)} does not exist. Check the path, or use `conserje documents remove`.")
    return root


def located(path: Path) -> Path:
    """The absolute path. A link to a file keeps its own name."""
    with suppress(RuntimeError):  # ~draft.md names nobody's home
        path = path.expanduser()
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def files_in(
    root: Path, unreadable: Callable[[OSError], None] | None = None, unknown: Callable[[Path], None] | None = None
) -> Iterator[Path]:
    """Hidden files and Office's lock files are passed over in silence, and links to folders are not followed."""
    if not root.is_dir():
        yield from [] if _NEVER_MEANT.match(root.name) else [root]
        return
    for folder, folders, names in os.walk(root, onerror=unreadable):
        folders[:] = sorted(name for name in folders if not _NEVER_MEANT.match(name))
        for name in sorted(name for name in names if not _NEVER_MEANT.match(name)):
            if formats.is_document(name):
                yield Path(folder, name)
            elif unknown:
                unknown(Path(folder, name))


def content_of(file: Path) -> bytes:
    try:
        status = file.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InvalidInput("It is not a regular file. Save its content to one.")
        formats.check_size(status.st_size)
        return file.read_bytes()
    except OSError as error:
        raise InvalidInput(f"The file cannot be opened ({error.strerror}). Check its permissions.") from error


def is_gone(file: Path) -> bool:
    """Only when that is certain: a folder that cannot be read has not lost its files."""
    try:
        return stat.S_ISDIR(file.stat().st_mode)
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError:
        return False


def printable(path: Path) -> str:
    """File names are bytes, and not always valid text."""
    return os.fsencode(path.as_posix()).decode(errors="backslashreplace")
