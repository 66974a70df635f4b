"""Equations on one line: `(salary + bonus) / 40`. Office writes them in OMML, and pages in MathML."""

import re
from typing import Any

from plugins.files.symbols import raised

_SIMPLE = re.compile(r"[\w.,€$%]+(?: \w+)*|\([^()]*\)")
_UNSEEN = ("annotation", "annotation-xml", "mphantom", "phant", "del")


def fraction(above: str, below: str) -> str:
    return f"({_grouped(above)} / {_grouped(below)})"


def linear(equation: Any) -> str:
    return " ".join(re.sub("[\u2061-\u2064]", " ", _part(equation)).split())


def _part(node: Any) -> str:
    if (name := _name(node)) in _UNSEEN or name.endswith("Pr"):
        return ""
    if name in ("t", "mi", "mn", "mtext", "ms"):
        text = "".join(node.itertext())
        return f" {text} " if name in ("mi", "mtext") and text[1:] else text
    if name == "mo":
        sign = "".join(node.itertext()).strip()
        return sign if sign in "()[],.%" else f" {sign} "
    if name == "mspace":
        return " "
    parts = [_part(child) for child in node if not _name(child).endswith("Pr")]
    if name == "r" and _is_word(node) and _is_word(node.getprevious()):
        parts.insert(0, " ")  # LibreOffice saves each word apart, and no space
    return _arranged(node, name, parts)


def _arranged(node: Any, name: str, parts: list[str]) -> str:
    match name, parts:
        case "f" | "mfrac", [above, below]:
            return fraction(above, below)
        case "sSup" | "msup", [base, power]:
            return _grouped(base) + _power(power)
        case "sSub" | "msub" | "limLow" | "munder", [base, index]:
            return base + _index(index)
        case "sSubSup" | "msubsup" | "munderover", [base, index, power]:
            return base + _index(index) + _power(power)
        case ("rad", [degree, base]) | ("mroot", [base, degree]):
            return f"{raised(degree.strip())}√{_grouped(base)}"
        case "msqrt", _:
            return f"√{_grouped(''.join(parts))}"
        case "nary", [index, power, body]:
            return f"{_sign(node, 'chr', '∫')}{_index(index)}{_power(power)} {body}"
        case "d" | "mfenced", _:
            opening, closing = (
                _sign(node, "begChr", node.get("open", "(")),
                _sign(node, "endChr", node.get("close", ")")),
            )
            return opening + _sign(node, "sepChr", ", ").join(parts) + closing
        case "eqArr" | "m" | "mtable" | "oMathPara", _:
            return "; ".join(parts)
    return (" " if name in ("func", "mr", "mtr") else "").join(parts)


def _is_word(run: Any) -> bool:
    return run is not None and _name(run) == "r" and bool(re.fullmatch(r"[^\W\d]{2,}", run.findtext("{*}t") or ""))


def _name(node: Any) -> str:
    return str(node.tag).rpartition("}")[2].rpartition(":")[2]


def _sign(node: Any, name: str, default: str) -> str:
    found = node.find(f"{{*}}{_name(node)}Pr/{{*}}{name}")
    return default if found is None else "".join(found.attrib.values())


def _grouped(text: str) -> str:
    return text if _SIMPLE.fullmatch(text := text.strip()) else f"({text})"


def _power(text: str) -> str:
    return raised(text) if (text := text.strip()).isdecimal() or not text else f"^{_grouped(text)}"


def _index(text: str) -> str:
    return f"_{_grouped(text)}" if text.strip() else ""
