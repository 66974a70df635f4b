"""The one exception tree. A message is one line that names the cause and the remedy, and is safe to show."""

from collections.abc import Mapping
from typing import ClassVar, Self

from plugins.text.phrases import Language, Phrase


class ConserjeError(Exception):
    """`code` is the stable name that the command line and the API report."""

    code: ClassVar[str] = "failed"
    plain: Mapping[Language, str] = {}
    """What an employee is told, where the usual sentence for its code would say too little."""

    def telling(self, phrase: Phrase, /, **values: object) -> Self:
        self.plain = phrase.in_both(**values)
        return self

    def plainly(self) -> Self:
        """The message was written for the employee, in their language."""
        self.plain = self.plain or {"en": str(self), "es": str(self)}
        return self

    @classmethod
    def saying(cls, phrase: Phrase, language: Language, /, **values: object) -> Self:
        return cls(phrase(language, **values)).telling(phrase, **values)

    @property
    def kinds(self) -> tuple[str, ...]:
        """The codes of its class and of that class's ancestors, nearest first."""
        return tuple(dict.fromkeys(kind.code for kind in type(self).__mro__ if issubclass(kind, ConserjeError)))


class Invalid(ValueError):
    """For a model's validator, which must raise a `ValueError`, where an employee may have typed the value."""

    def __init__(self, phrase: Phrase, /, **values: object) -> None:
        super().__init__(phrase("en", **values))
        self.phrase, self.values = phrase, values


class InvalidInput(ConserjeError):
    code = "invalid_input"


class TooLarge(InvalidInput):
    code = "too_large"


class Misconfigured(ConserjeError):
    code = "misconfigured"


class NotFound(ConserjeError):
    """Also raised for what belongs to someone else, so that ids cannot be probed."""

    code = "not_found"


class Forbidden(ConserjeError):
    code = "forbidden"


class Conflict(ConserjeError):
    code = "conflict"


class Unavailable(ConserjeError):
    """A service is down, slow or throttled. The same request may work later."""

    code = "unavailable"


class NoEffect(ConserjeError):
    """A write provably did not happen and could still run, so its proposal returns to `pending`."""

    code = "not_executed"


class SignInRequired(NoEffect):
    code = "sign_in_required"


class Refused(ConserjeError):
    """A write provably did not happen and never can, so its proposal has `failed`."""

    code = "refused"
