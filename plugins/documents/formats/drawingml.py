"""What Word and PowerPoint draw in the same way: pictures and SmartArt."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

_RELATIONS = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"


def parsed(markup: bytes) -> Any:
    return etree.fromstring(markup, etree.XMLParser(resolve_entities=False))


def pictures(drawing: Any, part: Any) -> Iterator[bytes]:
    return _targets(drawing, "blip", "embed", part)


def diagram_texts(drawing: Any, part: Any) -> Iterator[str]:
    for data in _targets(drawing, "relIds", "dm", part):
        lines = ("".join(run.findtext("{*}t") or "" for run in line.iter("{*}r")) for line in parsed(data).iter("{*}p"))
        yield from filter(None, lines)


def _targets(drawing: Any, tag: str, attribute: str, part: Any) -> Iterator[bytes]:
    for link in drawing.iter(f"{{*}}{tag}"):
        if (relation := part.rels.get(link.get(_RELATIONS + attribute))) and not relation.is_external:
            yield relation.target_part.blob
