"""A method's parameters as a JSON Schema, and values that fit the schema as its arguments."""

import inspect
import json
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
        self._callers = [name for name in parameters if _bare(annotations.get(name)) is Caller]
        fields = {name: _field(one, annotations) for name, one in parameters.items() if name not in self._callers}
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


def _field(parameter: inspect.Parameter, annotations: dict[str, Any]) -> tuple[Any, Any]:
    name = parameter.name
    if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
        raise Undescribable(f"the parameter {name!r} must be a single one that can be passed by name")
    if name not in annotations:
        raise Undescribable(f"the parameter {name!r} has no type")
    annotation = annotations[name]
    # Semantic Kernel takes a string in `Annotated` for the description.
    notes = get_args(annotation)[1:] if get_origin(annotation) is Annotated else ()
    note = next((note for note in notes if isinstance(note, str)), None)
    described: dict[str, Any] = {"description": note} if note else {}
    field = (
        annotation,
        Field(... if parameter.default is parameter.empty else parameter.default, alias=name, **described),
    )
    try:
        _model({name: field}).model_json_schema()
    except PydanticUserError as error:
        raise Undescribable(f"the type of the parameter {name!r} cannot be described in JSON") from error
    return field


def _model(fields: dict[str, tuple[Any, Any]]) -> type[BaseModel]:
    """Under aliases, since a parameter may be called `json` or `schema`."""
    numbered: dict[str, Any] = {f"field_{number}": field for number, field in enumerate(fields.values())}
    return create_model("Arguments", **numbered)
