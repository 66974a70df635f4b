"""Office files are ZIP archives, which are checked before any library expands them."""

import io
import re
import zipfile
from collections.abc import Callable

from plugins.base.errors import InvalidInput, TooLarge
from plugins.files.limits import check, nodes_in

MAX_EXPANDED_BYTES = 300_000_000
MAX_XML_BYTES = 100_000_000
MAX_MEMBERS = 10_000
MAX_NODES = 1_500_000
CHUNK = 1 << 20
PROTECTED = "The file is encrypted by a sensitivity label. Save a copy under a label that does not encrypt."

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def check_archive(data: bytes) -> None:
    """The declared sizes can be trusted: `zipfile` never reads a member past its own."""
    if data.startswith(_COMPOUND_FILE):
        if re.search(b"|".join(name.encode("utf-16-le") for name in ("DRMEncrypted", "DRMContent")), data):
            raise InvalidInput(PROTECTED)
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise InvalidInput("The file is encrypted with a password. Save a copy with none.")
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


def check_markup(data: bytes) -> None:
    """For a file whose XML will be held in memory whole."""
    check_count(data, r".*\.(?:xml|rels)", nodes_in, MAX_NODES, "elements and attributes")


def check_count(data: bytes, parts: str, count: Callable[[bytes], int], limit: int, what: str) -> None:
    total = 0
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in filter(re.compile(parts).fullmatch, archive.namelist()):
            with archive.open(name) as part:
                while chunk := part.read(CHUNK):
                    check(total := total + count(chunk), limit, what)


def label_of(data: bytes) -> str:
    """The name of the sensitivity label on a file that is not encrypted, or failing that its id."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = [name for name in ("docProps/custom.xml", "docMetadata/LabelInfo.xml") if name in archive.namelist()]
        markup = b"".join(map(archive.read, parts)).decode(errors="replace")
    named = re.search(r'"MSIP_Label_[\w-]+_Name"[^>]*>\s*<[^>]+>([^<]{1,100})', markup)
    found = named or re.search(r'label id="\{?([\w-]{36})\}?" enabled="1"', markup)
    return found[1] if found else ""
