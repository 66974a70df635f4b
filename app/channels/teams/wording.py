"""Everything that the bot says in its own voice."""

from app.core.results import ProposalState
from plugins.text.phrases import Language, Phrase

WELCOME = Phrase(
    "Hello, I'm Conserje, an AI assistant. Ask me about company policies, figures, your mail and calendar, or your "
    "leave. I cite my sources, and I do nothing in your name until you approve it.",
    "Hola, soy Conserje, un asistente de IA. Pregúntame por las políticas de la empresa, por cifras, por tu correo y "
    "tu calendario o por tus vacaciones. Cito mis fuentes y no hago nada en tu nombre hasta que lo apruebas.",
)
TEXT_ONLY = Phrase("I can only read text. Type what you need.", "Solo puedo leer texto. Escribe lo que necesitas.")
IN_PRIVATE = Phrase("I've replied in our private chat.", "Te he respondido en nuestro chat privado.")
YOU_ASKED = Phrase("You asked in a group: “{question}”", "Has preguntado en un grupo: «{question}»")
SIGN_IN_THERE = Phrase(
    "Open our private chat to sign in, and I'll carry on.", "Abre nuestro chat privado para iniciar sesión, y continúo."
)
NO_PRIVATE_CHAT = Phrase(
    "This needs a private chat, and I couldn't open one. Add Conserje to your own apps, and ask me there.",
    "Esto necesita un chat privado y no he podido abrirlo. Añade Conserje a tus aplicaciones y pregúntame allí.",
)
UNDELIVERABLE = Phrase(
    "Teams did not accept part of this answer. You can read all of it on Conserje's web page.",
    "Teams no ha aceptado parte de esta respuesta. Puedes leerla entera en la página web de Conserje.",
)
SOURCES = Phrase("More sources:", "Más fuentes:")
SOME_ROWS = Phrase("The first {shown} of {total} rows.", "Las primeras {shown} de {total} filas.")
OPEN_PAGE = Phrase("Open in the browser", "Abrir en el navegador")

SIGN_IN = Phrase("Sign in", "Iniciar sesión")
WHY_SIGN_IN = Phrase(
    "Sign in so that I know who you are and what you may see. Then I'll carry on.",
    "Inicia sesión para que sepa quién eres y qué puedes ver. Después continúo.",
)
SIGN_IN_FIRST = Phrase("Sign in, then try again.", "Inicia sesión y vuelve a intentarlo.")
OTHER_ACCOUNT = Phrase(
    "That is another account. Sign in with the one that you use in Teams.",
    "Esa es otra cuenta. Inicia sesión con la que usas en Teams.",
)
SIGN_IN_FAILED = Phrase(
    "Signing in did not work. Ask again; if it keeps failing, tell your IT team.",
    "No se ha podido iniciar sesión. Vuelve a preguntar; si sigue fallando, avisa a tu equipo de informática.",
)

STARTED_AFRESH = Phrase("Starting afresh. What do you need?", "Empezamos de nuevo. ¿Qué necesitas?")
NOTHING_PENDING = Phrase("Nothing awaits your decision.", "No tienes nada pendiente de decidir.")
SIGNED_OUT = Phrase("You have signed out.", "Has cerrado la sesión.")

APPROVE = Phrase("Approve", "Aprobar")
EDIT = Phrase("Edit", "Editar")
REJECT = Phrase("Reject", "Rechazar")
SAVE = Phrase("Save and review", "Guardar y revisar")
CANCEL = Phrase("Cancel", "Cancelar")
HAPPENED = Phrase("It was done", "Sí se hizo")
DID_NOT_HAPPEN = Phrase("It was not done", "No se hizo")
EXPIRES = Phrase("Expires on {when}.", "Caduca el {when}.")
SEVERAL = Phrase("Separate several with commas", "Separa varios con comas")
ACCEPTED = Phrase("Working on it…", "Estoy en ello…")
UPDATED = Phrase("This card has changed.", "Esta tarjeta ha cambiado.")
NOT_YOURS = Phrase(
    "Only the person who asked can use this card, and only while it is current.",
    "Solo quien lo pidió puede usar esta tarjeta, y solo mientras siga vigente.",
)
TOO_LONG = Phrase(
    "This is too long for Teams to show whole, so it can't be approved here. Review it on Conserje's web page.",
    "Es demasiado largo para mostrarlo entero en Teams, así que no se puede aprobar aquí. Revísalo en la página web "
    "de Conserje.",
)
TOO_LONG_TO_EDIT = Phrase(
    "This is too long to edit in Teams. Use Conserje's web page.",
    "Es demasiado largo para editarlo en Teams. Usa la página web de Conserje.",
)
STATES: dict[ProposalState, Phrase] = {
    "pending": Phrase("Awaiting your approval", "Pendiente de tu aprobación"),
    "executing": Phrase("Under way", "En curso"),
    "done": Phrase("Done", "Hecho"),
    "failed": Phrase("Not done", "No se ha hecho"),
    "unknown": Phrase("Outcome unknown", "Resultado desconocido"),
    "rejected": Phrase("Rejected: nothing was done", "Rechazado: no se ha hecho nada"),
    "expired": Phrase("Expired: nothing was done", "Caducado: no se ha hecho nada"),
    "superseded": Phrase("Replaced by a newer proposal", "Sustituido por una propuesta más reciente"),
}
DISCARDED = Phrase("Discarded: nothing was done", "Descartado: no se ha hecho nada")
CHECK_IT = Phrase(
    "I can't tell whether it went through, and I won't try again. Check, then tell me.",
    "No sé si llegó a hacerse y no volveré a intentarlo. Compruébalo y dímelo.",
)

OFFER_A_PERSON = Phrase("Shall I pass this to a person?", "¿Quieres que lo revise una persona?")
WHAT_IS_SHARED = Phrase(
    "They will see your address, this question, my answer and your note: “{question}”",
    "Verá tu dirección, esta pregunta, mi respuesta y tu nota: «{question}»",
)
RATED_IS_SHARED = Phrase(
    "A question on the documents that is rated down is shared, without your name, with whoever keeps them.",
    "Una pregunta sobre los documentos con valoración negativa se comparte, sin tu nombre, con quien los mantiene.",
)
NOTE = Phrase("Note", "Nota")
PASS_ON = Phrase("Pass it on", "Enviar")
PASSED_ON = Phrase(
    "I've passed it to {group}. You'll get their reply here.", "Lo he pasado a {group}. Recibirás aquí su respuesta."
)

PLANNING = Phrase("Working out who can help…", "Viendo quién puede ayudarte…")
CHECKING = Phrase("Checking the answer against its sources…", "Comprobando la respuesta con sus fuentes…")
CONSULTING = Phrase("Consulting {specialist}…", "Consultando a {specialist}…")
WORKING = {
    "documents": Phrase("Reading the documents…", "Leyendo los documentos…"),
    "data": Phrase("Querying the database…", "Consultando la base de datos…"),
    "actions": Phrase("Looking at your mail and calendar…", "Mirando tu correo y tu calendario…"),
    "leave": Phrase("Checking leave…", "Consultando las vacaciones…"),
    "escalations": Phrase("Preparing your request…", "Preparando tu petición…"),
}
FIELDS = {
    "to": Phrase("To", "Para"),
    "cc": Phrase("Cc", "Cc"),
    "bcc": Phrase("Bcc", "Cco"),
    "subject": Phrase("Subject", "Asunto"),
    "body": Phrase("Body", "Texto"),
    "start": Phrase("Start", "Inicio"),
    "end": Phrase("End", "Fin"),
    "attendees": Phrase("Attendees", "Asistentes"),
    "room": Phrase("Room", "Sala"),
    "online": Phrase("Teams meeting", "Reunión de Teams"),
    "first_day": Phrase("First day", "Primer día"),
    "last_day": Phrase("Last day", "Último día"),
    "half": Phrase("Half day", "Media jornada"),
    "starts_midday": Phrase("The first day, only the afternoon", "El primer día, solo la tarde"),
    "ends_midday": Phrase("The last day, only the morning", "El último día, solo la mañana"),
    "recurrence": Phrase("Repeats", "Se repite"),
    "response": Phrase("Your answer", "Tu respuesta"),
    "message": Phrase("Message", "Mensaje"),
    "outside": Phrase("Also to people outside the company", "También a gente de fuera de la empresa"),
    "enabled": Phrase("Automatic reply on", "Respuesta automática activada"),
    "group": Phrase("To", "Para"),
    "text": Phrase("Message", "Mensaje"),
    "note": NOTE,
    "comment": Phrase("Comment", "Comentario"),
}
NONE = "-"
"""A drop-down cannot be emptied, so none is a choice too."""
_NO = {NONE: Phrase("No", "No")}
OPTIONS = {
    "half": _NO | {"morning": Phrase("Morning", "Mañana"), "afternoon": Phrase("Afternoon", "Tarde")},
    "response": {
        "accept": Phrase("Accept", "Aceptar"),
        "tentative": Phrase("Tentative", "Provisional"),
        "decline": Phrase("Decline", "Rechazar"),
    },
}
FREQUENCIES = _NO | {
    "day": Phrase("Daily", "Cada día"),
    "workday": Phrase("Monday to Friday", "De lunes a viernes"),
    "week": Phrase("Weekly", "Cada semana"),
    "month": Phrase("Monthly", "Cada mes"),
}
SERIES = {
    "interval": Phrase("Interval (2 is every other)", "Intervalo (2 es una sí y otra no)"),
    "until": Phrase("Last day, if any", "Último día, si lo hay"),
    "count": Phrase("Or number of times", "O número de veces"),
}
CHOICES = {"approve": Phrase("Approve…", "Aprobar…"), "reject": Phrase("Reject…", "Rechazar…")}


def language_of(locale: str | None) -> Language:
    return "es" if (locale or "").lower().startswith("es") else "en"


WORKED_OUT = Phrase("How it was worked out", "Cómo se ha calculado")
