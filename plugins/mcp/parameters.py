"""A remote tool's JSON Schema, as parameters of known kinds, and as the model of its exact arguments."""

from dataclasses import dataclass
from datetime import time
from typing import Any, Literal, Self

from jsonschema import FormatChecker, SchemaError, validators
from jsonschema.exceptions import best_match
from pydantic import BaseModel, ConfigDict, model_validator
from pydantic.alias_generators import to_snake
from referencing import Registry
from referencing.exceptions import Unresolvable

from plugins.base import Schema
from plugins.base.errors import Misconfigured
from plugins.text.words import words

Kind = Literal[
    "choice", "date", "time", "moment", "hours", "minutes", "days", "number", "address", "name", "reference", "text"
]

TEMPORAL = ("date", "time", "moment")
MAX_DEPTH = 6
MAX_TEXT = 2000
MAX_ITEMS = 50

_FORMATS: dict[str, Kind] = {"date": "date", "time": "time", "date-time": "moment", "email": "address"}
_UNITS: dict[Kind, str] = {"hours": "hours horas", "minutes": "minutes minutos", "days": "days dias nights noches"}
# Many servers declare no format, so a name has to do.
_NAMES: dict[Kind, str] = {
    "address": "to cc bcc email recipient recipients attendee attendees payee iban phone destinatario correo",
    "date": "date day fecha dia deadline",
    "time": "time hora",
    "number": "amount price importe precio",
    "reference": "id reference number referencia numero",
    "name": "person employee guest visitor owner assignee manager surname persona empleado invitado visitante apellido",
}
_CLOSING = frozenset("end ends last to until out return fin final hasta salida vuelta".split())
_OWN = ("unsupported", "versus", "tool")
"""Names that a draft or a call uses for itself."""
_KEPT = ("type", "enum", "description", "format", "minimum", "maximum", "maxLength", "maxItems", "required")


@dataclass(frozen=True)
class Parameter:
    name: str
    schema: Schema
    required: bool
    in_address: bool = False
    """It is part of a list or an object that says whom a write reaches."""

    @property
    def label(self) -> str:
        return label(self.name)

    @property
    def fields(self) -> tuple[str, ...]:
        """Its fields in a draft. A moment has two, so that either half can be asked for or corrected alone."""
        if self.kind == "moment":
            return f"{self.name}.day", f"{self.name}.time"
        return (f"{self.name}_" if self.name in _OWN else self.name,)

    @property
    def parts(self) -> "tuple[Parameter, ...]":
        """An object's parameters, or the one that stands for each item of a list."""
        if "items" in self.schema:
            return (Parameter(self.name, self.schema["items"], True, self.addresses),)
        required, properties = self.schema.get("required", ()), self.schema.get("properties", {})
        return tuple(Parameter(name, part, name in required, self.addresses) for name, part in properties.items())

    @property
    def closes(self) -> bool:
        """It ends a stretch that an earlier parameter of its kind begins."""
        return self.kind in TEMPORAL and not _CLOSING.isdisjoint(words(self.label))

    @property
    def numeric(self) -> bool:
        return self.schema.get("type") in ("integer", "number")

    @property
    def kind(self) -> Kind:
        said = words(self.label)
        if self.numeric:
            units = (kind for kind, names in _UNITS.items() if set(said) & set(names.split()))
            return next(units, "reference" if said[-1:] == ["id"] and not self._named("address") else "number")
        if "enum" in self.schema:
            return "choice"
        if self.schema.get("type") != "string":
            return "text"
        if self.schema.get("format") in _FORMATS:
            return _FORMATS[self.schema["format"]]
        # "to_date" is a date, and "recipient_id" a recipient.
        order: tuple[Kind, ...] = ("date", "time", "address", "number", "reference", "name")
        return next((kind for kind in order if self._named(kind)), "address" if self.in_address else "text")

    @property
    def guarded(self) -> bool:
        """A recipient, a date or an amount."""
        return self.kind not in ("choice", "name", "reference", "text") or self.addresses

    @property
    def addresses(self) -> bool:
        """It says whom a write reaches, as one value or as a list."""
        plain = self.schema.get("type") != "boolean" and "enum" not in self.schema
        named = self.in_address or self._named("address")
        return self.kind == "address" or (self.kind in ("text", "number") and plain and named)

    def _named(self, kind: Kind) -> bool:
        return bool(set(words(self.label)) & set(_NAMES[kind].split()))


def label(name: str) -> str:
    return " ".join(to_snake(name).replace("_", " ").split()) or name


def parameters(schema: Schema) -> tuple[Parameter, ...]:
    return Parameter("", _plain({"type": "object"} | schema, schema, 0), True).parts


def exact_model(tool: str, schema: Schema) -> type[BaseModel]:
    checker = validators.validator_for(schema, default=validators.Draft202012Validator)
    try:
        checker.check_schema(schema)
    except SchemaError as error:
        raise Misconfigured(f"The schema of the MCP tool {tool!r} is not valid: {error.message}.") from error
    # An empty registry: a schema must not make Conserje fetch anything.
    formats = FormatChecker(checker.FORMAT_CHECKER.checkers.keys() & FormatChecker.checkers.keys())
    # The standard wants an offset, and servers that declare a time of day mean a local one.
    formats.checks("time", raises=ValueError)(
        lambda value: not isinstance(value, str) or bool(time.fromisoformat(value))
    )
    validator = checker(schema, format_checker=formats, registry=Registry())
    return checked_model(BaseModel, _plain(schema, schema, 0), validator)


def checked_model(base: type[BaseModel], shown: Schema, validator: Any) -> type[BaseModel]:
    """A model whose fields are a JSON Schema's, since a server's names need not be fit for Python's."""

    class Arguments(base):  # type: ignore[misc,valid-type]
        model_config = ConfigDict(extra="allow", frozen=True)

        @classmethod
        def model_json_schema(cls, *_: Any, **__: Any) -> Schema:
            return shown

        @model_validator(mode="after")
        def _fits(self) -> Self:
            values = self.model_extra or {}
            if unknown := values.keys() - shown.get("properties", {}).keys():
                raise ValueError(f"there is no argument called {min(unknown)!r}")
            try:
                error = best_match(validator.iter_errors(values))
            except (Unresolvable, RecursionError) as failure:
                raise ValueError("the tool's schema cannot be resolved") from failure
            if error:
                raise ValueError(": ".join([*map(str, error.absolute_path), error.message]))
            return self

    return Arguments


def _plain(node: Any, root: Schema, depth: int) -> Schema:
    """Without references or nullable unions, and with every string and array bounded."""
    if not isinstance(node, dict) or depth > MAX_DEPTH:
        return {"type": "string", "maxLength": MAX_TEXT}
    if isinstance(reference := node.get("$ref"), str):
        target = (root.get("$defs") or root.get("definitions") or {}).get(reference.rpartition("/")[2], {})
        return _plain(target | {key: value for key, value in node.items() if key != "$ref"}, root, depth + 1)
    for union in ("anyOf", "oneOf", "allOf"):
        if options := [one for one in node.get(union, ()) if isinstance(one, dict) and one.get("type") != "null"]:
            return _plain(options[0] | {key: value for key, value in node.items() if key != union}, root, depth + 1)
    return _bounded(node, root, depth)


def _bounded(node: Schema, root: Schema, depth: int) -> Schema:
    plain = {key: node[key] for key in _KEPT if key in node}
    if "const" in node or "enum" in node:
        plain["enum"] = [value for value in node.get("enum", [node.get("const")]) if value is not None]
    types = node.get("type", "object" if "properties" in node else "string")
    plain["type"] = next((one for one in types if one != "null"), "string") if isinstance(types, list) else types
    if plain["type"] == "object":
        plain["properties"] = {name: _plain(part, root, depth + 1) for name, part in node.get("properties", {}).items()}
    elif plain["type"] == "array":
        plain = {"maxItems": MAX_ITEMS, **plain, "items": _plain(node.get("items"), root, depth + 1)}
    elif plain["type"] == "string" and not plain.keys() & {"enum", "format"}:
        plain.setdefault("maxLength", MAX_TEXT)
    return plain
