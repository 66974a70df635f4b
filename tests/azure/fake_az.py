"""`az` and `azd`, over one JSON file in the current folder. They refuse whatever the hooks are not known to need."""

import json
import os
import re
import sys
from pathlib import Path

STATE = Path("cloud.json")
CLIENT, OBJECT = "22222222-2222-4222-8222-222222222222", "object-1"
GRAPH_SCOPES = "openid profile offline_access User.Read User.ReadBasic.All Mail.ReadWrite Mail.Send Calendars.ReadWrite"
MODELS = {"gpt-5.4-mini": "2026-03-17", "text-embedding-3-small": "1"}
DENIED = "Forbidden: Authorization_RequestDenied. Insufficient privileges to complete the operation."


def initial(tenant):
    return {
        "tenant": tenant,
        "signed_in_tenant": tenant,
        "may_register": True,
        "quota": 1000,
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


def rest(state, options):
    method, url = options["method"], options["url"]
    body = json.loads(Path(options["body"].removeprefix("@")).read_text()) if "body" in options else None
    state["changes"] += [f"{method} {url}"] * (method != "GET")
    if secret := re.fullmatch(r"/subscriptions/.*/vaults/[^/]+/secrets/([a-z-]+)\?api-version=[\d-]+", url):
        if method == "PUT":
            state["secrets"][secret[1]] = body["properties"]["value"]
        require(secret[1] in state["secrets"], 'Not Found({"error": {"code": "ResourceNotFound"}})')
        return {"name": secret[1]}
    return graph(state, method, url.removeprefix("https://graph.microsoft.com/v1.0/applications"), body)


def make_principal(state, _):
    require(not state["principal"], "The service principal exists.")
    state["principal"] = True
    state["changes"].append("principal")


def deploy(state, options):
    require(Path(options["parameters"]) == Path("infra/release.bicepparam"), "Unknown template.")
    require({"conserje-token-key", "conserje-hr-secret"} <= state["secrets"].keys(), "Unable to fetch a secret.")
    state["job"] = {"stage": os.environ["RELEASE_STAGE"], "image": os.environ["SERVICE_APP_IMAGE_NAME"]}


def start(state, options):
    require(state["job"] and options["name"] == "conserje-setup", "No such job.")
    state["job"]["ran"] = True
    return {"name": "conserje-setup-abc"}


def offered(*_):
    return [{"model": {"name": name, "version": version, "skus": skus(name)}} for name, version in MODELS.items()]


def skus(name):
    tuned = [{"name": sku, "usageName": f"{name}-finetune"} for sku in ("GlobalStandard", "DataZoneStandard")]
    return [{"name": "GlobalStandard", "usageName": name}, *tuned]


def quotas(state, _):
    limits = dict.fromkeys(MODELS, state["quota"]) | {f"{name}-finetune": 0 for name in MODELS}
    return [{"name": {"value": name}, "limit": limit} for name, limit in limits.items()]


COMMANDS = {
    "rest": rest,
    "account show": lambda state, options: {"tenantId": state["tenant" if options else "signed_in_tenant"]},
    "cognitiveservices model list": offered,
    "cognitiveservices usage list": quotas,
    "ad app show": lambda state, _: state["app"],
    "ad app permission list-grants": lambda state, _: [{"consentType": "AllPrincipals", "scope": state["granted"]}],
    "ad sp show": lambda *_: [{"id": f"id-{name}", "value": name} for name in [*GRAPH_SCOPES.split(), "Files.Read"]],
    "ad sp list": lambda state, _: [{"appId": CLIENT}] * state["principal"],
    "ad sp create": make_principal,
    "deployment group create": deploy,
    "containerapp job start": start,
    "containerapp job execution show": lambda state, _: {"properties": {"status": state["job_ends"]}},
}


def main(tool, *arguments):
    state = json.loads(STATE.read_text())
    if tool == "azd":
        require(arguments[:2] == ("env", "set"), "Unknown command.")
        state["environment"][arguments[2]] = arguments[3]
    else:
        require(arguments[-3:] == ("--only-show-errors", "--output", "json"), "Only JSON is expected.")
        first = next(n for n, word in enumerate(arguments) if word.startswith("--"))
        pairs = zip(arguments[first:-3:2], arguments[first + 1 : -3 : 2], strict=True)
        result = COMMANDS[" ".join(arguments[:first])](state, {name[2:]: value for name, value in pairs})
        print("" if result is None else json.dumps(result))
    STATE.write_text(json.dumps(state))


if __name__ == "__main__":
    main(*sys.argv[1:])
