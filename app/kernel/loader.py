"""`plugin = "module:Class"`: a company's own plugin, from beside its team file or from an installed package."""

import hashlib
import sys
import traceback
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from app.core.roster import SpecialistConfig
from plugins.base import Plugin
from plugins.base.errors import Misconfigured
from plugins.mcp.plugin import McpPlugin
from plugins.python.host import Host


def load(name: str, config: SpecialistConfig) -> Plugin:
    module, _, attribute = (config.plugin or "").partition(":")
    place = f"specialists.{name}.plugin ({config.plugin})"
    try:
        plugin = getattr(_imported(module, config.folder), attribute)()
    except (Exception, SystemExit) as error:
        raise Misconfigured(f"{place} does not load. {_cause(error, config.folder)}") from error
    host = Host(plugin, place, config.timeout)
    host.check(config.tools)
    return McpPlugin(host, config.tools, config.reads, idempotent=False)


def _imported(module: str, folder: Path) -> ModuleType:
    top, _, rest = module.partition(".")
    found = PathFinder.find_spec(top, [str(folder)])
    if found is None:
        return import_module(module)
    # Last on the path, for the files that it imports itself.
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    if found.origin is None:
        return import_module(module)
    # Under a name of its own: the file may be called `calendar.py`, or as another team's is.
    alias = f"conserje_{hashlib.sha256(found.origin.encode()).hexdigest()[:8]}_{top}"
    if alias not in sys.modules:
        spec = spec_from_file_location(alias, found.origin, submodule_search_locations=found.submodule_search_locations)
        assert spec and spec.loader
        sys.modules[alias] = loaded = module_from_spec(spec)
        try:
            spec.loader.exec_module(loaded)
        except BaseException:
            del sys.modules[alias]
            raise
    return import_module(f"{alias}.{rest}") if rest else sys.modules[alias]


def _cause(error: BaseException, folder: Path) -> str:
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename).is_relative_to(folder)]
    line = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}{line}."
