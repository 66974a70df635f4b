"""Rewrites a page's tree so that its text is what a browser would show."""

import re
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

from cssselect2 import ElementWrapper
from lxml import etree

from plugins.base.errors import TooLarge
from plugins.documents.formats.context import IN_SENTENCE, UNSEEN, Context, near
from plugins.documents.formats.equations import linear
from plugins.documents.formats.html import styles as css
from plugins.documents.formats.numerals import numeral
from plugins.files.symbols import as_drawn, box

MAX_DEPTH = 200
LOOK = "data-look"
"""The attribute in which a cell is left its weight and background."""

_UNSEEN = frozenset("head script style template noscript nav svg iframe datalist del s strike".split())
_TYPES = {"a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman"}
_HIDING_CLASS = re.compile(r"\b(?:hidden|hide|d-none|ocult[oa]|tachado|strike\w*|line-through)\b")
_OTHER_SHEET = "The page's style sheet is in another file, and may hide or strike out text that was read: {}."


class _Inherited(NamedTuple):
    depth: int = 0
    ink: str = ""
    paper: str = ""
    """Empty where it cannot be known."""
    sizeless: bool = False
    numbering: str = ""


class Screen:
    def __init__(self, root: Any, context: Context) -> None:
        self._root, self._context = root, context
        self._styles, self._counters = css.Styles(root), css.Counters()
        self._linked = bool(root.xpath("//link[contains(@rel, 'stylesheet')]"))

    def apply(self) -> None:
        self._visit(ElementWrapper.from_html_root(self._root), _Inherited(paper="" if self._linked else "white"), None)
        etree.strip_elements(self._root, "del", with_tail=False)

    def _visit(self, wrapper: Any, outer: _Inherited, numbers: Iterator[int] | None) -> None:
        element, styles = wrapper.etree_element, self._styles.of(wrapper)
        style = styles.get(None, {})
        if outer.depth > MAX_DEPTH:
            raise TooLarge(f"The markup is nested more than {MAX_DEPTH} deep. Simplify it, or save it as PDF.")
        # A page that hides itself whole is waiting for its script.
        whole = element.tag in ("html", "body")
        if not whole and _is_absent(element, style):
            element.tag = "del"
            return
        own = _inherit(outer, element, style)
        label = _label(element, own, numbers)
        self._counters.enter(style, own.depth)
        before = self._generated(styles.get("before"), element, own)
        if style and not whole and css.is_blank(style):
            element.text, element[:] = None, []  # a cell still takes up its column
        elif (shown := _control(element)) is not None:
            element.tag, element.text, element[:] = "span", shown, []
        elif element.tag == "img":
            if (words := _words_before(element)) and (element.tail or "").strip():
                self._context.warn(IN_SENTENCE, near(words))
        else:
            self._children(wrapper, own)
            self._restyle(element, style, own)
            if after := self._generated(styles.get("after"), element, own):
                etree.SubElement(element, "span").text = after
            _prefix(element, before or label)
        self._counters.leave(own.depth)

    def _children(self, wrapper: Any, own: _Inherited) -> None:
        numbers = _numbers(wrapper.etree_element)
        for child in wrapper.iter_children():
            if numbers and (value := child.etree_element.get("value", "")).isdecimal():
                numbers = count(int(value))
            self._visit(child, own, numbers)

    def _generated(self, style: css.Style | None, element: Any, own: _Inherited) -> str:
        if not style or "content" not in style or style.get("display") == "none":
            return ""
        self._counters.enter(style, own.depth + 1)
        text = self._counters.content(style, element)
        return f"{text} " if re.search(r"[^\W_]|[☐☒☑✓✔✗✘€$%]", text) and text.isprintable() else ""

    def _restyle(self, element: Any, style: css.Style, own: _Inherited) -> None:
        if own.sizeless or css.is_lost_on(own.ink, own.paper):
            if text := ((element.text or "") + "".join(child.tail or "" for child in element)).strip():
                self._context.warn(UNSEEN, near(text))
            element.text = None
            for child in element:
                child.tail = None
        if element.text and (font := style.get("font-family") or element.get("face")):
            element.text = as_drawn(element.text, font.partition(",")[0])
        if style.get("vertical-align") == "super" and element.tag in ("span", "a"):
            element.tag = "sup"
        elif css.is_bold(style) and element.tag == "span":
            element.tag = "b"
        elif element.tag in ("td", "tr"):
            element.set(LOOK, "bold" * css.is_bold(style) + (css.background(style) or element.get("bgcolor", "")))
        if (
            self._linked
            and _HIDING_CLASS.search(element.get("class", ""))
            and (text := "".join(element.itertext()).strip())
        ):
            self._context.warn(_OTHER_SHEET, near(text))


def _words_before(element: Any) -> str:
    previous = element.getprevious()
    return str((element.getparent().text if previous is None else previous.tail) or "").strip()


def _is_absent(element: Any, style: css.Style) -> bool:
    if element.tag in _UNSEEN or element.get("role") in ("navigation", "banner", "contentinfo"):
        return True
    if element.get("role") == "tabpanel":
        return False  # one click shows it
    closed = element.tag == "dialog" and element.get("open") is None
    return closed or element.get("hidden") is not None or style.get("display") == "none"


def _inherit(outer: _Inherited, element: Any, style: css.Style) -> _Inherited:
    if not style and not element.attrib and element.tag != "ol":
        return _Inherited(outer.depth + 1, *outer[1:])
    paper = css.background(style) or element.get("bgcolor") or element.get("background") or ""
    numbering = style.get("list-style-type") or style.get("list-style") or _TYPES.get(element.get("type", ""), "")
    return _Inherited(
        outer.depth + 1,
        style.get("color") or element.get("color") or ("" if element.tag == "a" else outer.ink),
        outer.paper if paper in ("", "none", "transparent") else paper,
        css.is_sizeless(style) if "font-size" in style else outer.sizeless,
        numbering or ("" if element.tag == "ol" else outer.numbering),
    )


def _numbers(element: Any) -> Iterator[int] | None:
    if element.tag != "ol":
        return None
    start, step = element.get("start", ""), 1 if element.get("reversed") is None else -1
    return count(int(start) if start.isdecimal() else 1 if step > 0 else len(element), step)


def _label(element: Any, own: _Inherited, numbers: Iterator[int] | None) -> str:
    if element.get("role") in ("checkbox", "radio", "switch") and element.tag != "input":
        return box(element.get("aria-checked") == "true") + " "
    if element.tag != "li" or numbers is None:
        return ""
    number = next(numbers)
    return "" if re.search("none|disc|circle|square", own.numbering) else f"{numeral(number, own.numbering)}. "


def _prefix(element: Any, label: str) -> None:
    """On the line of the first words, even if they are in a paragraph of their own."""
    if label and any(text.strip() for text in element.itertext()):
        while not (element.text or "").strip() and len(element) and element[0].tag in ("p", "div", "h2", "h3", "h4"):
            element = element[0]
    elif label.endswith(". "):
        return  # the number of an item with nothing left in it
    if label:
        element.text = label + (element.text or "")


def _control(element: Any) -> str | None:
    """What a form's field or an equation shows. None for any other element."""
    match element.tag, element.get("type", "text").lower():
        case "input", "checkbox" | "radio":
            return f" {box(element.get('checked') is not None)} "
        case "input", kind:
            unread = kind in ("hidden", "password", "submit", "reset", "button", "image", "file")
            return "" if unread else f" {element.get('value', '')} "
        case "select", _:
            options = list(element.iter("option"))
            chosen = [option for option in options if option.get("selected") is not None]
            chosen = chosen[-1:] or options[:1] if element.get("multiple") is None else chosen
            return f" {', '.join(''.join(option.itertext()).strip() for option in chosen)} "
        case "textarea", _:
            return f" {element.text or ''} "
        case "math", _:
            return linear(element)
        case "img", _ if re.fullmatch(r"[☐☒☑✓✔✗✘✅❌]\ufe0f?|s[ií]|yes|no", element.get("alt", ""), re.IGNORECASE):
            return f" {element.get('alt')} "
    return None
