"""From exact arguments to a stored proposal, with a preview that hides nothing."""

import unicodedata
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from pydantic import BaseModel

from app.core.results import Proposal
from app.kernel.task import TaskContext
from app.store.proposals import Proposals
from plugins.base import Action, Caller, Origin, Prepared, Preview, new_id
from plugins.base.postgres import storable
from plugins.text.phrases import Language, Phrase

# Characters that draw nothing without being in a control or format category.
_BLANK = {
    0x034F,
    0x115F,
    0x1160,
    0x17B4,
    0x17B5,
    0x2800,
    0x3164,
    0xFFA0,
    *range(0xFE00, 0xFE0F),
    *range(0xE0100, 0xE01F0),
}
_HIDDEN = Phrase(
    "It contains invisible characters, shown as ⟦U+…⟧.", "Contiene caracteres invisibles, que se muestran como ⟦U+…⟧."
)


@dataclass(frozen=True)
class Drafting:
    proposals: Proposals
    lifetime: timedelta

    async def propose(self, action: Action[Any, Any], prepared: Prepared[Any], context: TaskContext) -> Proposal:
        async with context.turn.proposing:
            return await self._propose(action, prepared, context)

    async def _propose(self, action: Action[Any, Any], prepared: Prepared[Any], context: TaskContext) -> Proposal:
        turn = context.turn
        if context.task.call:  # a button chose these, and no model ran
            chosen: dict[str, Origin] = dict.fromkeys(context.task.call[1], "employee")
            prepared = replace(prepared, origins=chosen | dict(prepared.origins))
        proposal = self.draw_up(
            action,
            prepared,
            turn.caller,
            turn.language,
            turn.now,
            specialist=context.name,
            run_id=turn.run_id,
            conversation_id=turn.conversation_id,
            task_id=context.task.id,
        )
        standing = {p.id: p for p in (*turn.pending, *turn.proposals.values()) if p.specialist == context.name}
        same = next(
            (p.id for p in standing.values() if (p.tool, p.arguments) == (proposal.tool, proposal.arguments)), None
        )
        revised = standing.get(context.task.revises or "")
        corrected = revised.id if revised and revised.tool == proposal.tool else None
        # Asking twice for the same thing must not leave two cards that can each be approved.
        replaces = next((old for old in (context.redraft, prepared.replaces, corrected, same) if old in standing), None)
        await self.proposals.add(proposal, turn.caller, replaces)
        turn.pending = tuple(pending for pending in turn.pending if pending.id != replaces)
        turn.proposals.pop(replaces or "", None)
        turn.proposals[proposal.id] = proposal
        return proposal

    def draw_up(
        self,
        action: Action[Any, Any],
        prepared: Prepared[Any],
        caller: Caller,
        language: Language,
        now: datetime,
        **place: Any,
    ) -> Proposal:
        # The preview is made from the arguments as they will be read back, which are the ones that will run.
        prepared = replace(prepared, arguments=_as_stored(action, prepared.arguments))
        arguments = prepared.arguments.model_dump(mode="json")
        preview = action.preview(prepared.arguments, caller, language)
        preview = preview.model_copy(update={"warnings": (*prepared.omitted, *preview.warnings)})
        return Proposal(
            id=new_id(),
            tool=action.name,
            version=action.version,
            arguments=arguments,
            origins={name: prepared.origins.get(name, "model") for name in arguments},
            preview=revealed(preview, language),
            editable=action.editable,
            expires_at=min(filter(None, [now + self.lifetime, prepared.lapses])),
            user_id=caller.id,
            language=language,
            **place,
        )


def _as_stored(action: Action[Any, Any], arguments: BaseModel) -> Any:
    return action.exact.model_validate(storable(arguments.model_dump(mode="json")))


def revealed(preview: Preview, language: Language) -> Preview:
    shown = Preview(
        title=_visible(preview.title),
        fields=tuple((_visible(label), _visible(value)) for label, value in preview.fields),
        warnings=tuple(map(_visible, preview.warnings)),
        confirm=_visible(preview.confirm),
        dismiss=_visible(preview.dismiss),
    )
    return preview if shown == preview else shown.model_copy(update={"warnings": (*shown.warnings, _HIDDEN(language))})


def _visible(text: str) -> str:
    return "".join(f"⟦U+{ord(character):04X}⟧" if _hidden(character) else character for character in text)


def _hidden(character: str) -> bool:
    category = unicodedata.category(character)
    return character not in "\n\t" and (category[0] == "C" or category in ("Zl", "Zp") or ord(character) in _BLANK)
