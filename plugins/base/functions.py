"""Finding the `@kernel_function` methods of a plugin, whether it ships with Conserje or is a company's own."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, get_type_hints


@dataclass(frozen=True)
class Function:
    name: str
    description: str
    method: Callable[..., Any]

    @property
    def annotations(self) -> dict[str, Any]:
        """Of its parameters, in order."""
        hints = get_type_hints(self.method, include_extras=True)
        return {name: hint for name, hint in hints.items() if name not in ("self", "return")}


def functions_of(plugin: object) -> list[Function]:
    """In the order written. It reads only the marks that the decorator leaves, so this module imports no kernel."""
    members = (member for cls in reversed(type(plugin).__mro__) for member in vars(cls))
    marked = (
        name for name in dict.fromkeys(members) if hasattr(getattr(type(plugin), name, None), "__kernel_function__")
    )
    return [
        Function(
            method.__kernel_function_name__, inspect.cleandoc(method.__kernel_function_description__ or ""), method
        )
        for method in (getattr(plugin, name) for name in marked)
    ]
