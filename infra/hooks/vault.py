"""The secrets that Conserje makes up for itself. They go straight to the vault, and are never replaced."""

import secrets

from infra.hooks.tools import HookError, given, output, rest

OWN = ("CONSERJE_TOKEN_KEY", "CONSERJE_HR_SECRET")


def fill() -> None:
    for variable in OWN:
        if not _holds(variable):
            rest("PUT", _url(variable), {"properties": {"value": secrets.token_urlsafe(48)}})


def check() -> None:
    """Container Apps would only say that it cannot fetch a secret."""
    for variable in given("VAULT_SETTINGS").replace(",", " ").split():
        if not _holds(variable):
            raise HookError(f"VAULT_SETTINGS names {variable}. Add the secret {_name(variable)} to the vault first.")


def _holds(variable: str) -> bool:
    try:
        rest("GET", _url(variable))
    except HookError as error:
        if "NotFound" not in str(error).replace(" ", ""):
            raise
        return False
    return True


def _url(variable: str) -> str:
    # Resource Manager lets whoever deploys write a secret, but not read its value.
    return f"{output('VAULT_ID')}/secrets/{_name(variable)}?api-version=2023-07-01"


def _name(variable: str) -> str:
    return variable.lower().replace("_", "-")
