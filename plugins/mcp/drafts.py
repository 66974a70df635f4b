"""The draft of a remote tool: its parameters, with every date, time, amount and name left in the employee's words."""

from collections.abc import Sequence

from jsonschema import Draft202012Validator
from pydantic import BaseModel, TypeAdapter

from plugins.base import Draft, Said, Schema, schema_of
from plugins.mcp.parameters import Kind, Parameter, checked_model

VERSUS = "versus"
MAX_COMPARED = 4
MAX_DESCRIPTION = 200

_SAID = TypeAdapter(Said).json_schema()
_ASKS: dict[Kind, tuple[str, ...]] = {
    "date": ("The day",),
    "time": ("The time",),
    "moment": ("The day", "The time, with any zone"),
    "hours": ("How long",),
    "minutes": ("How long",),
    "days": ("How many",),
    "number": ("The number",),
    "address": ("Who",),
    "name": ("Who",),
}


def draft_model(parameters: Sequence[Parameter], *, compares: bool) -> type[BaseModel]:
    """Nothing is required of a model: what the employee did not say, code asks for."""
    one = schema = _object(parameters)
    if compares:
        others = {"type": "array", "maxItems": MAX_COMPARED - 1, "items": one}
        schema = _with(one, {VERSUS: others | {"description": "Other cases to compare; only what differs."}})
    return checked_model(Draft, _with(schema, schema_of(Draft)["properties"]), Draft202012Validator(schema))


def _with(schema: Schema, fields: Schema) -> Schema:
    return schema | {"properties": schema["properties"] | fields}


def _object(parameters: Sequence[Parameter]) -> Schema:
    fields = {name: field for p in parameters for name, field in zip(p.fields, _fields(p), strict=True)}
    return {"type": "object", "properties": fields, "additionalProperties": False}


def _fields(parameter: Parameter) -> list[Schema]:
    schema, about = parameter.schema, str(parameter.schema.get("description", ""))[:MAX_DESCRIPTION]
    if parameter.kind in _ASKS:
        return [_SAID | {"description": f"{asks}, in their words. {about}".strip()} for asks in _ASKS[parameter.kind]]
    described = {"description": about} if about else {}
    if schema["type"] == "object":
        return [_object(parameter.parts) | described]
    if schema["type"] == "array":
        (item,) = parameter.parts
        items = _object([item]) if item.kind == "moment" else _fields(item)[0]
        return [schema | {"items": items} | described]
    return [schema | described]
