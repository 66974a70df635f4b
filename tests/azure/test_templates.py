import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

from app.core.records import Event
from app.settings import Settings, load_settings
from app.wiring import azure
from plugins.office.entra import SCOPES
from tests.azure.bicep import INFRA
from tests.azure.provisioned import FROM_AZD, OUTPUTS, Release

ROOT = INFRA.parent
SETTINGS = {f"CONSERJE_{name.upper()}" for name in Settings.model_fields}
NOT_FOR_A_DEPLOYMENT = {
    "set by the image": "TESSERACT",
    "the embedded runtime": "HOME CACHE THREADS",
    "keys, which the identity replaces": "MODEL_KEY EMBEDDING_KEY SEARCH_KEY OCR_KEY CLIENT_SECRET",
    "what Foundry and CHAT_MODEL replace": "MODEL_URL EMBEDDING_URL SPECIALIST_MODEL",
    "Microsoft's own addresses": "AUTHORITY GRAPH_URL TEAMS_TOKEN_URL TEAMS_METADATA_URL",
    "tied to the containers' grace period": "DRAIN_SECONDS",
}


@pytest.fixture(scope="module")
def main(bicep):
    return bicep.run("build", "main.bicep")


@pytest.fixture(scope="module")
def with_everything(bicep):
    options = {"HR_SERVER": "true", "SAMPLE_COMPANY": "true", "VAULT_SETTINGS": "CONSERJE_DATA_URL, MCP_TOKEN"}
    options |= {"JUDGE_DEPLOYMENT": "judge", "SUPERVISOR_DEPLOYMENT": "planner", "RESTORED_DATABASE_HOST": "restored"}
    options |= {"OCR_ENDPOINT": "https://ocr.test"}
    return Release.compile(bicep, RELEASE_STAGE="setup", **options, **{name: f"chosen {name}" for name in SETTINGS})


def resources(template):
    listed = template["resources"]
    for resource in listed.values() if isinstance(listed, dict) else listed:
        nested = resource.get("properties", {}).get("template", {})
        yield from resources(nested) if resource["type"] == "Microsoft.Resources/deployments" else [resource]


def test_azure_yaml_matches_its_schema():
    project = yaml.safe_load((ROOT / "azure.yaml").read_text())
    jsonschema.validate(project, json.loads((Path(__file__).parent / "schemas/azure.yaml.json").read_text()))
    (service,) = project["services"].values()
    assert service["host"] == "containerapp"  # the schema takes any word
    assert (INFRA / f"{service['module']}.bicepparam").exists() and (ROOT / service["docker"]["path"]).exists()


def test_only_foundry_goes_unchecked(main, release):
    untyped = r'Warning BCP081: Resource type "Microsoft\.CognitiveServices/accounts(/deployments|/projects)?@'
    assert [line for line in main[1] + release.diagnostics if not re.search(untyped, line)] == []


def test_azd_supplies_every_parameter(main):
    supplied = json.loads((INFRA / "main.parameters.json").read_text())["parameters"]
    declared = main[0]["parameters"]
    assert supplied.keys() == declared.keys()
    for name, parameter in declared.items():
        variable, _, default = supplied[name]["value"][2:-1].partition("=")
        assert default or variable in FROM_AZD or parameter["defaultValue"] == "", name
        assert not default or default in parameter.get("allowedValues", [default]), name
        assert f"`{variable}`" in (ROOT / "docs/deploy.md").read_text(), f"{variable} is not documented"


def test_the_other_tests_use_the_real_outputs(main):
    assert main[0]["outputs"].keys() == OUTPUTS.keys()


def test_the_app_gets_every_setting_that_it_needs(release, monkeypatch):
    for name, value in release.environment.items():
        monkeypatch.setenv(name, value)
    settings = load_settings()
    assert settings.entra and settings.teams and settings.token_key and not settings.sample
    assert settings.azure_identity == settings.teams_app_id == OUTPUTS["APP_CLIENT_ID"]
    assert settings.public_url == f"https://{release.resource('conserje')['name']}.{OUTPUTS['APP_DOMAIN']}"
    assert settings.model and settings.embedding_model and settings.search_endpoint and settings.insights_connection
    assert azure.foundry(settings, signer := object()) and azure.database_password(settings.database_url, signer)
    assert "sslmode=verify-full" in settings.database_url and not settings.telemetry_content


def test_the_app_ignores_none_and_an_operator_can_reach_the_rest(with_everything):
    left_out = {f"CONSERJE_{name}" for names in NOT_FOR_A_DEPLOYMENT.values() for name in names.split()}
    names = [variable["name"] for variable in with_everything.parameters["env"]]
    assert sorted(names) == sorted((SETTINGS - left_out) | {"MCP_TOKEN"})


def test_options_reach_the_app(with_everything):
    variables, parameters = with_everything.environment, with_everything.parameters
    assert (variables["CONSERJE_SAMPLE"], variables["CONSERJE_JUDGE_MODEL"]) == ("true", "judge")
    assert variables["CONSERJE_PILOT"] == "chosen CONSERJE_PILOT" and "@restored/" in variables["CONSERJE_DATABASE_URL"]
    assert (
        variables["CONSERJE_HR_URL"]
        == f"https://{with_everything.resource('conserje-hr')['name']}.internal.apps.test/mcp"
    )
    assert variables["CONSERJE_DATA_URL"].endswith("https://vault.test/secrets/conserje-data-url")
    assert (parameters["stage"], parameters["hrServer"]) == ("setup", True)


def test_each_model_gets_an_effort_that_it_takes(bicep, release):
    first_gpt_5 = Release.compile(bicep, CHAT_DEPLOYMENT="gpt-5-mini")
    assert [one.environment["CONSERJE_REASONING_EFFORT"] for one in (release, first_gpt_5)] == ["none", "minimal"]


def test_no_key_is_read_and_none_would_work(main, release):
    assert not re.search(r"list\w*(Keys|Credentials|Secrets)\(", json.dumps([main[0], release.template]))
    properties = {one["type"]: one.get("properties") for one in resources(main[0])}
    accounts = [one for one in resources(main[0]) if one["type"] == "Microsoft.CognitiveServices/accounts"]
    assert [one["properties"]["disableLocalAuth"] for one in accounts] == [True, True]
    assert properties["Microsoft.Search/searchServices"]["disableLocalAuth"] is True
    assert properties["Microsoft.Insights/components"]["DisableLocalAuth"] is True
    assert properties["Microsoft.ContainerRegistry/registries"]["adminUserEnabled"] is False
    assert properties["Microsoft.BotService/botServices"]["msaAppType"] == "UserAssignedMSI"  # Bicep takes any word


def test_each_role_holds_on_one_resource_and_only_setup_administers(main, release):
    assignments = [one for one in resources(main[0]) if one["type"] == "Microsoft.Authorization/roleAssignments"]
    assert len(assignments) == 6 and all("scope" in one for one in assignments)
    holders = [one["name"] for one in resources(release.template) if "setupIdentityId" in json.dumps(one)]
    assert holders == ["conserje-setup"]
    assert not [one for one in resources(main[0]) if one["type"].endswith("/administrators")]  # it would race


def test_consent_is_asked_for_exactly_what_is_used():
    assert set(json.loads((INFRA / "graph-scopes.json").read_text())) == {
        "openid",
        "profile",
        "offline_access",
        *SCOPES,
    }


@pytest.mark.parametrize("query", sorted((INFRA / "queries").iterdir()), ids=lambda path: path.stem)
def test_queries_ask_for_what_is_sent(query):
    sent = {name: set(Event.model_fields) for name in ("proposal", "run", "tool_call")}
    for source in (ROOT / "app").rglob("*.py"):
        for name, arguments in re.findall(r'telemetry\.event\(\s*"(\w+)",(.*)', source.read_text(encoding="utf-8")):
            sent[name] = set(re.findall(r"(\w+)=", arguments))
    text = query.read_text()
    for name in re.findall(r'name == "conserje\.(\w+)"', text):
        assert set(re.findall(r'customDimensions(?:\.|\[")(\w+)', text)) <= sent[name]
    assert query.name in (INFRA / "modules/monitoring.bicep").read_text()
