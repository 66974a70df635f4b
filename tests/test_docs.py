"""The manual against the product."""

import re
from pathlib import Path

import pytest
from typer.main import get_command

from app.channels.cli import app
from app.core.roster import Limits
from app.core.teamfile import read_team
from app.evals.cases import Case
from app.settings import Settings
from app.wiring.plugins import BUILT_IN

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def page(name):
    return PAGES[ROOT / "docs" / name]


def block(name, language):
    return re.search(rf"```{language}\n(.*?)```", page(name), re.DOTALL)[1]


def anchors(text):
    return {
        re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"^#+ (.*)", text, re.MULTILINE)
    }


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_every_link_leads_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[path]):
        linked = (path.parent / target).resolve() if target else path
        assert linked.exists() and (not anchor or anchor in anchors(PAGES[linked])), f"{target}#{anchor}"


def test_the_readme_lists_every_page():
    assert [path.name for path in list(PAGES)[1:] if f"docs/{path.name}" not in PAGES[ROOT / "README.md"]] == []


def test_every_command_and_setting_is_documented():
    assert [name for name in get_command(app).commands if f"`{name}`" not in page("interface.md")] == []
    manual = "".join(PAGES.values())
    assert [name for name in Settings.model_fields if f"CONSERJE_{name.upper()}" not in manual] == []


def test_the_examples_are_valid(tmp_path):
    (tmp_path / "team.toml").write_text(block("team.md", "toml"), encoding="utf-8")
    roster = read_team(tmp_path / "team.toml", BUILT_IN)
    assert "4411" in roster.sensitive["harassment"].referral.es and roster.sensitive["harassment"].terms
    assert Case.model_validate_json(block("evaluation.md", "json")).quotes


def test_the_stated_limits_are_the_defaults():
    for name, value in Limits():
        assert f"| `{name}` | {'none' if value is None else format(value, ',.0f')} |" in page("team.md")
