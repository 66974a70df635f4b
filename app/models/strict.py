"""Schemas in the form that strict structured outputs accept, and the way back."""

from typing import Any

from plugins.base import Schema

_KEPT = ("type", "description", "enum")


def strict(schema: Schema) -> Schema:
    """Every field required, optional ones nullable, no bounds. Raises `ValueError` where there is no such form."""
    plain = {key: schema[key] for key in _KEPT if key in schema}
    if "const" in schema:
        plain["enum"] = [schema["const"]]
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return plain | _either([strict(option) for option in options])
    if "type" not in plain:
        raise ValueError("a value of any type has no strict form")
    if "items" in schema:
        plain["items"] = strict(schema["items"])
    if plain["type"] == "object":
        if "properties" not in schema:
            raise ValueError("an object with free keys has no strict form")
        required = schema.get("required", ())
        properties = {
            name: strict(field) if name in required else _nullable(strict(field))
            for name, field in schema["properties"].items()
        }
        plain |= {"properties": properties, "required": list(properties), "additionalProperties": False}
    return plain


def _nullable(schema: Schema) -> Schema:
    options = schema.get("anyOf") or [{key: value for key, value in schema.items() if key != "description"}]
    if not any("null" in option.get("type", "") for option in options):
        options = [*options, {"type": "null"}]
    return {key: schema[key] for key in ("description",) if key in schema} | _either(options)


def _either(options: list[Schema]) -> Schema:
    """One type or null has a form that takes half the tokens."""
    others = [option for option in options if option != {"type": "null"}]
    if len(options) == 1:
        return options[0]
    if len(others) != 1 or not isinstance(kind := others[0].get("type"), str) or kind == "object":
        return {"anyOf": options}
    choices = {"enum": [*others[0]["enum"], None]} if "enum" in others[0] else {}
    return others[0] | {"type": [kind, "null"]} | choices


def without_defaults(value: Any, schema: Schema) -> Any:
    """Drop the nulls that stand for "not given", which the strict form made the model write."""
    for option in schema.get("anyOf", ()):
        value = without_defaults(value, option)
    if isinstance(value, list) and "items" in schema:
        return [without_defaults(item, schema["items"]) for item in value]
    if not isinstance(value, dict) or "properties" not in schema:
        return value
    return {
        name: without_defaults(item, schema["properties"].get(name, {}))
        for name, item in value.items()
        if item is not None or name in schema.get("required", ())
    }
