"""Office files are ZIP archives, which are checked before any library expands them."""

import io
import zipfile

from plugins.base.errors import InvalidInput, TooLarge

MAX_EXPANDED_BYTES = 300_000_000
MAX_XML_BYTES = 100_000_000
MAX_MEMBERS = 10_000

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def check_archive(data: bytes) -> None:
    """The declared sizes can be trusted: `zipfile` never reads a member past its own."""
    if data.startswith(_COMPOUND_FILE):
        raise InvalidInput("The file is encrypted, or in an old Office format. Save a current copy with no password.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise InvalidInput("The file is corrupt, or is not an Office file. Open it and save it again.") from error
    xml = sum(member.file_size for member in members if member.filename.endswith((".xml", ".rels")))
    if xml > MAX_XML_BYTES or sum(member.file_size for member in members) > MAX_EXPANDED_BYTES:
        limits = f"{MAX_EXPANDED_BYTES // 10**6} MB in all, {MAX_XML_BYTES // 10**6} MB of XML"
        raise TooLarge(f"The file expands past the limit ({limits}). Split it.")
    if len(members) > MAX_MEMBERS:
        raise TooLarge(f"The file has more than {MAX_MEMBERS:,} parts. Split it.")
