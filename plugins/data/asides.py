"""The parts of a request that are someone else's work: mailing the figure, or setting it against a policy."""

import re
from dataclasses import replace

from plugins.data.terms import Meaning, Term


def without_asides(terms: list[Term]) -> list[Term]:
    kept: list[Term] = []
    for clause in _clauses(terms):
        if any(term.cue("action") for term in clause):
            clause = _without_recipients(clause) if any(term.of("metric", "table") for term in clause) else []
        elif kept and _only_compares(clause):
            clause = []
        kept += _without_comparison(clause)
    return kept


def _clauses(terms: list[Term]) -> list[list[Term]]:
    clauses: list[list[Term]] = []
    for term in terms:
        if term.opens_clause or not clauses:
            clauses.append([])
        clauses[-1].append(term)
    return clauses


def _only_compares(clause: list[Term]) -> bool:
    """Such as "and is that within the limit?"."""
    return any(term.cue("limit") for term in clause) and all(term.known and not term.substantive for term in clause)


def _without_recipients(clause: list[Term]) -> list[Term]:
    """In "email my manager the spend", the manager is no filter."""
    kept, addressing = [], False
    for term in clause:
        named = not term.known and (term.text[0].isupper() or "@" in term.text)
        if term.cue("action") or term.folded in ("to", "a"):
            addressing = True
        elif not (addressing and (named or term.of("relative", "value")) and not term.of("metric")):
            addressing = False
            kept.append(term)
        elif not named:
            addressing = False
    return kept


def _without_comparison(clause: list[Term]) -> list[Term]:
    """A question of yes or no needs just the figure. In "how many are over the limit?", the limit is a condition."""
    conditional = any(term.cue("how_much", "count", "list", "show", "who") for term in clause)
    if conditional or (clause[0:1] and any(term.cue("which") for term in clause[:2])):
        return clause
    if not any(term.cue("compare") and (not term.cue("filler") or _has_limit(clause)) for term in clause):
        return clause
    kept, comparing = [], False
    for term in clause:
        threshold = comparing and _is_amount(term)
        comparing = comparing or bool(term.cue("compare", "limit"))
        neutral = threshold or term.cue("compare", "limit", "most", "least")
        kept.append(replace(term, meanings=[Meaning("cue", "compared")]) if neutral and not term.substantive else term)
    return clause if _bounds_rows(clause) else kept


def _has_limit(clause: list[Term]) -> bool:
    return any(term.cue("limit") or _is_amount(term) for term in clause)


def _is_amount(term: Term) -> bool:
    """A shorter number may be part of a date that could not be read."""
    return not term.period and bool(re.fullmatch(r"[\d.,]{3,}", term.text))


def _bounds_rows(clause: list[Term]) -> bool:
    """Such as "expenses over 500"."""
    return any(
        noun.of("table") and sign.cue(">", "<") and number.text[0].isdigit() and not number.period
        for index, noun in enumerate(clause)
        if noun.folded.endswith("s")
        for sign, number in zip(clause[index + 1 :], clause[index + 2 :], strict=False)
    )
