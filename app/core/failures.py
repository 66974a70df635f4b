"""Any exception, as one line for an operator, and as a plain sentence for an employee."""

import errno
import logging
from collections.abc import Sequence

import asyncpg

from plugins.base.errors import ConserjeError, Forbidden, InvalidInput, Unavailable
from plugins.text.phrases import Language, Phrase

log = logging.getLogger("conserje")


class UnknownUser(Forbidden):
    code = "unknown_user"


_DATABASE_LOST = (
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    # A restart or a failover shows as any of these.
    asyncpg.ObjectNotInPrerequisiteStateError,
    asyncpg.InvalidAuthorizationSpecificationError,
    asyncpg.ReadOnlySQLTransactionError,
    asyncpg.TransactionRollbackError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
)

# By code. An error takes the sentence of its nearest kind, and only an operator can mend these.
_OUR_FAULT = {
    "failed": Phrase(
        "Something went wrong in Conserje. Try again; if it keeps happening, tell your IT team.",
        "Algo ha fallado en Conserje. Vuelve a intentarlo; si se repite, avisa a tu equipo de informática.",
    ),
    "unavailable": Phrase(
        "A service that Conserje needs is not answering. Try again in a few minutes.",
        "Un servicio que Conserje necesita no responde. Vuelve a intentarlo en unos minutos.",
    ),
    "misconfigured": Phrase(
        "Conserje is not set up correctly for this. Tell your IT team.",
        "Conserje no está bien configurado para esto. Avisa a tu equipo de informática.",
    ),
    "invalid_model_reply": Phrase(
        "The AI gave a reply that Conserje could not use. Try again, perhaps in other words.",
        "La IA ha dado una respuesta que Conserje no ha podido usar. Prueba otra vez, quizá con otras palabras.",
    ),
    "consent_missing": Phrase(
        "Conserje has not been given permission for this in Microsoft 365. Tell your IT team.",
        "Conserje no tiene permiso para esto en Microsoft 365. Avisa a tu equipo de informática.",
    ),
    "not_executed": Phrase(
        "Nothing was done, because a service could not be used. Try again; if it keeps failing, tell your IT team.",
        "No se ha hecho nada: no se ha podido usar un servicio. Vuelve a intentarlo; si sigue fallando, avisa a tu "
        "equipo de informática.",
    ),
    "refused": Phrase(
        "It was not accepted, so nothing was done. Ask again; if it keeps failing, tell your IT team.",
        "No se ha aceptado, así que no se ha hecho nada. Pídelo de nuevo; si sigue fallando, avisa a tu equipo de "
        "informática.",
    ),
}
_PLAIN = _OUR_FAULT | {
    "invalid_input": Phrase(
        "Something in that is not valid. Check it and try again.",
        "Hay un dato que no es válido. Revísalo y vuelve a intentarlo.",
    ),
    "too_large": Phrase("That is too long. Shorten it.", "Es demasiado largo. Acórtalo."),
    "too_slow": Phrase(
        "That took too long to arrive. Check your connection and try again.",
        "Ha tardado demasiado en llegar. Comprueba tu conexión y vuelve a intentarlo.",
    ),
    "query_timeout": Phrase(
        "The database took too long. Ask for fewer rows or a shorter period.",
        "La base de datos ha tardado demasiado. Pide menos filas o un periodo más corto.",
    ),
    "not_found": Phrase(
        "That no longer exists, or it is not yours to see.", "Eso ya no existe, o no tienes acceso para verlo."
    ),
    "forbidden": Phrase("You do not have permission to do that.", "No tienes permiso para hacerlo."),
    "unknown_user": Phrase(
        "Your account has no active employee record. Ask your IT team.",
        "Tu cuenta no tiene una ficha de empleado activa. Consulta a tu equipo de informática.",
    ),
    "not_in_pilot": Phrase(
        "Conserje is not open to your account yet.", "Conserje aún no está disponible para tu cuenta."
    ),
    "sign_in_required": Phrase("Sign in to go on.", "Inicia sesión para continuar."),
    "conflict": Phrase(
        "That has changed in the meantime. Look at it again.", "Eso ha cambiado entretanto. Vuelve a mirarlo."
    ),
    "content_filter": Phrase(
        "The AI's content filter stopped this. Try other words.",
        "El filtro de contenido de la IA lo ha bloqueado. Prueba con otras palabras.",
    ),
    "writes_off": Phrase(
        "Actions are switched off for now. This one is kept: approve it again later.",
        "Las acciones están desactivadas por ahora. Esta se conserva: apruébala más tarde.",
    ),
    "throttled": Phrase(
        "Microsoft 365 is busy, so nothing was done. Try again in a moment.",
        "Microsoft 365 está saturado y no se ha hecho nada. Inténtalo en un momento.",
    ),
    "overloaded": Phrase(
        "Conserje is busy. Try again in a moment.", "Conserje está saturado. Inténtalo en un momento."
    ),
    "rate_limited": Phrase(
        "That is too many requests at once. Wait a minute, then try again.",
        "Son demasiadas peticiones seguidas. Espera un minuto y vuelve a intentarlo.",
    ),
    "token_cap": Phrase(
        "Today's usage limit has been reached. Ask again tomorrow.",
        "Se ha alcanzado el límite de uso de hoy. Vuelve a preguntar mañana.",
    ),
}


class DiskFull(Unavailable):
    code = "disk_full"


def explain(error: BaseException) -> ConserjeError:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, ConserjeError):
        return error
    if isinstance(error, asyncpg.DiskFullError) or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
        return DiskFull("The disk is full. Free some space under CONSERJE_HOME and CONSERJE_CACHE, then try again.")
    if isinstance(error, asyncpg.CharacterNotInRepertoireError) or isinstance(error.__cause__, UnicodeEncodeError):
        return InvalidInput("An argument holds characters that are not text. Type it again.")
    if isinstance(error, _DATABASE_LOST):
        return Unavailable("PostgreSQL is not available. Check that it is running and has disk space, then try again.")
    if isinstance(error, OSError) and error.filename:
        return ConserjeError(f"Cannot use {error.filename}: {error.strerror}. Check the path and its permissions.")
    if isinstance(error, OSError):
        return Unavailable("A service did not answer. Run `conserje doctor`, then try again.")
    # The text of an unforeseen error may hold someone's data, so only the log gets it.
    log.error("Unexpected failure", exc_info=error)
    return ConserjeError(f"Unexpected {type(error).__name__}. Set CONSERJE_DEBUG=1 to see the details.")


def for_employee(error: ConserjeError) -> dict[Language, str]:
    """What to tell an employee, by language. A remedy that only an operator can apply goes to the log."""
    if error.plain:
        return dict(error.plain)
    if _nearest(error.kinds) in _OUR_FAULT:
        log.warning("An employee met an error (%s): %s", error.code, error)
    return usual_sentence(error.kinds)


def usual_sentence(kinds: Sequence[str]) -> dict[Language, str]:
    return _PLAIN[_nearest(kinds)].in_both()


def _nearest(kinds: Sequence[str]) -> str:
    return next((kind for kind in kinds if kind in _PLAIN), ConserjeError.code)
