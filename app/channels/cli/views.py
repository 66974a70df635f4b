"""Results as a terminal shows them."""

from __future__ import annotations

import json
import re
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from app.channels.cli.terminal import harmless

if TYPE_CHECKING:
    from app.core.results import Answer, Citation, Entry, Proposal

_LINE = 160
_GIST = """tool arguments source goal focus decision outcome ending status statement reason note notes excerpt reply
topic model""".split()


def print_answer(answer: Answer, *, hints: bool = True) -> None:
    for message in answer.messages:
        print(harmless(f"✉ {message.text}\n"))
    if sys.stdout.isatty():
        from rich.console import Console
        from rich.markdown import Markdown

        Console().print(Markdown(harmless(answer.answer), hyperlinks=False))
    else:
        print(harmless(re.sub(r"\\([\\`*\[\]<|~_&#>=])", r"\1", answer.answer)))
    notes = [_citation(citation) for citation in answer.citations] + [f"! {cause}" for cause in answer.problems]
    if hints:
        notes += [f"conserje approve {p.id}   or: reject, edit ({p.tool})" for p in answer.proposals]
        notes += [f"conserje escalations ask {answer.run_id}   ({answer.offer.name})"] if answer.offer else []
        tabled = {n for finding in answer.findings if finding.table for n in finding.citations[:1]}
        notes += [
            f"conserje export {answer.run_id} {c.n} rows.xlsx" for c in answer.citations if c.sql and c.n in tabled
        ]
        notes.append(f"run {answer.run_id} · conversation {answer.conversation_id}")
    if notes:
        print(harmless("\n" + "\n".join(notes)))


def _citation(citation: Citation) -> str:
    place = (citation.source, citation.section, citation.page and f"p. {citation.page}", citation.ocr and "OCR")
    below = "\n" + textwrap.indent(detail, "    ") if (detail := citation.sql or citation.url) else ""
    return f"[{citation.n}] {' · '.join(str(part) for part in place if part)}{below}"


def proposal_text(proposal: Proposal) -> str:
    if proposal.receipt:
        return f"{proposal.id}  done: {proposal.receipt.summary} {proposal.problem or ''}".rstrip()
    # A value's own lines are indented, so that none can pass for another field.
    fields = [f"  {label}: " + value.replace("\n", "\n    | ") for label, value in proposal.preview.fields]
    notes = [f"  ! {text}" for text in (*proposal.preview.warnings, proposal.problem) if text]
    notes += [f"  conserje settle {proposal.id} --done   or: --failed"] if proposal.state == "unknown" else []
    return "\n".join([f"{proposal.id}  {proposal.state}: {proposal.preview.title}", *fields, *notes])


def trace_text(entries: Sequence[Entry]) -> str:
    """A tree by first parent. Arrows name an entry's other parents."""
    children: dict[int, list[Entry]] = defaultdict(list)
    for entry in entries:
        children[entry.parents[0] if entry.parents else 0].append(entry)

    def branch(parent: int, indent: str) -> Iterator[str]:
        for entry in children[parent]:
            last = entry is children[parent][-1]
            yield f"{indent}{'└─' if last else '├─'} {_entry(entry)}"
            yield from branch(entry.n, indent + ("   " if last else "│  "))

    return "\n".join(branch(0, ""))


def _entry(entry: Entry) -> str:
    others = f" ← {', '.join(map(str, entry.parents[1:]))}" if entry.parents[1:] else ""
    cost = "".join(
        [f" · {entry.tokens} tokens" * bool(entry.tokens), f" · {entry.seconds:.1f} s" * (entry.seconds >= 0.05)]
    )
    return f"{entry.n} {entry.type} ({entry.author}){others}{cost}  {_gist(entry)}"


def _gist(entry: Entry) -> str:
    if entry.payload is None:
        return "(withheld)"
    if isinstance(tasks := entry.payload.get("tasks"), list):
        return ", ".join(str(task["specialist"]) for task in tasks if isinstance(task, dict))
    values = [entry.payload[key] for key in _GIST if entry.payload.get(key)] or list(entry.payload.values())[:1]
    text = " · ".join(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False) for value in values)
    return textwrap.shorten(text, _LINE, placeholder="…")
