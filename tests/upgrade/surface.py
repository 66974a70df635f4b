"""What a company's scripts can depend on, as sets of names: routes, commands and settings."""

from typer.main import get_command

from app.channels.cli import app
from app.settings import Settings

REPLY_DEPTH = 2


def routes(openapi):
    found = {}
    for path, operations in openapi["paths"].items():
        for method, operation in operations.items():
            takes = {f"{one['in']} {one['name']}": one["required"] for one in operation.get("parameters", ())}
            body = _json(operation.get("requestBody", {}), openapi)
            takes |= {f"body {name}": name in body.get("required", ()) for name in body.get("properties", ())}
            replies = {status: reply for status, reply in operation["responses"].items() if status.startswith("2")}
            gives = [name for reply in replies.values() for name in _fields(_json(reply, openapi), openapi)]
            found[f"{method.upper()} {path}"] = _entry(takes, [*replies, *gives])
    return found


def commands(command=None, name="conserje"):
    command = command or get_command(app)
    takes, position = {}, 0
    for parameter in command.params:
        if parameter.param_type_name == "argument":
            position += 1
            takes[f"argument {position}"] = parameter.required
        else:
            takes |= dict.fromkeys([*parameter.opts, *parameter.secondary_opts], parameter.required)
    found = {name: _entry(takes)}
    for word, inner in getattr(command, "commands", {}).items():
        found |= commands(inner, f"{name} {word}")
    return found


def settings():
    prefix, fields = Settings.model_config["env_prefix"], Settings.model_fields
    names = {str(field.validation_alias or prefix + name).upper(): field for name, field in fields.items()}
    return {"environment": _entry({name: field.is_required() for name, field in names.items()})}


def _entry(takes, gives=()):
    return {"has": sorted({*takes, *gives}), "requires": sorted(name for name in takes if takes[name])}


def _json(message, openapi):
    return _followed(message.get("content", {}).get("application/json", {}).get("schema", {}), openapi)


def _followed(schema, openapi):
    """Through references, lists and nullable unions, to the object within."""
    if "$ref" in schema:
        return openapi["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    inner = schema.get("items") or next(iter(schema.get("anyOf", ())), None)
    return _followed(inner, openapi) if isinstance(inner, dict) else schema


def _fields(schema, openapi, depth=1):
    for name, field in schema.get("properties", {}).items():
        yield f".{name}"
        if depth < REPLY_DEPTH:
            yield from (f".{name}{inner}" for inner in _fields(_followed(field, openapi), openapi, depth + 1))
