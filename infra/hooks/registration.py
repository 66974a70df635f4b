"""The app registration with which people sign in. It gets no secret, and whatever else it already has is kept."""

import base64
import json
import uuid
from typing import Any

from infra.hooks.tools import INFRA, Denied, HookError, az, folder, given, output, remember, rest

APPLICATIONS = "https://graph.microsoft.com/v1.0/applications"
GRAPH_APP = "00000003-0000-0000-c000-000000000000"
SCOPE = "access_as_user"
SITES = "Sites.Selected"
"""For SharePoint. It opens nothing until a site is granted, and sign-in does not depend on consent to it."""
SCOPE_WORDING = {"DisplayName": "Use Conserje", "Description": "Ask Conserje, and approve its proposals, as the user."}
TRUSTED_CLIENTS = (
    "1fec8e78-bce4-4aaf-ab1b-5451cc387264",  # Teams, on desktops and phones
    "5e3ce6c0-2b1f-4285-8d4b-75ee78787346",  # Teams, in a browser
    "04b07795-8ddb-461a-bbee-02f9e1bf7b46",  # the Azure CLI, with which operators call the API
)
BOT_REDIRECT = "https://token.botframework.com/.auth/web/redirect"
BOT_TOKEN_SERVICE = "9ExAW52n_ky4ZiS_jhpJIQ"
"""Its application id, as a federated subject writes it."""

Json = dict[str, Any]


def create() -> None:
    """The bot's connection needs the id, so this comes first. The rest needs the deployment's address."""
    if given("CONSERJE_CLIENT_ID"):
        return
    name = f"Conserje ({output('AZURE_ENV_NAME')})"
    try:
        made = rest("POST", APPLICATIONS, {"displayName": name, "signInAudience": "AzureADMyOrg"})
    except Denied as error:
        raise HookError(
            "You may not register applications. Ask an administrator for an empty single-tenant registration, "
            "then run `azd env set CONSERJE_CLIENT_ID ITS_ID`."
        ) from error
    remember("CONSERJE_CLIENT_ID", made["appId"])


def complete() -> None:
    client = output("CONSERJE_CLIENT_ID")
    try:
        _configure(az("ad", "app", "show", "--id", client))
        if not az("ad", "sp", "list", "--filter", f"appId eq '{client}'"):
            az("ad", "sp", "create", "--id", client)
    except Denied:
        path = folder() / "registration.json"
        path.write_text(json.dumps(_instructions(), indent=2), encoding="utf-8")
        print(f"Warning: you may not change registration {client}. Nobody can sign in until its owner applies {path}.")


def _configure(app: Json) -> None:
    url = f"{APPLICATIONS}/{app['id']}"
    # In this order: Entra takes the bot's URI only with version 2 tokens, and a client only for a scope that exists.
    for changes in (_api, _sign_in, _clients):
        if any(app.get(key) != value for key, value in changes(app).items()):
            rest("PATCH", url, changes(app))
            app = app | changes(app)
    existing = {each["name"]: each for each in rest("GET", f"{url}/federatedIdentityCredentials")["value"]}
    for wanted in _federations():
        if (old := existing.get(wanted["name"])) is None:
            rest("POST", f"{url}/federatedIdentityCredentials", wanted)
        elif old | wanted != old:
            changed = {key: value for key, value in wanted.items() if key != "name"}
            rest("PATCH", f"{url}/federatedIdentityCredentials/{old['id']}", changed)


def _api(app: Json) -> Json:
    api = app.get("api") or {}
    scopes = api.get("oauth2PermissionScopes") or []
    if not any(scope["value"] == SCOPE for scope in scopes):
        wording = {f"{who}Consent{key}": text for who in ("admin", "user") for key, text in SCOPE_WORDING.items()}
        scope_id = str(uuid.uuid5(uuid.UUID(app["appId"]), SCOPE))
        scopes = [*scopes, {"id": scope_id, "value": SCOPE, "type": "User", "isEnabled": True, **wording}]
    return {"api": api | {"requestedAccessTokenVersion": 2, "oauth2PermissionScopes": scopes}}


def _sign_in(app: Json) -> Json:
    web = app.get("web") or {}
    changes = {
        "identifierUris": _joined(app.get("identifierUris"), _identifiers()),
        "requiredResourceAccess": _permissions(app.get("requiredResourceAccess") or []),
    }
    redirects = _joined(web.get("redirectUris"), _redirects())
    # Only the list is sent: Graph refuses it beside the redirectUriSettings that it returns itself.
    return changes if redirects == web.get("redirectUris") else changes | {"web": {"redirectUris": redirects}}


def _clients(app: Json) -> Json:
    api = app["api"]
    scope = next(each["id"] for each in api["oauth2PermissionScopes"] if each["value"] == SCOPE)
    clients = {each["appId"]: each["delegatedPermissionIds"] for each in api.get("preAuthorizedApplications") or ()}
    clients |= {client: _joined(clients.get(client), [scope]) for client in TRUSTED_CLIENTS}
    trusted = [{"appId": client, "delegatedPermissionIds": scopes} for client, scopes in clients.items()]
    return {"api": api | {"preAuthorizedApplications": trusted}}


def _permissions(present: list[Json]) -> list[Json]:
    offered = az("ad", "sp", "show", "--id", GRAPH_APP, "--query", "oauth2PermissionScopes")
    roles = az("ad", "sp", "show", "--id", GRAPH_APP, "--query", "appRoles")
    wanted = [{"id": scope["id"], "type": "Scope"} for scope in offered if scope["value"] in (*graph_scopes(), SITES)]
    wanted += [{"id": role["id"], "type": "Role"} for role in roles if role["value"] == SITES]
    access = {each["resourceAppId"]: each["resourceAccess"] for each in present}
    access[GRAPH_APP] = _joined(access.get(GRAPH_APP), wanted)
    return [{"resourceAppId": resource, "resourceAccess": scopes} for resource, scopes in access.items()]


def _federations() -> list[Json]:
    """Who may act as the registration: the app's managed identity, and the Bot token service."""
    tenant, name = output("AZURE_TENANT_ID"), f"conserje-{output('BOT_SUBJECT')[:8]}"
    packed = base64.urlsafe_b64encode(uuid.UUID(tenant).bytes_le).decode().rstrip("=")
    trust = {"issuer": f"https://login.microsoftonline.com/{tenant}/v2.0", "audiences": ["api://AzureADTokenExchange"]}
    bot = f"/eid1/c/pub/t/{packed}/a/{BOT_TOKEN_SERVICE}/{output('BOT_SUBJECT')}"
    return [
        {"name": f"{name}-app", "subject": output("APP_PRINCIPAL_ID"), **trust},
        {"name": f"{name}-bot", "subject": bot, **trust},
    ]


def _instructions() -> Json:
    return {
        "requestedAccessTokenVersion": 2,
        "identifierUris": _identifiers(),
        "webRedirectUris": _redirects(),
        "exposedScope": SCOPE,
        "preAuthorizedClients": TRUSTED_CLIENTS,
        "delegatedGraphPermissions": [*graph_scopes(), SITES],
        "applicationGraphPermissions": [SITES],
        "federatedIdentityCredentials": _federations(),
    }


def _identifiers() -> list[str]:
    return [f"api://{output('CONSERJE_CLIENT_ID')}", f"api://botid-{output('APP_CLIENT_ID')}"]


def _redirects() -> list[str]:
    return [f"https://conserje.{output('APP_DOMAIN')}/auth/callback", BOT_REDIRECT]


def graph_scopes() -> list[str]:
    return list(json.loads((INFRA / "graph-scopes.json").read_text(encoding="utf-8")))


def _joined(present: list[Any] | None, wanted: list[Any]) -> list[Any]:
    return [*(present or ()), *(each for each in wanted if each not in (present or ()))]
