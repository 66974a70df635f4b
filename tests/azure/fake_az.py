"""`az` and `azd`, over one JSON file in the current folder. They refuse whatever the hooks are not known to need."""

import json
import os
import re
import sys
from pathlib import Path

STATE = Path("cloud.json")
CLIENT, OBJECT = "22222222-2222-4222-8222-222222222222", "object-1"
GRAPH_SCOPES = "openid profile offline_access User.Read User.ReadBasic.All Mail.ReadWrite Mail.Send Calendars.ReadWrite"
CHAT, EARLIER, EMBEDDING = "gpt-5.6-luna", "gpt-5.4-mini", "text-embedding-3-small"
MODELS = {CHAT: "2026-07-09", EARLIER: "2026-03-17", "gpt-4o": "2024-11-20", EMBEDDING: "1"}
BICEP_LINE = "Bicep CLI is already installed at '~/.azure/bin/bicep'. Skipping installation."
NOT_ACCESSIBLE = 'Bad Request({"error": {"code": "AadAuthOperationCannotBePerformedWhenServerIsNotAccessible"}})'
DENIED = "Forbidden: Authorization_RequestDenied. Insufficient privileges to complete the operation."


def initial(tenant):
    return {
        "tenant": tenant,
        "signed_in_tenant": tenant,
        "may_register": True,
        "quota": dict.fromkeys(MODELS, 1000),
        "used": {},
        "deprecated": ["gpt-4o"],
        "deployments": {},
        # What the server does with each next request for an administrator.
        "database": [],
        "administrators": {},
        "job_ends": "Succeeded",
        "app": None,
        "federations": {},
        "principal": False,
        "granted": "",
        "secrets": {},
        "job": None,
        "environment": {},
        "changes": [],
    }


def blank_app():
    api = {"requestedAccessTokenVersion": None, "oauth2PermissionScopes": [], "preAuthorizedApplications": []}
    web = {"redirectUris": [], "redirectUriSettings": []}
    return {"id": OBJECT, "appId": CLIENT, "api": api, "web": web, "identifierUris": [], "requiredResourceAccess": []}


def require(condition, message):
    if not condition:
        sys.exit(f"ERROR: {message}")


def patch_app(app, changes):
    """Entra's own rules, as far as they are documented."""
    known = {scope["id"] for scope in app["api"]["oauth2PermissionScopes"]}
    for client in changes.get("api", {}).get("preAuthorizedApplications", ()):
        require(set(client["delegatedPermissionIds"]) <= known, "A Permission Id cannot be found.")
    for uri in changes.get("identifierUris", ()):
        require(CLIENT in uri or app["api"]["requestedAccessTokenVersion"] == 2, "The URI breaks the default policy.")
    require("redirectUriSettings" not in changes.get("web", {}), "redirectUris and redirectUriSettings conflict.")
    for name, value in changes.items():
        app[name] = app[name] | value if isinstance(value, dict) else value


def graph(state, method, path, body):
    require(method == "GET" or state["may_register"], DENIED)
    if (method, path) == ("POST", ""):
        require(state["app"] is None, "A second registration.")
        state["app"] = blank_app() | body
        return state["app"]
    if (method, path) == ("PATCH", f"/{OBJECT}"):
        return patch_app(state["app"], body)
    route, _, name = path.removeprefix(f"/{OBJECT}/").partition("/")
    require(route == "federatedIdentityCredentials", f"Unknown route {path}.")
    if method == "POST":
        require(body["name"] not in state["federations"], "The name is taken.")
        state["federations"][body["name"]] = body | {"id": body["name"], "description": None}
    elif method == "PATCH":
        require("name" not in body, "The name cannot change.")
        state["federations"][name] |= body
    return {"value": list(state["federations"].values())}


def database(state, method, path, body):
    troubles = state["database"]
    if (method, path) == ("GET", ""):
        return {"properties": {"state": troubles.pop(0) if troubles[:1] == ["Updating"] else "Ready"}}
    if (method, path) == ("GET", "/administrators"):
        return {"value": [{"properties": one | {"objectId": key}} for key, one in state["administrators"].items()]}
    require(method == "PUT" and path.startswith("/administrators/"), f"Unknown route {path}.")
    trouble = troubles.pop(0) if troubles else None
    require(trouble in (None, "accepted, then failed"), trouble)
    if trouble is None:
        state["administrators"][path.rpartition("/")[2]] = body["properties"]
    return {"operation": "CreateActiveDirectoryAdministratorManagementOperation"}


def rest(state, options):
    method, url = options["method"], options["url"]
    body = json.loads(Path(options["body"].removeprefix("@")).read_text()) if "body" in options else None
    state["changes"] += [f"{method} {url}"] * (method != "GET")
    if secret := re.fullmatch(r"/subscriptions/.*/vaults/[^/]+/secrets/([a-z-]+)\?api-version=[\d-]+", url):
        if method == "PUT":
            state["secrets"][secret[1]] = body["properties"]["value"]
        require(secret[1] in state["secrets"], 'Not Found({"error": {"code": "ResourceNotFound"}})')
        return {"name": secret[1]}
    if server := re.fullmatch(r"/subscriptions/.*/flexibleServers/[^/?]+(.*)\?api-version=[\d-]+", url):
        return database(state, method, server[1], body)
    return graph(state, method, url.removeprefix("https://graph.microsoft.com/v1.0/applications"), body)


def make_principal(state, _):
    require(not state["principal"], "The service principal exists.")
    state["principal"] = True
    state["changes"].append("principal")


def deploy(state, options):
    require(Path(options["parameters"]) == Path("infra/release.bicepparam"), "Unknown template.")
    require({"conserje-token-key", "conserje-hr-secret"} <= state["secrets"].keys(), "Unable to fetch a secret.")
    print(BICEP_LINE)  # as az 2.81 to 2.83 do
    state["job"] = {"stage": os.environ["RELEASE_STAGE"], "image": os.environ["SERVICE_APP_IMAGE_NAME"]}
    return {"properties": {"provisioningState": "Succeeded"}}


def start(state, options):
    require(state["administrators"], "The job cannot sign in to the database.")
    require(state["job"] and options["name"] == "conserje-setup", "No such job.")
    state["job"]["ran"] = True
    return {"name": "conserje-setup-abc"}


def offered(state, _):
    def model(name):
        status = "Deprecating" if name in state["deprecated"] else "GenerallyAvailable"
        able = {"embeddings" if name == EMBEDDING else "chatCompletion": "true"}
        tuned = [{"name": sku, "usageName": f"{name}-finetune"} for sku in ("GlobalStandard", "DataZoneStandard")]
        skus = [{"name": "GlobalStandard", "usageName": f"OpenAI.GlobalStandard.{name}"}, *tuned]
        described = {"lifecycleStatus": status, "capabilities": able, "skus": skus}
        return {"format": "OpenAI", "name": name, "version": MODELS[name], **described}

    return [{"kind": "AIServices", "model": model(name)} for name in MODELS]


def quotas(state, _):
    """A model for which the subscription has no quota may have no entry at all."""
    return [
        {
            "name": {"value": f"OpenAI.GlobalStandard.{name}"},
            "limit": float(limit),
            "currentValue": float(state["used"].get(name, 0) + state["deployments"].get(name, 0)),
        }
        for name, limit in state["quota"].items()
    ]


def accounts(state, _):
    ours = {"name": "ai-x", "resourceGroup": "rg-test", "tags": {"azd-env-name": "test"}}
    return [{"name": "theirs", "resourceGroup": "other", "tags": None}, *[ours] * bool(state["deployments"])]


def deployments(state, options):
    require((options["name"], options["resource-group"]) == ("ai-x", "rg-test"), DENIED)
    return [
        {
            "name": name,
            "sku": {"name": "GlobalStandard", "capacity": capacity},
            "properties": {"model": {"format": "OpenAI", "name": name, "version": MODELS[name]}},
        }
        for name, capacity in state["deployments"].items()
    ]


def graph_permissions(state, options):
    if options["query"] == "appRoles":
        return [{"id": f"role-{name}", "value": name} for name in ("Mail.Send", "Sites.Selected", "Sites.Read.All")]
    return [{"id": f"id-{name}", "value": name} for name in [*GRAPH_SCOPES.split(), "Files.Read", "Sites.Selected"]]


COMMANDS = {
    "rest": rest,
    "account show": lambda state, options: {"tenantId": state["tenant" if options else "signed_in_tenant"]},
    "cognitiveservices model list": offered,
    "cognitiveservices usage list": quotas,
    "cognitiveservices account list": accounts,
    "cognitiveservices account deployment list": deployments,
    "ad app show": lambda state, _: state["app"],
    "ad app permission list-grants": lambda state, _: [{"consentType": "AllPrincipals", "scope": state["granted"]}],
    "ad sp show": graph_permissions,
    "ad sp list": lambda state, _: [{"appId": CLIENT}] * state["principal"],
    "ad sp create": make_principal,
    "deployment group create": deploy,
    "containerapp job start": start,
    "containerapp job execution show": lambda state, _: {"properties": {"status": state["job_ends"]}},
}


def main(state, tool, *arguments):
    if tool == "azd":
        require(arguments[:2] == ("env", "set"), "Unknown command.")
        state["environment"][arguments[2]] = arguments[3]
        return
    require(arguments[-3:-1] == ("--only-show-errors", "--output"), "A format is expected.")
    first = next(n for n, word in enumerate(arguments) if word.startswith("--"))
    pairs = zip(arguments[first:-3:2], arguments[first + 1 : -3 : 2], strict=True)
    result = COMMANDS[" ".join(arguments[:first])](state, {name[2:]: value for name, value in pairs})
    if result is not None and arguments[-1] == "json":
        print(json.dumps(result))


if __name__ == "__main__":
    cloud = json.loads(STATE.read_text())
    try:
        main(cloud, *sys.argv[1:])
    finally:
        STATE.write_text(json.dumps(cloud))
