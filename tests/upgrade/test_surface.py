"""Routes, commands, flags, settings and file formats may gain things. They may lose none, and require nothing new."""

import json

from app.core.teamfile import read_team
from app.evals import actions, retrieval
from app.evals.cases import read_cases
from app.evals.sql import run as sql
from app.wiring.plugins import BUILT_IN
from plugins.data.catalog import load_catalog
from tests.upgrade import surface
from tests.upgrade.release import RELEASED

PROMISED = json.loads((RELEASED / "surface.json").read_bytes())


def broken(promised, current):
    faults = [f"{name} is gone" for name in promised.keys() - current.keys()]
    for name in promised.keys() & current.keys():
        then, now = promised[name], current[name]
        faults += [f"{name} has lost {one}" for one in then["has"] if one not in now["has"]]
        faults += [f"{name} now requires {one}" for one in now["requires"] if one not in then["requires"]]
    return faults


async def test_the_routes(site):
    assert not broken(PROMISED["routes"], surface.routes((await site.client.get("/openapi.json")).json()))


def test_the_commands_and_their_flags():
    assert not broken(PROMISED["commands"], surface.commands())


def test_the_settings():
    assert not broken(PROMISED["settings"], surface.settings())


def test_a_team_file_loads():
    team = read_team(RELEASED / "team.toml", BUILT_IN)
    posts = team.configs()
    assert posts.keys() >= {"documents", "data", "actions", "leave", "parking", "fleet", "building.rules"}
    assert (posts["parking"].writes, posts["parking"].small_instructions) == (("reserve_space",), "Fill in the day.\n")
    assert (posts["documents"].autonomy, team.limits.model_calls) == ("low", 12)
    assert [task.id for task in team.workflows["visit"].tasks] == ["rules", "space", "tell"]
    assert team.sensitive["fraud"].terms == ("embezzl",)


def test_a_team_file_may_still_name_every_built_in_tool():
    released = {
        "documents": "search",
        "data": "metric select",
        "office": "find_person read_mail agenda free_slots send_mail reply_mail create_event move_event cancel_event",
        "leave": "leave_balance leave_status team_calendar check_leave request_leave cancel_leave decide_leave",
    }
    for plugin, tools in released.items():
        assert set(tools.split()) <= {*BUILT_IN[plugin].reads, *BUILT_IN[plugin].writes}


def test_a_catalog_loads():
    catalog = load_catalog(RELEASED / "catalog.toml")
    assert catalog.metrics["spend"].table == "expenses"
    assert catalog.tables["salaries"].restricted
    assert catalog.dimensions["department"].column == "departments.name"


def test_evaluation_cases_load():
    assert len(read_cases(RELEASED / "cases.jsonl")) == 9
    assert sql.read_cases(RELEASED / "sql_cases.jsonl")[0].golds
    assert [case.tool for case in actions.cases(RELEASED / "action_cases.toml")] == ["send_mail", "create_event"]
    assert retrieval.read_cases(RELEASED / "retrieval_cases.jsonl")[1].citations[0].page == 2
