"""What goes with each new image: the database's roles and migrations before it, and the Teams package after."""

import time
from pathlib import Path
from urllib.parse import urlencode

from app.channels.teams.package import Listing, package
from infra.hooks.registration import graph_scopes
from infra.hooks.tools import HookError, az, az_quietly, folder, given, output

JOB = "conserje-setup"
POLL_SECONDS = 10
JOB_SECONDS = 1900
"""The job's three tries."""
_ENDED = ("Succeeded", "Failed", "Stopped", "Degraded")
_LISTING = ("name", "company", "privacy_url", "terms_url", "version")


def set_up_database() -> None:
    """As a job in Azure: only there is the database within reach, and only the job holds its administrator."""
    place = ("--subscription", output("AZURE_SUBSCRIPTION_ID"), "--resource-group", output("AZURE_RESOURCE_GROUP"))
    print(f"Setting up the database with {output('SERVICE_APP_IMAGE_NAME')}", flush=True)
    parameters = str(Path("infra", "release.bicepparam"))
    job = (*place, "--name", JOB)
    az_quietly("deployment", "group", "create", *job, "--parameters", parameters, RELEASE_STAGE="setup")
    execution = az("containerapp", "job", "start", *job)["name"]
    if (status := _outcome((*job, "--job-execution-name", execution))) != "Succeeded":
        raise HookError(
            f"The setup job ended as {status}, so nothing new was released. Its log is in the Azure portal, under "
            f"{place[3]} > {JOB} > Execution history > {execution}. Then run `azd up`."
        )


def _outcome(execution: tuple[str, ...]) -> str:
    deadline = time.monotonic() + JOB_SECONDS
    while time.monotonic() < deadline:
        status: str = az("containerapp", "job", "execution", "show", *execution)["properties"]["status"]
        if status in _ENDED:
            return status
        time.sleep(POLL_SECONDS)
    return "unfinished"


def package_for_teams() -> None:
    listing = {"app_id": output("APP_CLIENT_ID"), "client_id": output("CONSERJE_CLIENT_ID"), "url": _url()}
    listing |= {name: value for name in _LISTING if (value := given(f"TEAMS_{name.upper()}"))}
    try:
        made = package(Listing(**listing))
    except ValueError as error:
        raise HookError(f"The Teams package cannot be built: {error} Correct TEAMS_* with `azd env set`.") from error
    (folder() / "conserje-teams.zip").write_bytes(made)


def summarise() -> None:
    client, group = output("CONSERJE_CLIENT_ID"), output("AZURE_RESOURCE_GROUP")
    # With no address to return to, Entra may pick the Bot token service's.
    query = urlencode({"client_id": client, "redirect_uri": f"{_url()}/auth/callback"})
    consent = f"https://login.microsoftonline.com/{output('AZURE_TENANT_ID')}/adminconsent?{query}"
    steps = [f"Grant consent for {', '.join(missing)}: {consent}"] if (missing := _unconsented(client)) else []
    steps.append(f"Upload {folder() / 'conserje-teams.zip'} in the Teams admin centre, if it is new or has changed.")
    steps.append(f'Check everything: az containerapp exec -g {group} -n conserje --command "conserje doctor"')
    print(f"Conserje is at {_url()}", *(f"{number}. {step}" for number, step in enumerate(steps, 1)), sep="\n")


def _unconsented(client: str) -> list[str]:
    try:
        grants = az("ad", "app", "permission", "list-grants", "--id", client)
    except HookError:  # whoever deploys need not be allowed to look
        grants = []
    granted = {scope for grant in grants if grant["consentType"] == "AllPrincipals" for scope in grant["scope"].split()}
    return [scope for scope in graph_scopes() if scope not in granted]


def _url() -> str:
    return f"https://conserje.{output('APP_DOMAIN')}"
