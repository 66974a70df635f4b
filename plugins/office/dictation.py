"""A mail in the employee's own words: what follows its recipients, made into a subject and a body."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from plugins.language.lengths import plain
from plugins.language.phrases import Language, Phrase
from plugins.office.wording import listed, one_line

SUBJECT_LENGTH = 60

GREETING = Phrase("Dear {names},", "Buenos días, {names}:")
GREETING_ALONE = Phrase("Dear Sir or Madam,", "Buenos días:")
FAREWELL = Phrase("Kind regards,", "Un cordial saludo,")

_FILLER = re.compile(
    r"(?:[\s,.]+|know\b|back\b|please\b|por favor\b|(?:by|via|por) (?:e-?mail|mail|correo)\b"
    r"|(?:an?|un|una) (?:(?:quick|short|brief|formal|breve) )?(?:e-?mail|mail|note|message|line|correo|mensaje|nota)"
    r"(?: (?:electronico|breve|corto|rapido|formal))?\b)*"
)
_SAYS = (
    r"(?:(?:and|y) )?(?:saying|that says|to say|say|(?:to )?(?:tell|telling|let|letting) (?:him|her|them)(?: know)?"
    r"|diciendo(?:les?)?|que diga|di(?:les?)?|(?:para )?(?:decir|avisar|contar|informar|comentar)(?:les?)?"
    r"|(?:avisando|informando|contando|comentando|indicando)(?:les?)?"
    r"|(?:with |con )?(?:the |el )?(?:body|text|cuerpo|texto|mensaje|message))\b"
)
OPENING = re.compile(rf"(?<!\w)(?:{_SAYS}(?: that| de que| que)?\b:?|(?:that|de que|que)\b)|:(?!\d)|(?=[\"“«])")
_SUBJECT = re.compile(
    r"(?:(?:with|con) )?(?:(?:the|el) )?(?:subject(?: line)?|asunto)\b:? ?"
    rf"(?:[\"“«'](?P<quoted>[^\"”»]+?)[\"”»'](?!\w)|(?P<bare>.+?)(?=[,;.]? {_SAYS}|[,;.:] |$))"
)
_TOPIC = re.compile(r"(?:about|regarding|re:|sobre|acerca del?) ")
_QUOTED = re.compile(r"[\"“«'](.*)[\"”»']\.?", re.DOTALL)
_GERUNDS = {
    "asking": "ask",
    "thanking": "thank",
    "reminding": "remind",
    "requesting": "request",
    "confirming": "confirm",
    "inviting": "invite",
    "congratulating": "congratulate",
    "pidiendo": "pedir",
    "preguntando": "preguntar",
    "agradeciendo": "agradecer",
    "recordando": "recordar",
    "confirmando": "confirmar",
    "solicitando": "solicitar",
    "felicitando": "felicitar",
    "dando": "dar",
}
_PURPOSE = re.compile(
    rf"(?:(?:to|and) (?P<en>[a-z]+)|para (?P<es>[a-z]+[aei]r)|(?P<gerund>{'|'.join(_GERUNDS)}))"
    r"(?P<reader> (?:him|her|them)|les?|l[oa]s?)?\b"
)
# What the request's own verb asks for, when no "that" follows.
_VERBS = {
    r"ask": "I am writing to ask",
    r"thank": "Thank you",
    r"remind": "I am writing to remind you",
    r"pregunta\w*": "Te escribo para preguntarte",
    r"pide\w*|pedir\w*": "Te escribo para pedirte",
    r"agradece\w*": "Te escribo para agradecerte",
    r"recuerda\w*|recordar\w*": "Te escribo para recordarte",
}
_BEHALF = re.compile(r"((?:on behalf of|de parte de) .{1,60}?),? (?:that|que) ")
_TELLS = re.compile(r"\b(?:tell|ask|remind)\b")
_SENDS = re.compile(r"\b(?:send|forward|envi\w+|reenvi\w+|mand\w+)\b")
_THING = re.compile(r"(?:it|this|the|my|our|el|la|los|las|mis?|eso|esto)\b")
_FAVOUR = re.compile(r"(?:me|nos) (?:l[oa]s? )?(?:llame|envie|mande|pase|confirme|avise|diga|escriba|apruebe|firme)\b")
_LINKING = re.compile(r"^(?:for|about|that|if|whether|to|por|que|si|sobre) ")
_SIGNATURE = re.compile(r"\b(?:sign|firma\w*|firmo)\b.*?\b(?:as|with|como|con) [\"“«']?(.+?)[\"”»']?\.?$")


@dataclass(frozen=True)
class Dictation:
    subject: str = ""
    body: str = ""
    gist: str = ""
    """The body without the words that introduce it."""


def dictated(head: str, rest: str) -> Dictation:
    """`head` is the request up to its recipients, and `rest` is what follows them."""
    subject = ""
    if match := _SUBJECT.search(plain(head)):
        subject = head[slice(*match.span("quoted" if match["quoted"] else "bare"))]
    rest = _trimmed(rest)
    if match := _SUBJECT.match(plain(rest)):
        subject, rest = rest[slice(*match.span("quoted" if match["quoted"] else "bare"))], rest[match.end() :]
        rest = _trimmed(rest.lstrip(".;"))
    elif (match := _TOPIC.match(plain(rest))) and not _verb(head):
        opening = OPENING.search(plain(rest), match.end())
        cut = opening.start() if opening and opening[0] not in ("that", "que") else len(rest)
        subject, rest = rest[match.end() : cut].strip(" ,.?"), rest[cut:]
    lead, gist = _message(plain(head), rest)
    if re.match(r"¿|(?:can|could|would|will) you\b", plain(head)):
        gist = gist.removesuffix("?")  # the mark belongs to the request
    body = _sentence(lead, gist) if gist else ""
    return Dictation(capital(subject), body, _LINKING.sub("", gist) if lead else _unquoted(gist))


def _trimmed(text: str) -> str:
    filler = _FILLER.match(plain(text))
    return text[filler.end() if filler else 0 :].strip()


def _verb(head: str) -> str | None:
    return next((lead for verb, lead in _VERBS.items() if re.search(rf"\b(?:{verb})\b", plain(head))), None)


def _message(head: str, rest: str) -> tuple[str, str]:
    """The words that code puts first, and the employee's."""
    flat, verb = plain(rest), _verb(head)
    if not any(c.isalnum() for c in rest):
        return "", ""
    if (opening := OPENING.match(flat)) and not (verb and opening[0] in ("that", "que")):
        gist = rest[opening.end() :].strip(" ,")
        if favour := _FAVOUR.match(plain(gist)):
            return "Te escribo para pedirte que", f"{gist[: favour.end()]}s{gist[favour.end() :]}"
        return "", gist
    if behalf := _BEHALF.match(flat):
        return f"{rest[: behalf.end(1)]}:", rest[behalf.end() :]
    if flat.startswith("para que "):
        return "Te escribo para que", rest.split(maxsplit=2)[-1]
    if flat.startswith("to ") and _TELLS.search(head):
        return "Please", rest[3:]
    if verb:
        return verb, rest
    if purpose := _PURPOSE.match(flat):
        return _purpose(purpose), rest[purpose.end() :].strip() or "."
    # "Send Marta the report" names a thing, and says nothing.
    return ("", "") if _SENDS.search(head) or (_THING.match(flat) and "mail" in head) else ("", rest.lstrip(".;-– "))


def _purpose(match: re.Match[str]) -> str:
    verb = match["en"] or match["es"] or _GERUNDS[match["gerund"]]
    if match["es"] or (match["gerund"] or "").endswith("ndo"):
        return f"Te escribo para {verb}{'te' if match['reader'] else ''}"
    return f"I am writing to {verb}{' you' if match['reader'] else ''}"


def _unquoted(text: str) -> str:
    quoted = _QUOTED.fullmatch(text)
    return quoted[1] if quoted else text


def _sentence(lead: str, gist: str) -> str:
    if _QUOTED.fullmatch(gist) and not lead:
        return _unquoted(gist)
    text = capital(f"{lead} {gist}".replace(" .", ".").strip() if lead else gist)
    return text + "." if text[-1:].isalnum() and "://" not in text.split()[-1] else text


def capital(text: str) -> str:
    first = text.split(" ", 1)[0]
    return text[:1].upper() + text[1:] if first.islower() and not re.search(r"[@/]", first) else text


def subject_for(text: str) -> str:
    """The text's first sentence, shortened."""
    first = re.split(r"(?<=[.!?])\s|\n", text.strip(), maxsplit=1)[0]
    return capital(one_line(first, SUBJECT_LENGTH).rstrip("."))


def signature(preferences: Sequence[str]) -> str | None:
    for wish in reversed(preferences):
        if match := _SIGNATURE.search(plain(wish)):
            return wish[slice(*match.span(1))]
    return None


def formal(body: str, readers: Sequence[str], writer: str, language: Language) -> str:
    """The same words, set out as a letter."""
    if FAREWELL(language) in body:
        return body
    greeting = GREETING(language, names=listed(readers, language)) if readers else GREETING_ALONE(language)
    text = body.removesuffix(f"\n\n{writer}")
    return f"{greeting}\n\n{text}\n\n{FAREWELL(language)}\n{writer}"
