"""The one exception tree. A message is one line that names the cause and the remedy, and is safe to show."""

from typing import ClassVar


class ConserjeError(Exception):
    """`code` is the stable name that the command line and the API report."""

    code: ClassVar[str] = "failed"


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
