"""What a page's own CSS does to its text: hides it, strikes it out, numbers it, or puts a tick before it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

import cssselect2
import tinycss2
from tinycss2.color3 import parse_color

from plugins.documents.formats.numerals import numeral
from plugins.files.limits import check

MAX_CSS = 3_000_000

Style = dict[str, str]
Declarations = tuple[tuple[str, str, bool], ...]

_PROPERTIES = re.compile(
    r"display|visibility|opacity|color|content|vertical-align|text-decoration(-line)?|font-(size|weight|family)"
    r"|background(-color|-image)?|list-style(-type)?|counter-(reset|increment|set)|(max-)?height|overflow|left|text-indent"
)
_ZERO = re.compile(r"0+(\.0+)?[a-z%]*")
_FAR_LEFT = re.compile(r"-\d{4,}[a-z]+")
_SCREEN = re.compile(r"(only )?(all|screen)?( ?(and )?\(min-width:[^)]*\))?")


class Styles:
    def __init__(self, root: Any) -> None:
        sheets = [sheet.text or "" for sheet in root.iter("style") if _is_for_screens(sheet.get("media", ""))]
        check(sum(map(len, sheets)), MAX_CSS, "characters of CSS")
        self._matcher = cssselect2.Matcher()
        for sheet in sheets:
            self._add(tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True))
        self.any = self._matcher.order > 0

    def _add(self, rules: Any) -> None:
        for rule in rules:
            if rule.type == "qualified-rule" and (declared := _declarations(tinycss2.serialize(rule.content))):
                with suppress(cssselect2.SelectorError):  # a browser drops the rule too
                    for selector in cssselect2.compile_selector_list(rule.prelude):
                        self._matcher.add_selector(selector, declared)
            elif rule.type == "at-rule" and rule.content:
                condition = tinycss2.serialize(rule.prelude)
                if rule.lower_at_keyword == "layer" or (
                    rule.lower_at_keyword == "media" and _is_for_screens(condition)
                ):
                    self._add(tinycss2.parse_rule_list(rule.content, skip_comments=True, skip_whitespace=True))

    def of(self, wrapper: Any) -> dict[str | None, Style]:
        """The element's own style under None, and those of `before` and `after`."""
        matched = [(pseudo, declared) for *_, pseudo, declared in self._matcher.match(wrapper)] if self.any else []
        if inline := wrapper.etree_element.get("style"):
            matched.append((None, _declarations(inline)))
        styles: dict[str | None, Style] = {}
        for wanted in (False, True) if matched else ():
            for pseudo, declared in matched:
                styles.setdefault(pseudo, {}).update(
                    (name, value) for name, value, first in declared if first == wanted
                )
        return styles


def _is_for_screens(media: str) -> bool:
    return any(_SCREEN.fullmatch(query.strip()) for query in media.lower().split(","))


@lru_cache(maxsize=1024)
def _declarations(css: str) -> Declarations:
    found = (each for each in tinycss2.parse_blocks_contents(css) if each.type == "declaration")
    return tuple(
        (each.lower_name, value if each.lower_name == "content" else value.lower(), each.important)
        for each in found
        if _PROPERTIES.fullmatch(each.lower_name) and (value := tinycss2.serialize(each.value).strip())
    )


def is_blank(style: Style) -> bool:
    """Struck out or invisible, though it may take up its place."""
    if "line-through" in style.get("text-decoration", "") + style.get("text-decoration-line", ""):
        return True
    flat = style.get("overflow") == "hidden" and _ZERO.fullmatch(style.get("max-height", style.get("height", "")))
    away = _FAR_LEFT.fullmatch(style.get("left", style.get("text-indent", "")))
    return bool(
        flat or away or style.get("visibility") in ("hidden", "collapse") or _ZERO.fullmatch(style.get("opacity", ""))
    )


def is_sizeless(style: Style) -> bool:
    return bool(_ZERO.fullmatch(style.get("font-size", "")))


def is_bold(style: Style) -> bool:
    return style.get("font-weight") in ("bold", "bolder", "600", "700", "800", "900")


def background(style: Style) -> str:
    return style.get("background-image") or style.get("background-color") or style.get("background", "")


@lru_cache(maxsize=256)
def is_lost_on(ink: str, paper: str) -> bool:
    colour = parse_color(ink) if ink else None
    return isinstance(colour, tuple) and (colour[3] == 0 or (bool(paper) and colour == parse_color(paper)))


class Counters:
    """CSS counters, which number the clauses of many a legal page."""

    def __init__(self) -> None:
        self._open: dict[str, list[list[int]]] = {}
        """For each name, the depth and the value of its nested counters."""

    def enter(self, style: Style, depth: int) -> None:
        for action, default in (("reset", 0), ("increment", 1), ("set", 0)):
            for name, number in re.findall(r"([a-z_][\w-]*)\s*(-?\d{1,9})?", style.get(f"counter-{action}", "")):
                nested = self._open.setdefault(name, [])
                if not nested or (action == "reset" and nested[-1][0] < depth):
                    nested.append([depth, 0])
                nested[-1][1] = int(number or default) + nested[-1][1] * (action == "increment")

    def leave(self, depth: int) -> None:
        for nested in self._open.values():
            while nested and nested[-1][0] > depth:
                nested.pop()

    def content(self, style: Style, element: Any) -> str:
        return "".join(self._pieces(tinycss2.parse_component_value_list(style.get("content", "")), element))

    def _pieces(self, tokens: Any, element: Any) -> Iterator[str]:
        for token in tokens:
            if token.type == "string":
                yield token.value
            elif token.type == "function":
                name, *options = [each.value for each in token.arguments if each.type in ("ident", "string")] or [""]
                values = [value for _, value in self._open.get(name.lower(), [])] or [0]
                if token.lower_name == "attr":
                    yield element.get(name, "") if name else ""
                elif token.lower_name == "counter":
                    yield numeral(values[-1], "".join(options))
                elif token.lower_name == "counters" and options:
                    yield options[0].join(numeral(value, "".join(options[1:])) for value in values)
