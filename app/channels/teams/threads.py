"""The cards that lead to a person: the offer under an unanswered question, and an escalation's thread."""

from app.channels.teams.elements import Card, aside, box, button, card, clipped, text, title
from app.core.results import Offer
from app.core.views import Escalation
from plugins.base import Caller
from plugins.text.phrases import Language, Phrase

SHOWN_MESSAGES = 6
MAX_TEXT = 1500
MAX_LINES = 12

ASK = Phrase("Ask {group}…", "Preguntar a {group}…")
FIRST = Phrase("You will see what is sent before it goes.", "Verás lo que se envía antes de que salga.")
READ = Phrase("Read and reply", "Leer y responder")
REPLY = Phrase("Your reply", "Tu respuesta")
SEND = Phrase("Send", "Enviar")
CLOSE = Phrase("Send and mark as dealt with", "Enviar y dar por resuelta")
CLOSED = Phrase("This has been dealt with.", "Esto ya está resuelto.")
CUT = Phrase("Conserje's web page has the whole thread.", "El hilo completo está en la página web de Conserje.")


def offer_card(run_id: str, offer: Offer, language: Language) -> Card:
    return card(aside(FIRST(language)), [button(ASK(language, group=offer.name), "ask_person", run_id)])


def thread_card(escalation: Escalation, group: str, reader: Caller, language: Language) -> Card:
    employee, names = escalation.employee, escalation.names
    opening = [(employee, escalation.shared[part]) for part in ("question", "note") if part in escalation.shared]
    replies = [(reply.by, reply.text) for reply in escalation.replies]
    shown = [(by, _short(words)) for by, words in (*opening, *replies[-SHOWN_MESSAGES:])]
    body = title(f"{names[employee]} → {group}")
    body += [part for by, words in shown for part in (*aside(names.get(by, by)), *text(words, spacing="None"))]
    if shown != [*opening, *replies] or "answer" in escalation.shared:
        body += aside(CUT(language))
    if escalation.state == "closed":
        body.append(box("good", CLOSED(language)))
        if reader.email != employee:
            return card(body)
    field = {"type": "Input.Text", "id": "reply", "label": REPLY(language), "isMultiline": True, "value": ""}
    actions = [button(SEND(language), "reply", escalation.id, style="positive")]
    actions += [button(CLOSE(language), "close", escalation.id)] if escalation.state == "open" else []
    return card([*body, field], actions)


def _short(words: str) -> str:
    lines = clipped(words, MAX_TEXT).split("\n")
    return "\n".join(lines[:MAX_LINES]) + "…" * bool(lines[MAX_LINES:])
