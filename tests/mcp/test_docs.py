import re
import shlex
from pathlib import Path

from tests.support.team import Harness

PAGE = Path(__file__).parents[2] / "docs" / "add-a-specialist.md"


async def test_the_page_adds_a_specialist_in_under_thirty_lines(resources, tmp_path):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL))
    assert len(blocks["toml"].splitlines()) < 30
    (tmp_path / "team.toml").write_text(blocks["toml"], "utf-8")
    (tmp_path / "parking.py").write_text(blocks["python"], "utf-8")
    reserve, look = (shlex.split(line)[2] for line in blocks["sh"].splitlines() if line.startswith("conserje ask"))

    team = Harness(resources, "small", team=tmp_path / "team.toml")
    team.model.says("parking", {"day": "Wednesday"})
    proposed = await team.ask(reserve)
    assert (proposed.status, proposed.specialists) == ("needs_approval", ("parking",))
    assert "12 of 12" in (await team.ask(look)).answer
    assert "reserved for Elena Navarro" in (await team.approve(proposed.proposals[0])).receipt.summary
    assert "11 of 12" in (await team.ask(look)).answer
