import pytest

from app.core.teamfile import read_team
from app.settings import Settings
from app.wiring.plugins import BUILT_IN, Plugins, load_roster
from plugins.base import Action
from plugins.base.errors import Misconfigured

ONE = '[specialists.a]\npurpose = "A."\n'
FLOW = ONE + '[workflows.w]\npurpose = "W."\ntasks = [%s]\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('fallback = "b"\n' + ONE, "fallback: unknown specialist 'b'"),
        (ONE + 'plugin = "data"\nreads = ["drop"]', "specialists.a.tools: unknown tool 'drop'"),
        (ONE + 'plugin = "sap"', "specialists.a.plugin: unknown plugin 'sap'"),
        (ONE + ONE, r"twice \(at line 3"),
        (ONE + ONE.replace(".a", ".A"), "specialists: 'a' is a duplicate"),
        (ONE + 'plugin = "office"\ntools = ["send_mail"]\nread_only = true', "a.tools: 'send_mail' is a write"),
        (ONE + 'plugin = "office"\nreads = ["send_mail"]', "a.reads: 'send_mail' writes"),
        (ONE + 'team = "team.toml"', "a cycle: team.toml -> team.toml"),
        (ONE + 'prompt = "absent.md"', "specialists.a.prompt: cannot read"),
        (ONE + 'purpsoe = "x"', "specialists.a.purpsoe: Extra inputs"),
        (ONE + "[limits]\nsteps = 0", "limits.steps: Input should be greater than 0"),
        (FLOW % '{id = "x", specialist = "b"}', "workflows.w.tasks.x: unknown specialist 'b'"),
        (
            FLOW % '{id = "x", specialist = "a", needs = ["y"]}, {id = "y", specialist = "a", needs = ["x"]}',
            "w.tasks: a cycle",
        ),
        (FLOW % '{id = "x", specialist = "a", writes = ["send_mail"]}', "x.writes: unknown write tool"),
        (
            'extends = "default"\n[specialists.data]\npurpose = "Mine."\nplugin = "data"',
            "specialists.data: a duplicate name",
        ),
        ('specialists = "all"', "specialists: write each one as a table"),
        ("", "specialists: Field required"),
    ],
)
def test_a_mistake_is_reported_with_its_place(tmp_path, text, message):
    (path := tmp_path / "team.toml").write_text(text)
    with pytest.raises(Misconfigured, match=message):
        read_team(path, BUILT_IN)


def test_a_team_can_extend_the_shipped_one_key_by_key(tmp_path):
    text = '\ufeffextends = "default"\r\n[limits]\r\nsteps = 5\r\n[specialists.data]\r\nautonomy = "high"\r\n' + ONE
    (path := tmp_path / "team.toml").write_text(text, encoding="utf-8")
    roster = read_team(path, BUILT_IN)
    assert list(roster.specialists) == ["documents", "data", "actions", "leave", "escalations", "a"]
    assert (roster.limits.steps, roster.specialists["data"].autonomy) == (5, "high")
    assert roster.specialists["data"].reads == ("metric", "select")


def test_outside_the_sample_a_specialist_with_no_system_is_off():
    roster = load_roster(Settings(sample=False))
    assert (list(roster.specialists), roster.workflows) == (["documents", "actions", "escalations"], {})


async def test_the_known_toolsets_are_those_of_the_real_plugins(resources):
    plugins = Plugins(resources, load_roster(resources.settings))
    for name, post in plugins.roster.specialists.items():
        tools, known = await (await plugins.of(name)).tools(), BUILT_IN[post.plugin]
        assert {tool.name: isinstance(tool, Action) for tool in tools} == dict.fromkeys(
            known.reads, False
        ) | dict.fromkeys(known.writes, True)


def test_taking_a_write_away_takes_the_inherited_workflow_that_needs_it(tmp_path):
    path = tmp_path / "team.toml"
    path.write_text('extends = "default"\n[specialists.actions]\ntools = ["agenda", "send_mail"]\nreads = ["agenda"]')
    assert set(read_team(path, BUILT_IN).workflows) == {"monthly_spend_report", "within_limit", "on_my_salary"}
