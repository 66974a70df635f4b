import json
import subprocess
import sys
import zipfile
from urllib.parse import quote_plus

import pytest
import yaml

from infra.hooks.__main__ import HOOKS
from infra.hooks.registration import BOT_TOKEN_SERVICE
from infra.hooks.release import JOB_SECONDS
from tests.azure import fake_az
from tests.azure.bicep import INFRA
from tests.azure.fake_az import CHAT, EARLIER, EMBEDDING
from tests.azure.provisioned import FROM_AZD, OUTPUTS

TENANT = OUTPUTS["AZURE_TENANT_ID"]


class Azd:
    """Runs the hooks as azd would, on a Python that has no packages."""

    def __init__(self, folder):
        self.folder, self.chosen = folder, {"CONSERJE_OPERATORS": "it@contoso.test"}
        for tool in ("az", "azd"):
            (folder / tool).write_text(f'#!/bin/sh\nexec "{sys.executable}" -IS "{fake_az.__file__}" {tool} "$@"\n')
            (folder / tool).chmod(0o755)
        (folder / fake_az.STATE).write_text(json.dumps(fake_az.initial(TENANT)))

    @property
    def state(self):
        return json.loads((self.folder / fake_az.STATE).read_text())

    def arrange(self, **facts):
        (self.folder / fake_az.STATE).write_text(json.dumps(self.state | facts))

    def hook(self, name):
        variables = FROM_AZD | ({} if name == "preprovision" else OUTPUTS) | self.state["environment"] | self.chosen
        variables |= {"PATH": str(self.folder), "PYTHONPATH": str(INFRA.parent)}
        command = [sys.executable, "-S", "-m", "infra.hooks", name]
        return subprocess.run(command, cwd=self.folder, env=variables, capture_output=True, text=True)

    def up(self, hooks=HOOKS):
        results = [self.hook(name) for name in hooks]
        assert [result.stderr for result in results if result.returncode] == []
        return "".join(result.stdout for result in results)

    def refusal(self, name):
        result = self.hook(name)
        assert result.returncode == 1 and len(result.stderr.splitlines()) == 1, result.stderr
        return result.stderr


@pytest.fixture
def azd(tmp_path):
    return Azd(tmp_path)


def test_azure_yaml_runs_every_hook_on_both_systems():
    project = yaml.safe_load((INFRA.parent / "azure.yaml").read_text())
    hooks = project["hooks"] | project["services"]["app"]["hooks"]
    assert hooks.keys() == HOOKS.keys()
    for name, systems in hooks.items():
        assert [systems[system]["run"].partition(" ")[2] for system in ("posix", "windows")] == [
            f"-m infra.hooks {name}"
        ] * 2


def test_a_second_run_changes_nothing(azd):
    said, state = azd.up(), azd.state
    package = (path := azd.folder / ".azure/test/conserje-teams.zip").read_bytes()
    assert said.endswith(azd.up()) and (azd.state, path.read_bytes()) == (state, package)

    app = state["app"]
    assert state["environment"]["CONSERJE_CLIENT_ID"] == app["appId"] and state["principal"]
    assert "https://conserje.apps.test/auth/callback" in app["web"]["redirectUris"]
    asked = {access["id"] for access in app["requiredResourceAccess"][0]["resourceAccess"]}
    assert asked == {"id-Sites.Selected", "role-Sites.Selected", *(f"id-{s}" for s in fake_az.GRAPH_SCOPES.split())}
    assert len(app["api"]["preAuthorizedApplications"]) == 3 and "passwordCredentials" not in app
    assert [federation["subject"] for federation in state["federations"].values()] == [
        OUTPUTS["APP_PRINCIPAL_ID"],
        f"/eid1/c/pub/t/EREREREREUGBEREREREREQ/a/{BOT_TOKEN_SERVICE}/{OUTPUTS['BOT_SUBJECT']}",
    ]
    assert state["job"] == {"stage": "setup", "image": FROM_AZD["SERVICE_APP_IMAGE_NAME"], "ran": True}
    sign_on = json.loads(zipfile.ZipFile(path).read("manifest.json"))["webApplicationInfo"]
    assert sign_on["id"] == app["appId"] and sign_on["resource"] in app["identifierUris"]
    assert f"adminconsent?client_id={app['appId']}&redirect_uri={quote_plus(app['web']['redirectUris'][0])}" in said
    assert not any(secret in said for secret in state["secrets"].values())
    assert [file.name for file in path.parent.iterdir()] == [path.name]


def test_a_supplied_registration_keeps_what_it_has(azd):
    theirs = {"resourceAppId": "payroll", "resourceAccess": [{"id": "read", "type": "Scope"}]}
    app = fake_az.blank_app() | {"requiredResourceAccess": [theirs], "groupMembershipClaims": "ApplicationGroup"}
    app["web"]["redirectUris"] = ["https://intranet.test/"]
    azd.arrange(app=app, granted=fake_az.GRAPH_SCOPES, environment={"CONSERJE_CLIENT_ID": app["appId"]})
    assert "adminconsent" not in azd.up(["preprovision", "postprovision", "postdeploy"])
    app = azd.state["app"]
    assert app["requiredResourceAccess"][0] == theirs and app["groupMembershipClaims"] == "ApplicationGroup"
    assert app["web"]["redirectUris"][0] == "https://intranet.test/" and len(app["web"]["redirectUris"]) == 3


def test_a_new_identity_replaces_the_trusted_one(azd):
    azd.up(["preprovision", "postprovision"])
    azd.chosen["APP_PRINCIPAL_ID"] = "another"
    azd.up(["postprovision"])
    assert [one["subject"] for one in azd.state["federations"].values() if one["name"].endswith("app")] == ["another"]


def test_someone_who_may_not_register_apps_is_told_what_to_ask_for(azd):
    azd.arrange(may_register=False)
    assert "azd env set CONSERJE_CLIENT_ID" in azd.refusal("preprovision")
    azd.arrange(app=fake_az.blank_app(), environment={"CONSERJE_CLIENT_ID": fake_az.CLIENT})
    assert "registration.json" in azd.up()
    wanted = json.loads((azd.folder / ".azure/test/registration.json").read_text())
    assert len(wanted["federatedIdentityCredentials"]) == 2 and azd.state["app"] == fake_az.blank_app()


@pytest.mark.parametrize(
    ("chosen", "facts", "remedy"),
    [
        ({}, {"signed_in_tenant": "other"}, "az account set"),
        ({}, {"quota": {}}, "No current chat model has free quota there"),
        ({}, {"used": {CHAT: 900}}, "is 100. Lower CHAT_CAPACITY from 200"),
        ({}, {"used": {EMBEDDING: 1000}}, f"{EMBEDDING}:1 as GlobalStandard is 0"),
        ({}, {"deprecated": [CHAT]}, "is deprecated"),
        ({"CHAT_CAPACITY": "200k"}, {}, "whole number"),
        ({"CHAT_SKU": "DataZoneStandard"}, {}, "is not offered as DataZoneStandard"),
        ({"JUDGE_MODEL": "gpt-5.4"}, {}, "name:version"),
        ({"NETWORK_RANGE": "10.0.0.0/24"}, {}, "/22"),
        ({"PEER_NETWORK_ID": "/x"}, {}, "NETWORK_RANGE"),
        ({"CONSERJE_DATA_URL": "postgresql://reader:hunter2@db/erp"}, {}, "vault"),
        ({"MODEL_LOCATION": "sweden&central"}, {}, "cannot be passed"),
    ],
)
def test_a_mistake_stops_it_before_anything_is_made(azd, chosen, facts, remedy):
    azd.chosen |= chosen
    azd.arrange(**facts)
    assert remedy in (said := azd.refusal("preprovision")) and "hunter2" not in said
    assert azd.state["changes"] == []


def test_with_no_quota_it_names_the_current_models_that_have_some(azd):
    azd.arrange(quota={EARLIER: 500, "gpt-4o": 500, EMBEDDING: 500})
    assert azd.refusal("preprovision").endswith(f"can be: {EARLIER}:2026-03-17 as GlobalStandard (500 free).\n")
    azd.chosen["CHAT_MODEL"] = f"{EARLIER}:2026-03-17"
    azd.up(["preprovision"])


def test_a_running_deployment_keeps_its_model_and_the_quota_that_it_holds(azd):
    running = {EARLIER: 200, EMBEDDING: 120}
    azd.arrange(deployments=running, quota=running | {EARLIER: 300}, deprecated=[EARLIER])
    azd.chosen["CHAT_DEPLOYMENT"] = EARLIER
    assert "being retired" in azd.up(["preprovision"])
    assert azd.state["environment"]["CHAT_MODEL"] == f"{EARLIER}:2026-03-17"
    azd.chosen["CHAT_CAPACITY"] = "300"
    azd.up(["preprovision"])
    azd.chosen["CHAT_CAPACITY"] = "301"
    assert "is 300" in azd.refusal("preprovision")


def test_the_administrator_is_appointed_once_the_database_is_ready(azd):
    azd.up(["preprovision"])
    azd.arrange(database=["Bad Request(RequestDisallowedByPolicy)"])
    assert "RequestDisallowedByPolicy" in azd.refusal("postprovision")
    azd.arrange(database=["Updating", fake_az.NOT_ACCESSIBLE, "accepted, then failed"])
    azd.up(["postprovision", "postpublish"])
    identity = {"principalName": OUTPUTS["SETUP_NAME"], "principalType": "ServicePrincipal", "tenantId": TENANT}
    assert azd.state["administrators"] == {OUTPUTS["SETUP_PRINCIPAL_ID"]: identity}


def test_azd_up_allows_for_the_build_and_every_try_of_the_setup_job():
    steps = yaml.safe_load((INFRA.parent / "azure.yaml").read_text())["workflows"]["up"]["steps"]
    assert int(steps[-1]["azd"].partition("--timeout")[2]) >= JOB_SECONDS + 20 * 60


def test_a_failed_setup_or_a_missing_secret_stops_the_release(azd):
    azd.up(["preprovision", "postprovision"])
    azd.arrange(job_ends="Failed")
    assert "Execution history > conserje-setup-abc" in azd.refusal("postpublish")
    azd.chosen["VAULT_SETTINGS"] = "CONSERJE_DATA_URL"
    assert "conserje-data-url" in azd.refusal("postpublish")
