"""The schema is an unmodified copy from microsoft/json-schemas, commit f891f5bf, under json-schemas.LICENSE."""

import json
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import typer
from jsonschema import Draft4Validator
from typer.testing import CliRunner

from app.channels.cli.teams import commands
from tests.support.connector import APP_ID

SCHEMA = json.loads(Path(__file__).with_name("MicrosoftTeams.v1.23.schema.json").read_text("utf-8-sig"))
CLIENT_ID = "c11e0000-0000-4000-8000-000000000002"


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CONSERJE_TEAMS_APP_ID", APP_ID)
    monkeypatch.setenv("CONSERJE_CLIENT_ID", CLIENT_ID)
    (conserje := typer.Typer()).add_typer(commands)

    def build(*options):
        result = CliRunner().invoke(conserje, ["teams", "package", "--json", *options])
        return result.exit_code, json.loads(result.stdout)

    return build


def test_the_package_matches_the_schema_and_allows_single_sign_on(build):
    status, made = build("--url", "https://conserje.example.com", "--company", "Almendra, S.L.")
    with zipfile.ZipFile(made["path"]) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(files["manifest.json"])
    assert (status, [error.message for error in Draft4Validator(SCHEMA).iter_errors(manifest)]) == (0, [])
    assert manifest["webApplicationInfo"] == {"id": CLIENT_ID, "resource": f"api://botid-{APP_ID}"}
    assert manifest["validDomains"] == ["token.botframework.com", "conserje.example.com"]
    sizes = {kind: struct.unpack(">II", files[name][16:24]) for kind, name in manifest["icons"].items()}
    assert sizes == {"color": (192, 192), "outline": (32, 32)}
    spanish = json.loads(files[manifest["localizationInfo"]["additionalLanguages"][0]["file"]])
    assert len(spanish["description.short"]) <= 80


@pytest.mark.parametrize(
    ("option", "value", "named"),
    [
        ("--url", "", "CONSERJE_PUBLIC_URL"),
        ("--url", "http://conserje.example.com", "https://"),
        ("--app-id", "bot", "GUID"),
        ("--name", "x" * 31, "30 characters"),
        ("--version", "0.1", "1.0.0"),
        ("--output", "missing/app.zip", "missing"),
    ],
)
def test_a_bad_option_is_named_and_nothing_is_written(build, tmp_path, option, value, named):
    status, reply = build("--url", "https://conserje.example.com", option, value)
    assert (status, list(tmp_path.iterdir())) == (1, [])
    assert named in reply["error"]["message"]


def test_the_builder_needs_only_the_standard_library():
    subprocess.run(
        [sys.executable, "-S", "-c", "import app.channels.teams.package"], cwd=Path(__file__).parents[2], check=True
    )
