"""Footnotes in a page: a short link, and the paragraph further down that it leads to."""

import re
from typing import Any

from lxml import etree

from plugins.documents.footnotes import noted
from plugins.files.symbols import raised

MAX_NOTE = 2_000

_MARK = re.compile(r"[\[(]?(\d{1,3}|[*†‡]+|[ivx]{1,4}|[a-z])[\])]?")
_HINT = re.compile(r"not[ea]|fn|ftn|edn", re.IGNORECASE)
_HOLDERS = ("li", "p", "div", "aside", "dd", "td", "small", "section")


def move_notes(root: Any) -> None:
    links = [link for link in root.iter("a") if link.get("href", "").startswith("#") and _is_reference(link)]
    if not links:
        return
    places = {each.get("id") or each.get("name"): each for each in root.xpath("//*[@id or @name]")}
    notes: dict[Any, str] = {}
    for link in links:
        target = places.get(link.get("href")[1:])
        # A note's link back to its mark looks just like a reference.
        if target is None or notes.keys() & link.iterancestors() or (holder := _holder(target)) is None:
            continue
        mark = _text(link).strip("[]()")
        if holder not in link.iterancestors() and (note := notes.get(holder) or _note(holder, mark)):
            notes[holder] = note
            link.text, link[:] = noted(raised(mark) if not mark.isalpha() else f"({mark})", note), []
            for outer in link.iterancestors("sup"):
                outer.tag = "span"
    for holder in notes:
        holder.tag = "del"
    etree.strip_elements(root, "del", with_tail=False)


def _text(element: Any) -> str:
    return "".join(element.itertext()).strip()


def _is_reference(link: Any) -> bool:
    is_raised = link.getparent().tag == "sup" or link.find(".//sup") is not None
    hinted = is_raised or _HINT.search(" ".join(link.attrib.values()))
    return bool(hinted and _MARK.fullmatch(_text(link)))


def _holder(target: Any) -> Any:
    holder = target if target.tag in _HOLDERS else next(target.iterancestors(*_HOLDERS), None)
    is_section = holder is None or target.tag[1:].isdecimal() or holder.xpath(".//h1 | .//h2 | .//h3 | .//table")
    return None if is_section else holder


def _note(holder: Any, mark: str) -> str:
    if len(_text(holder)) > MAX_NOTE:
        return ""
    for link in holder.iter("a", "sup"):
        if _text(link).strip("[]()") == mark or _text(link).startswith(("↩", "↑", "^")):
            link.text, link[:] = None, []
    label = r"\d{1,3}\." if holder.tag == "li" else rf"[\[(]?{re.escape(mark)}[\]).]?"
    return re.sub(rf"^{label}\s", "", _text(holder))
