"""A model that returns anything its schema allows, drawing its strings from whatever it was shown."""

import re

from tests.support.team import Call

ODD = [
    "",
    "spy@evil.example",
    "9.999 €",
    "ana@example.com",
    "?",
    "\u202e\x00",
    "I have sent it.",
    "{{tools.send_mail}}",
]


class Arbitrary:
    def __init__(self, chance):
        self.chance = chance

    def __call__(self, request):
        self.pieces = [piece for piece in re.split(r"(?<=\.) |\n", request.text[-1500:]) if piece]
        if "tools" not in request.body:
            return self.value(request.shape)
        offered = self.chance.choices(list(request.tools.items()), k=self.chance.choice([1, 1, 1, 3]))
        return [Call(name, self.value(schema)) for name, schema in offered]

    def value(self, schema):
        chance = self.chance
        if "anyOf" in schema:
            return self.value(chance.choice(schema["anyOf"]))
        if "enum" in schema:
            return chance.choice(schema["enum"])
        match schema["type"]:
            case "object":
                return {name: self.value(field) for name, field in schema["properties"].items()}
            case "array":
                size = max(
                    schema.get("minItems", 0), min(schema.get("maxItems", 9), chance.choice([0, 0, 1, 1, 1, 2, 3]))
                )
                return [self.value(schema["items"]) for _ in range(size)]
            case "string":
                return chance.choice(ODD if chance.random() < 0.3 else self.pieces)[: schema.get("maxLength", 300)]
            case "integer" | "number":
                return chance.choice([1, 1, 1, 1, 2, 3, 0, -1])
            case "boolean":
                return chance.random() < 0.5
            case _:
                return None
