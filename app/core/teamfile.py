"""Reading a team file. Every mistake is reported at start, with its place."""

import tomllib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from app.core.prompts import SHIPPED_TEAM
from app.core.roster import ANY_TOOL, Roster, SpecialistConfig, Workflow
from plugins.base import DECLINE, REPORT
from plugins.base.errors import Misconfigured

DEFAULT_TEAM = SHIPPED_TEAM / "team.toml"
_TABLES = ("specialists", "workflows", "sensitive", "limits")
_RESERVED = ("supervisor", "verifier", "judge", "critic")

Table = dict[str, Any]


@dataclass(frozen=True)
class Toolset:
    """What a built-in plugin offers, known without starting it."""

    reads: tuple[str, ...]
    writes: tuple[str, ...] = ()


class _Mistake(Exception):
    def __init__(self, place: str, problem: str) -> None:
        super().__init__(f"{place}: {problem}")


def read_team(path: Path, plugins: Mapping[str, Toolset], within: tuple[Path, ...] = ()) -> Roster:
    try:
        roster = Roster.model_validate(_resolved(path.resolve(), plugins, within))
        _check(roster, plugins)
    except ValidationError as error:
        first = error.errors()[0]
        raise Misconfigured(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from error
    except _Mistake as error:
        raise Misconfigured(f"{path}: {error}.") from error
    return roster


def _resolved(path: Path, plugins: Mapping[str, Toolset], within: tuple[Path, ...]) -> Table:
    """The file's table with every path followed, on top of the file that it extends."""
    if path in within:
        raise _Mistake("team", "a cycle: " + " -> ".join(file.name for file in (*within, path)))
    table, within = _toml(path, "team file"), (*within, path)
    for name, config in _section(table, "specialists").items():
        _follow_config(config, f"specialists.{name}", plugins, within)
    if (parent := table.pop("extends", None)) is None:
        return table
    base = DEFAULT_TEAM.resolve() if parent == "default" else (path.parent / str(parent)).resolve()
    return _merged(_resolved(base, plugins, within), table)


def _merged(base: Table, table: Table) -> Table:
    for name, config in _section(table, "specialists").items():
        if inherited := base.get("specialists", {}).get(name):
            if "purpose" in config and config.keys() & {"plugin", "mcp", "team"}:
                raise _Mistake(f"specialists.{name}", "a duplicate name: the extended team already has this specialist")
            config.update(
                inherited | config | ({} if config.keys() & {"mcp", "plugin"} else {"folder": inherited["folder"]})
            )
    for name, topic in _section(table, "sensitive").items():
        topic.update(base.get("sensitive", {}).get(name, {}) | topic)
    tables = {key: base.get(key, {}) | table[key] for key in _TABLES if isinstance(table.get(key), dict)}
    merged = base | table | tables
    # Taking a write away from a specialist takes the inherited workflows that use it along.
    lost = {name for name, one in base.get("workflows", {}).items() if not _can_run(one, merged["specialists"])}
    lost -= _section(table, "workflows").keys()
    return merged | {"workflows": {name: one for name, one in merged.get("workflows", {}).items() if name not in lost}}


def _can_run(workflow: Table, specialists: Table) -> bool:
    stages = workflow["tasks"] if isinstance(workflow.get("tasks"), list) else ()
    tools = ((stage.get("writes", ()), specialists.get(stage.get("specialist"), {}).get("tools")) for stage in stages)
    return all(tool in listed for writes, listed in tools if isinstance(listed, list) for tool in writes)


def _section(table: Table, key: str) -> dict[str, Table]:
    section = table.get(key, {})
    if not isinstance(section, dict) or not all(isinstance(entry, dict) for entry in section.values()):
        raise _Mistake(key, f"write each one as a table, [{key}.NAME]")
    return section


def _follow_config(config: Table, place: str, plugins: Mapping[str, Toolset], within: tuple[Path, ...]) -> None:
    folder = config["folder"] = within[-1].parent
    if "prompt" in config:
        prompt = folder / str(config.pop("prompt"))
        small = prompt.with_suffix(".small" + prompt.suffix)
        config["instructions"] = _text(prompt, f"{place}.prompt")
        config["small_instructions"] = _text(small, f"{place}.prompt") if small.exists() else None
    if isinstance(config.get("examples"), str):
        config["examples"] = _toml(folder / config["examples"], f"{place}.examples")
    elif isinstance(config.get("examples"), list):
        config["examples"] = {ANY_TOOL: config["examples"]}
    if "team" in config:
        config["team"] = read_team(folder / str(config["team"]), plugins, within)
    if "documents" in config:
        config["documents"] = folder / str(config["documents"])
    if "tools" not in config and "reads" in config and config.keys() & {"plugin", "mcp"}:
        config["tools"] = config["reads"]


def _text(path: Path, place: str) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise _Mistake(place, f"cannot read {path} ({error.strerror})") from error
    except UnicodeDecodeError as error:
        raise _Mistake(place, f"{path} is not UTF-8; save it as UTF-8") from error


def _toml(path: Path, place: str) -> Table:
    try:
        return tomllib.loads(_text(path, place))
    except tomllib.TOMLDecodeError as error:
        raise _Mistake(place, f"not valid TOML: {error}") from error


def _check(roster: Roster, plugins: Mapping[str, Toolset]) -> None:
    if not roster.specialists:
        raise _Mistake("specialists", "the team has none")
    _unique("specialists", [*_RESERVED, *(name.lower() for name in roster.specialists)])
    _known("fallback", "specialist", [roster.fallback] if roster.fallback else [], roster.specialists)
    for name, config in roster.specialists.items():
        _check_config(config, f"specialists.{name}", plugins)
        if config.consult:
            _known(f"specialists.{name}.consult", "specialist", [config.consult.specialist], roster.specialists)
            _known(f"specialists.{name}.consult.before", "tool", config.consult.before, config.writes)
    _acyclic("specialists.consult", {n: [p.consult.specialist] for n, p in roster.specialists.items() if p.consult})
    for name, workflow in roster.workflows.items():
        _check_workflow(workflow, f"workflows.{name}", roster)


def _check_config(config: SpecialistConfig, place: str, plugins: Mapping[str, Toolset]) -> None:
    if sum(source is not None for source in (config.plugin, config.mcp, config.team)) > 1:
        raise _Mistake(place, "give only one of plugin, mcp and team")
    if config.tools and not (config.plugin or config.mcp):
        raise _Mistake(f"{place}.tools", "no plugin or mcp server provides them")
    _unique(f"{place}.tools", [REPORT, DECLINE, *config.tools])
    if config.plugin is not None and not config.has_own_plugin:
        _known(f"{place}.plugin", "plugin", [config.plugin], plugins)
        toolset = plugins[config.plugin]
        _known(f"{place}.tools", "tool", config.tools, toolset.reads + toolset.writes)
        if writer := next((tool for tool in config.reads if tool in toolset.writes), None):
            raise _Mistake(f"{place}.reads", f"{writer!r} writes, and cannot be marked as a read")
    if config.documents and (config.plugin != "documents" or not config.documents.is_dir()):
        raise _Mistake(f"{place}.documents", 'must be an existing folder, and needs plugin = "documents"')
    _known(f"{place}.reads", "tool", config.reads, config.tools)
    _known(f"{place}.sequence", "tool", config.sequence, config.tools)
    if config.read_only and config.writes:
        raise _Mistake(f"{place}.tools", f"{config.writes[0]!r} is a write, and this specialist is read-only")


def _check_workflow(workflow: Workflow, place: str, roster: Roster) -> None:
    ids = [stage.id for stage in workflow.tasks]
    _unique(f"{place}.tasks", ids)
    for stage in workflow.tasks:
        here = f"{place}.tasks.{stage.id}"
        _known(here, "specialist", [stage.specialist], roster.specialists)
        _known(f"{here}.needs", "task", stage.needs, ids)
        _known(f"{here}.writes", "write tool", stage.writes, roster.specialists[stage.specialist].writes)
        _known(f"{here}.call", "write tool", stage.call[:1] if stage.call else (), stage.writes)
    _acyclic(f"{place}.tasks", {stage.id: stage.needs for stage in workflow.tasks})


def _known(place: str, kind: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise _Mistake(place, f"unknown {kind} {name!r}; choose from: {', '.join(known) or 'none'}")


def _unique(place: str, names: list[str]) -> None:
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise _Mistake(place, f"{twice!r} is a duplicate or reserved name")


def _acyclic(place: str, graph: Mapping[str, Iterable[str]]) -> None:
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        raise _Mistake(place, "a cycle: " + " -> ".join(error.args[1])) from error
