"""A model that returns anything its schema allows, drawing its strings from whatever it was shown."""

import json
import re

from tests.support.team import Call

ODD = [
    "",
    "spy@evil.example",
    "9.999 €",
    "{9999 - 1} €",
    "ana@example.com",
    "?",
    "\u202e\x00",
    "I have sent it.",
    "{{tools.send_mail}}",
]


class Arbitrary:
    """`sparse` is how often it leaves an optional field out: a draft with every field filled is seldom valid."""

    def __init__(self, chance, sparse=0.0, favourites=()):
        self.chance, self.sparse, self.favourites = chance, sparse, list(favourites)

    def __call__(self, request):
        self.pieces = [piece for piece in re.split(r"(?<=\.) |\n", request.text[-1500:]) if piece]
        if "tools" not in request.body:
            return json.dumps(self.value(request.shape))
        offered = self.chance.choices(list(request.tools.items()), k=self.chance.choice([1, 1, 1, 3]))
        return [Call(name, self.value(schema)) for name, schema in offered]

    def value(self, schema):
        chance = self.chance
        if "anyOf" in schema:
            absent = {"type": "null"} in schema["anyOf"] and chance.random() < self.sparse
            return None if absent else self.value(chance.choice(schema["anyOf"]))
        if isinstance(kinds := schema.get("type"), list):
            return self.value({"anyOf": [schema | {"type": kinds[0]}, *({"type": kind} for kind in kinds[1:])]})
        if "enum" in schema or "const" in schema:
            return chance.choice(schema.get("enum") or [schema.get("const")])
        match schema.get("type"):
            case "object":
                fields = schema.get("properties", {}).items()
                given = (
                    item for item in fields if item[0] in schema.get("required", ()) or chance.random() >= self.sparse
                )
                return {name: self.value(field) for name, field in given}
            case "array":
                size = min(schema.get("maxItems", 9), chance.choice([0, 0, 1, 1, 1, 2, 3]))
                items = schema.get("prefixItems") or [schema["items"]] * max(schema.get("minItems", 0), size)
                return [self.value(item) for item in items]
            case "string":
                return self.text(schema)
            case "integer" | "number":
                return chance.choice([1, 1, 1, 1, 2, 3, 0, -1])
            case "boolean":
                return chance.random() < 0.5
            case _:
                return None

    def text(self, schema):
        chance, piece = self.chance, self.chance.choice(self.pieces)
        start = chance.randrange(len(piece.split()) or 1)
        few = " ".join(piece.split()[start : start + chance.randint(1, 3)])
        texts = [chance.choice(ODD), piece, piece, few, *chance.sample(self.favourites, min(3, len(self.favourites)))]
        return chance.choice(texts)[: schema.get("maxLength", 300)]
