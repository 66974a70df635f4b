"""The commands in the bot's menu. Teams sends a chosen one as its title."""

from plugins.text.phrases import Phrase

PENDING = Phrase("Pending approvals", "Aprobaciones pendientes")
NEW = Phrase("New conversation", "Nueva conversación")
SIGN_OUT = Phrase("Sign out", "Cerrar sesión")

PURPOSES = {
    PENDING: Phrase("Show what awaits your decision", "Muestra lo que tienes pendiente de decidir"),
    NEW: Phrase("Start afresh on another subject", "Empieza de nuevo con otro tema"),
    SIGN_OUT: Phrase("Discard your sign-in to the bot", "Descarta tu inicio de sesión en el bot"),
}
