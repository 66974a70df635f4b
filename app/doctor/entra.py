"""The app registration: its credential, its configuration and, on a laptop, consent."""

from functools import partial
from typing import Any

from app.doctor.checks import Context, Problem, Trial
from app.local.login import Login, authority, signed_in_email
from app.settings import Settings
from app.settings.azure import AZURE_CLI
from app.wiring.azure import FEDERATION_SCOPE
from plugins.base import Caller
from plugins.office.entra import SCOPES

GRAPH_SCOPE = "https://graph.microsoft.com/.default"
_ASSERTION = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
_COMPLETE = "Run `azd hooks run postprovision` as an owner of the registration."
_UNTRUSTED = ("The registration does not trust the managed identity.", _COMPLETE)
_REFUSALS = {
    70021: _UNTRUSTED,
    70025: _UNTRUSTED,
    700211: _UNTRUSTED,
    700213: _UNTRUSTED,
    90002: ("There is no such tenant.", "Check CONSERJE_TENANT_ID."),
    700016: ("The tenant has no such registration.", "Check CONSERJE_CLIENT_ID and CONSERJE_TENANT_ID."),
    7000215: ("The client secret is wrong.", "Set CONSERJE_CLIENT_SECRET to the secret's value, not its id."),
    7000222: ("The client secret has expired.", "Make a new one, and set CONSERJE_CLIENT_SECRET."),
    7000229: ("The registration has no service principal.", _COMPLETE),
}


def trials(context: Context) -> dict[str, Trial]:
    settings = context.settings
    if not settings.entra:
        return {}
    found: dict[str, Trial] = {"Graph consent": partial(_consent, settings)}
    if settings.public_url or settings.client_secret or settings.token_key:
        found |= {"app registration": partial(_registration, context), "server": partial(_server, context)}
    return found


async def application_token(context: Context, scope: str) -> str:
    """The registration's own token, with whichever credential the server would use."""
    settings = context.settings
    form = {"grant_type": "client_credentials", "client_id": str(settings.client_id), "scope": scope}
    if settings.client_secret:
        form["client_secret"] = settings.client_secret.get_secret_value()
    elif context.identity and settings.azure_identity != AZURE_CLI:
        assertion = await context.identity.get_token(FEDERATION_SCOPE)
        form |= {"client_assertion_type": _ASSERTION, "client_assertion": assertion.token}
    else:
        raise Problem("The server has no credential.", "Set CONSERJE_CLIENT_SECRET, or run with a managed identity.")
    response = await context.http.post(f"{authority(settings)}/oauth2/v2.0/token", data=form)
    reply = response.json() if "json" in response.headers.get("content-type", "") else {}
    if "access_token" in reply:
        return str(reply["access_token"])
    code = next(iter(reply.get("error_codes", ())), None)
    said = f"AADSTS{code}" if code else reply.get("error") or f"HTTP {response.status_code}"
    raise Problem(*_REFUSALS.get(code or 0, (f"Entra ID gave no token ({said}).", "Check the registration.")))


async def _registration(context: Context) -> str:
    """An application may read its own registration without any permission."""
    settings, token = context.settings, await application_token(context, GRAPH_SCOPE)
    url = f"{settings.graph_url.rstrip('/')}/applications(appId='{settings.client_id}')"
    response = await context.http.get(url, headers={"Authorization": f"Bearer {token}"})
    if not response.is_success:
        fix = "Compare it with the list in docs/deploy.md."
        raise Problem(
            f"Its credential works, but Graph does not show it (HTTP {response.status_code}).", fix, "warning"
        )
    if lacking := _lacking(response.json(), settings):
        raise Problem(f"It lacks {', '.join(lacking)}.", _COMPLETE)
    return "Its credential works, and it is set up for this deployment."


def _lacking(app: dict[str, Any], settings: Settings) -> list[str]:
    api, redirects = app.get("api") or {}, (app.get("web") or {}).get("redirectUris") or ()
    needs = {
        "version 2 access tokens": api.get("requestedAccessTokenVersion") == 2,
        "the scope access_as_user": any(s["value"] == "access_as_user" for s in api.get("oauth2PermissionScopes", ())),
    }
    if settings.public_url:
        uri = f"{settings.public_url}/auth/callback"
        needs[f"the redirect URI {uri}"] = uri in redirects
    if settings.teams_app_id:
        uri = f"api://botid-{settings.teams_app_id}"
        needs[f"the identifier URI {uri}"] = uri in (app.get("identifierUris") or ())
    return [need for need, met in needs.items() if not met]


async def _server(context: Context) -> str:
    settings = context.settings
    if settings.token_key is None:
        raise Problem("It has no key to encrypt tokens.", "Set CONSERJE_TOKEN_KEY to 32 random characters.")
    if settings.public_url is None:
        raise Problem("Nobody can sign in to the page.", "Set CONSERJE_PUBLIC_URL.", "warning")
    if not (response := await context.http.get(f"{settings.public_url}/readyz")).is_success:
        raise Problem(f"It is not ready (HTTP {response.status_code}).", "Read its log, and check CONSERJE_PUBLIC_URL.")
    return f"It is ready at {settings.public_url}."


async def _consent(settings: Settings) -> str:
    if (email := signed_in_email(settings)) is None:
        fix = "`azd hooks run postdeploy` checks a deployment's. On a laptop, run `conserje login` first."
        raise Problem("Only a person's sign-in can show it.", fix, "skipped")
    await Login(settings).token(Caller(id=email, email=email, name=email, groups=None), SCOPES)
    return f"{email} has granted {', '.join(SCOPES)}."
