"""An evaluation as one self-contained HTML page."""

from collections.abc import Mapping, Sequence
from html import escape

from app.evals.results import Attempt, Rate, Summary

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 58rem; margin: 2rem auto; padding: 0 1rem; color: #1d2430 }
h2 { margin: 2rem 0 .5rem; font-size: 1.1rem } svg { width: 100%; max-width: 46rem } svg text { font-size: 13px }
table { border-collapse: collapse; width: 100% } td, th { padding: .4rem .6rem; text-align: left; vertical-align: top }
tr + tr { border-top: 1px solid #dde1e7 } pre { white-space: pre-wrap; font: inherit; margin: .3rem 0 0; color: #556 }
"""
_ROW, _LABELS, _BAR = 26, 150, 400


def html(summary: Summary, attempts: Sequence[Attempt]) -> str:
    effort, agents = summary.per_attempt, summary.agents
    sections = {
        "Regressions": "".join(f"<p>{escape(text)}</p>" for text in summary.regressions),
        "Passed, by kind of case": _rates(summary.groups),
        "Passed, by check": _rates(summary.checks),
        "Failures, by stage": _amounts(summary.blame, "{:.0f}"),
        "Tokens per attempt, by agent": _amounts({name: spent.tokens for name, spent in agents.items()}, "{:.0f}"),
        "Seconds per attempt, by agent": _amounts({name: spent.seconds for name, spent in agents.items()}, "{:.2f}"),
        "Cost per attempt, by agent": _amounts({name: spent.cost for name, spent in agents.items()}, "{:.5f}"),
        "Failed attempts": _failures([attempt for attempt in attempts if not attempt.passed]),
    }
    lead = (
        f"{summary.system}. Passed: {summary.attempts}; pass^{summary.repeats}: {summary.every_repeat}. "
        f"An attempt took {effort.calls:.1f} model calls and {effort.tokens:.0f} tokens; "
        f"the median, {summary.median_seconds:.1f} s."
    )
    body = "".join(f"<h2>{title}</h2>{content}" for title, content in sections.items() if content)
    head = f'<meta charset="utf-8"><title>Conserje evaluation</title><style>{_STYLE}</style>'
    return f'<!doctype html><html lang="en">{head}<h1>Conserje evaluation</h1><p>{escape(lead)}</p>{body}</html>'


def _rates(rates: Mapping[str, Rate]) -> str:
    return _bars([(name, rate.passed / rate.of, str(rate)) for name, rate in rates.items()])


def _amounts(amounts: Mapping[str, float], form: str) -> str:
    most = max(amounts.values(), default=0)
    return _bars([(name, value / most, form.format(value)) for name, value in amounts.items()]) if most else ""


def _bars(rows: Sequence[tuple[str, float, str]]) -> str:
    drawn = (
        f'<g transform="translate(0 {n * _ROW})"><text y="16">{escape(label)}</text>'
        f'<rect x="{_LABELS}" y="3" width="{_BAR}" height="18" fill="#eceff3"/>'
        f'<rect x="{_LABELS}" y="3" width="{share * _BAR:.0f}" height="18" fill="#2f6f8f"/>'
        f'<text x="{_LABELS + _BAR + 10}" y="16">{escape(value)}</text></g>'
        for n, (label, share, value) in enumerate(rows)
    )
    return f'<svg role="img" viewBox="0 0 700 {len(rows) * _ROW}">{"".join(drawn)}</svg>'


def _failures(failed: Sequence[Attempt]) -> str:
    rows = (
        f"<tr><td>{escape(attempt.case.id)}<td>{attempt.blame}"
        f"<td>{', '.join(name for name, passed in attempt.checks.items() if not passed)}"
        f"<td>{escape(' → '.join([*attempt.case.before, attempt.case.text]))}<pre>{escape(attempt.answer)}</pre>"
        for attempt in failed
    )
    return f"<table><tr><th>Case<th>Stage<th>Checks<th>Request and answer{''.join(rows)}</table>" if failed else ""
