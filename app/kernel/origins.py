"""Rule 3 at the gate: what was read supplies no recipient, date or amount."""

import json
import re
from collections.abc import Sequence
from typing import Any

from plugins.base import Action, Evidence, Job, Prepared
from plugins.language.days.prose import calendar_days
from plugins.language.quantities import quantities
from plugins.text.phrases import Phrase

_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|https?://[^\s\"']*[\w/]")
_UNSAID = Phrase(
    "I can't take “{field}” from a document or a guess. What should it be?",
    "No puedo tomar «{field}» de un documento ni suponerlo. ¿Qué debo poner?",
)
_COPIED = Phrase(
    "The draft has an address, a date or an amount that comes from something I read, not from you. "
    "Tell me the exact value to use.",
    "El borrador incluye una dirección, una fecha o un importe que procede de algo que he leído, no de ti. "
    "Dime el valor exacto que debo usar.",
)


def doubt(action: Action[Any, Any], prepared: Prepared[Any], job: Job, seen: Sequence[Evidence]) -> str | None:
    """What the employee must be asked before these arguments can be proposed, if anything."""
    arguments = prepared.arguments.model_dump(mode="json")
    drafted = {name: value for name, value in arguments.items() if prepared.origins.get(name, "model") == "model"}
    if field := next((name for name in action.guarded if drafted.get(name) not in (None, "", [])), None):
        return _UNSAID(job.language, field=field)
    typed = [finding.typed for finding in job.inputs]
    # What the employee asked to pass on is shown whole on the card.
    typed += [_text([f.statement, f.for_others, f.table and f.table.rows]) for f in job.shared]
    trusted = [*job.words, *job.preferences, *typed, *(_text(pending.arguments) for pending in job.pending)]
    exact = _text({name: value for name, value in arguments.items() if name not in drafted})
    read = [*(evidence.text for evidence in seen), *(finding.statement for finding in job.inputs)]
    copied = _values([_text(drafted)]) & _values(read) - _values([*trusted, exact])
    return _COPIED(job.language) if copied else None


def _text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\\n", " ")


def _values(texts: Sequence[str]) -> set[object]:
    text = "\n".join(texts)
    amounts = {quantity.value for quantity in quantities(text) if quantity.unit}
    return {*_ADDRESS.findall(text.lower()), *calendar_days(text), *amounts}
