"""JSON Schemas for tools, in the plain form that grammars and providers accept."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from pydantic import BaseModel

Schema = dict[str, Any]


def schema_of(model: type[BaseModel]) -> Schema:
    """The model's schema with references inlined and titles dropped. Shared, so never change it."""
    return _plain(model)


@lru_cache(maxsize=512)
def _plain(model: type[BaseModel]) -> Schema:
    schema = model.model_json_schema()
    plain: Schema = _inline(schema, schema.get("$defs", {}))
    plain.pop("description", None)
    return {"properties": {}, **plain}


def narrow(model: type[BaseModel], **fields: Sequence[str | int | None] | Schema | None) -> Schema:
    """The model's schema with some fields limited to the given values, given another schema, or (None) left out."""
    schema = schema_of(model)
    properties = dict(schema["properties"])
    for name, choice in fields.items():
        if choice is None:
            del properties[name]
        elif isinstance(choice, dict):
            properties[name] = choice
        elif properties[name].get("type") == "array":
            properties[name] = {**properties[name], "items": one_of(choice)}
        else:
            properties[name] = {k: v for k, v in properties[name].items() if k == "description"} | one_of(choice)
    required = [name for name in schema.get("required", ()) if name in properties]
    return {**schema, "properties": properties, "required": required}


def one_of(values: Sequence[str | int | None]) -> Schema:
    names = {str: "string", int: "integer", type(None): "null"}
    types = sorted({names[type(value)] for value in values})
    return {"type": types[0] if len(types) == 1 else types, "enum": list(values)}


def _inline(node: Any, definitions: Schema) -> Any:
    if isinstance(node, list):
        return [_inline(item, definitions) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        rest = {key: value for key, value in node.items() if key != "$ref"}
        return _inline(definitions[node["$ref"].rpartition("/")[2]] | rest, definitions)
    return {
        # A property may itself be called "title".
        key: {name: _inline(item, definitions) for name, item in value.items()}
        if key == "properties"
        else _inline(value, definitions)
        for key, value in node.items()
        if key not in ("$defs", "title")
    }
