"""Everything that the team says in its own voice."""

from app.core.contracts import Reply
from plugins.text.phrases import Phrase

REPLIES: dict[Reply, Phrase] = {
    "greeting": Phrase("Hello, {name}. How can I help?", "Hola, {name}. ¿En qué puedo ayudarte?"),
    "thanks": Phrase("You're welcome.", "De nada."),
    "farewell": Phrase("Goodbye, {name}.", "Hasta luego, {name}."),
    "about": Phrase(
        "I'm Conserje, an AI assistant. I can:\n\n{offers}\n\nI do nothing in your name until you approve it.",
        "Soy Conserje, un asistente de IA. Puedo:\n\n{offers}\n\nNo hago nada en tu nombre hasta que lo apruebas.",
    ),
    "vague": Phrase("What exactly do you need? I can:\n\n{offers}", "¿Qué necesitas exactamente? Puedo:\n\n{offers}"),
    "confirm": Phrase(
        "A message never approves or rejects anything. A card waits, with nothing done, until you use its own button "
        "or command.",
        "Un mensaje nunca aprueba ni rechaza nada. La propuesta sigue pendiente, sin que se haga nada, hasta que uses "
        "su botón o su comando.",
    ),
    "dispute": Phrase(
        "I can pass your question and my answer to a person: dispute that answer, with its button or command.",
        "Puedo pasar tu pregunta y mi respuesta a una persona: reclama esa respuesta, con su botón o su comando.",
    ),
    "dropped": Phrase("All right, I'll leave it.", "De acuerdo, lo dejo."),
    "outside": Phrase(
        "That is outside what I do. I can:\n\n{offers}", "Eso queda fuera de lo que hago. Puedo:\n\n{offers}"
    ),
    "gone": Phrase(
        "That answer used a source that is gone, or that you may no longer read, so I can't use it. Ask again.",
        "Esa respuesta usaba una fuente que ya no existe o que ya no puedes leer, así que no puedo usarla. Vuelve a "
        "preguntar.",
    ),
    "cannot_remember": Phrase(
        "I couldn't honour that as a standing preference, so I haven't saved it. Tell me each time you need it.",
        "No podría cumplir eso como preferencia fija, así que no lo he guardado. Dímelo cada vez que lo necesites.",
    ),
    "which_preference": Phrase(
        "I can't tell which preference you mean. Name it, or erase it from what I keep about you.",
        "No sé a qué preferencia te refieres. Dime cuál es, o bórrala de lo que guardo sobre ti.",
    ),
    "forgotten": Phrase("I've forgotten it.", "Ya lo he olvidado."),
    "remember": Phrase(
        "I'll remember that. You can see what I keep about you, and erase it, whenever you like.",
        "Lo recordaré. Puedes ver lo que guardo sobre ti y borrarlo cuando quieras.",
    ),
}
INFERRED = Phrase("*(inferred, not verified)*", "*(deducido, sin verificar)*")
UNKNOWN = Phrase("Not found: {what}", "Sin respuesta: {what}")
NOT_FOUND = Phrase("I found nothing that answers this.", "No he encontrado nada que responda a esto.")
PART_NOT_FOUND = Phrase("I found nothing that answers “{goal}”.", "No he encontrado nada que responda a «{goal}».")
WHO_TO_ASK = Phrase("You can ask {contact}.", "Puedes consultar a {contact}.")
UNCOVERED = Phrase("I can't help with “{goal}”.", "No puedo ayudarte con «{goal}».")
SKIPPED = Phrase(
    "I didn't get to “{goal}”: what it depends on is missing.",
    "Queda sin resolver «{goal}»: falta algo de lo que depende.",
)
FAILED = Phrase("“{goal}” is missing from this answer. {cause}", "Falta «{goal}» en esta respuesta. {cause}")
GAVE_UP = Phrase("I couldn't verify an answer to “{goal}”.", "No he podido verificar una respuesta a «{goal}».")
STOPPED = Phrase(
    "I stopped at the limit on {limit} before finishing “{goal}”.",
    "Me he detenido al llegar al límite de {limit} antes de terminar «{goal}».",
)
LIMITS = {
    "tasks": Phrase("tasks", "tareas"),
    "steps": Phrase("steps", "pasos"),
    "repeats": Phrase("repeated work", "repeticiones"),
    "model_calls": Phrase("model calls", "llamadas al modelo"),
    "tokens": Phrase("tokens", "tokens"),
    "seconds": Phrase("time", "tiempo"),
    "cost": Phrase("cost", "coste"),
}
SOURCES = Phrase("These sources may help:", "Estas fuentes pueden servirte:")
DISAGREE = Phrase("These sources disagree:", "Estas fuentes no coinciden:")
UNDATED = Phrase("undated", "sin fecha")
MORE_PARTS = Phrase("Not covered here: {parts}.", "No se incluyen aquí: {parts}.")
ESCALATED = Phrase(
    "I've passed your question to {group}. They see your address and the question, nothing else, and you'll get their "
    "reply here.",
    "He pasado tu pregunta a {group}. Verán tu dirección y la pregunta, nada más, y recibirás aquí su respuesta.",
)
PROPOSED = Phrase("Nothing happens until you approve this:", "No se hará nada hasta que lo apruebes:")
AFTERWARDS = Phrase("Once it is done, I'll go on with “{goal}”.", "Cuando esté hecho, seguiré con «{goal}».")
WITHHELD = Phrase(
    "This answer used a source that is gone, or that you may no longer read. Ask again.",
    "Esta respuesta usaba una fuente que ya no existe o que ya no puedes leer. Vuelve a preguntar.",
)
REST_FAILED = Phrase(
    "This is done, but the rest of your request is not. {cause} Approving again retries only the rest.",
    "Esto está hecho, pero el resto de tu petición no. {cause} Si vuelves a aprobar, solo se reintenta el resto.",
)
UNSETTLED = Phrase("What I found does not settle it.", "Lo que he encontrado no lo aclara.")
UNMET = Phrase(
    "The condition is not met, so I've done nothing about “{goal}”.",
    "La condición no se cumple, así que no he hecho nada sobre «{goal}».",
)
UNDECIDED = Phrase(
    "I can't tell whether the condition is met, so I've done nothing about “{goal}”. {reason}",
    "No puedo saber si se cumple la condición, así que no he hecho nada sobre «{goal}». {reason}",
)
UNSUPPORTED = Phrase("I couldn't take “{words}” into account.", "No he podido tener en cuenta «{words}».")
CLOSEST = Phrase("This is the closest that I found:", "Esto es lo más parecido que he encontrado:")
AS_BEFORE = Phrase("I can't add to what I found:", "No puedo añadir nada a lo que encontré:")
SOME_ROWS = Phrase(
    "Only {count} of this table's rows are shown. The source has the rest.",
    "Solo se muestran {count} filas de esta tabla. El resto está en la fuente.",
)
GENERAL = Phrase(
    "*General help from the AI model, not from the company's sources.*",
    "*Ayuda general del modelo de IA; no procede de las fuentes de la empresa.*",
)
