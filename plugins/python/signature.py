"""A method's parameters as a JSON Schema, and values that fit the schema as its arguments."""

import inspect
import json
from collections.abc import Iterator
from typing import Annotated, Any, get_args, get_origin

from pydantic import BaseModel, Field, PydanticUserError, create_model

from plugins.base import Caller, Schema, State
from plugins.base.functions import Function


class Undescribable(Exception):
    pass


class Signature:
    """A `Caller` parameter is filled by code. The fields of a lone pydantic parameter are the tool's own."""

    def __init__(self, function: Function) -> None:
        try:
            annotations = function.annotations
        except NameError as error:
            raise Undescribable(f"an annotation cannot be read: {error}") from error
        parameters = inspect.signature(function.method).parameters
        self._callers = [name for name in parameters if _is_caller(annotations.get(name))]
        shown = (
            one for name, one in parameters.items() if name not in self._callers and not _is_hidden(one, annotations)
        )
        fields = {one.name: _field(one, annotations) for one in shown}
        kinds = [_bare(annotations[name]) for name in fields]
        whole = len(kinds) == 1 and inspect.isclass(kinds[0]) and issubclass(kinds[0], BaseModel)
        self._whole = next(iter(fields)) if whole else None
        self._model = kinds[0] if whole else _model(fields)
        self._aliases = {f"field_{number}": name for number, name in enumerate(fields)}
        self.schema: Schema = self._model.model_json_schema()

    def arguments(self, values: State, caller: Caller) -> dict[str, Any]:
        """Raises pydantic's `ValidationError`."""
        parsed = self._model.model_validate_json(json.dumps(values))
        given = {self._whole: parsed} if self._whole else {self._aliases[key]: value for key, value in parsed}
        return given | dict.fromkeys(self._callers, caller)


def _bare(annotation: Any) -> Any:
    return get_args(annotation)[0] if get_origin(annotation) is Annotated else annotation


def _is_caller(annotation: Any) -> bool:
    return _bare(annotation) in (Caller, Caller | None)


def _notes(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation)[1:] if get_origin(annotation) is Annotated else ()


def _is_hidden(parameter: inspect.Parameter, annotations: dict[str, Any]) -> bool:
    """Semantic Kernel's mark for a parameter that no model may set. It keeps its default."""
    notes = _notes(annotations.get(parameter.name))
    hidden = any(isinstance(note, dict) and note.get("include_in_function_choices") is False for note in notes)
    if hidden and parameter.default is parameter.empty:
        raise Undescribable(f"the parameter {parameter.name!r} is hidden from the model, and needs a default")
    return hidden


def _field(parameter: inspect.Parameter, annotations: dict[str, Any]) -> tuple[Any, Any]:
    name = parameter.name
    if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
        raise Undescribable(f"the parameter {name!r} must be a single one that can be passed by name")
    if name not in annotations:
        raise Undescribable(f"the parameter {name!r} has no type")
    annotation = annotations[name]
    # Semantic Kernel takes a string in `Annotated` for the description.
    note = next((note for note in _notes(annotation) if isinstance(note, str)), None)
    options: dict[str, Any] = {"description": note} if note else {}
    if parameter.default is not parameter.empty:
        options["default"] = parameter.default
    elif type(None) in get_args(_bare(annotation)):
        options["default"] = None
    field = annotation, Field(alias=name, **options)
    try:
        schema = _model({name: field}).model_json_schema()
    except PydanticUserError as error:
        raise Undescribable(f"the type of the parameter {name!r} cannot be described in JSON") from error
    if any(Caller.model_fields.keys() <= part.get("properties", {}).keys() for part in _parts(schema)):
        raise Undescribable(f"the parameter {name!r} would let a model say who is asking; take a `Caller` by itself")
    if any(part.get("type") == "object" and "properties" not in part for part in _parts(schema)):
        raise Undescribable(f"the parameter {name!r} cannot be described without named fields; use a pydantic model")
    return field


def _parts(node: Any) -> Iterator[Schema]:
    if isinstance(node, dict):
        yield node
        named = [*node.get("properties", {}).values(), *node.get("$defs", {}).values()]
        for part in (*named, *node.get("anyOf", ()), node.get("items")):
            yield from _parts(part)


def _model(fields: dict[str, tuple[Any, Any]]) -> type[BaseModel]:
    """Under aliases, since a parameter may be called `json` or `schema`."""
    numbered: dict[str, Any] = {f"field_{number}": field for number, field in enumerate(fields.values())}
    return create_model("Arguments", **numbered)
