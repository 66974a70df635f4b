"""`plugin = "module:Class"`: a company's own plugin, from beside its team file or from an installed package."""

import hashlib
import sys
import traceback
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec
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
    if (beside := PathFinder.find_spec(top, [str(folder)])) is None:
        return import_module(module)
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # last, so that it hides nothing
    if (usual := find_spec(top)) and _files(usual) == _files(beside):
        return import_module(module)
    # The name is taken, as `calendar` and `plugins` are, so it gets one of its own.
    alias = f"conserje_{hashlib.sha256(str(folder).encode()).hexdigest()[:8]}_{top}"
    if alias not in sys.modules:
        loader = SourceFileLoader(alias, beside.origin) if beside.origin else None
        spec = ModuleSpec(alias, loader, origin=beside.origin)
        spec.has_location = bool(loader)
        spec.submodule_search_locations = None if beside.submodule_search_locations is None else [str(folder / top)]
        sys.modules[alias] = loaded = module_from_spec(spec)
        try:
            if loader:
                loader.exec_module(loaded)
        except BaseException:
            del sys.modules[alias]
            raise
    return import_module(f"{alias}.{rest}") if rest else sys.modules[alias]


def _files(spec: ModuleSpec) -> object:
    return spec.origin or list(spec.submodule_search_locations or ())


def _cause(error: BaseException, folder: Path) -> str:
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename).is_relative_to(folder)]
    line = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}{line}."
