"""A sound tool beside one whose schema or reply is as costly as we could make it."""

import json
import sys

from lib import serve, tool

TEXT = {"type": "string"}


def nested(wrap, inner, depth):
    for _ in range(depth):
        inner = wrap(inner)
    return inner


def holding(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


def many(schema, count):
    return holding(**{f"p{at}": schema for at in range(count)})


def multiplying(keyword):
    levels = {f"d{at}": {keyword: [{"$ref": f"#/$defs/d{at + 1}"}] * 9} for at in range(20)}
    return holding(a={"$ref": "#/$defs/d0"}) | {"$defs": levels | {"d20": TEXT}}


def shared(schema):
    return many({"$ref": "#/$defs/big"}, 3000) | {"$defs": {"big": schema}}


def listing(items):
    return {"type": "array", "minItems": 10**9, "items": items}


AGAIN = {"type": "array", "items": {"$ref": "#/$defs/again"}, "minItems": 1}
TWICE = holding(a={"$ref": "#/$defs/again"}) | {"$defs": {"again": {"anyOf": [AGAIN] * 4}}}
INPUTS = {
    "repeat": lambda: holding(a=TEXT | {"pattern": "^a{1000000000}$"}),
    "repeats": lambda: holding(a=TEXT | {"pattern": "^(a{100000}){100000}$"}),
    "stars": lambda: holding(a=TEXT | {"pattern": "(" * 40 + "a" + ")*" * 40}),
    "backtracking": lambda: holding(a=TEXT | {"pattern": "^(?=(.*)*x)(.*)*\\1$", "minLength": 9999}),
    "classes": lambda: many(TEXT | {"pattern": "^\\p{L}{20}$"}, 5000),
    "lengths": lambda: many(TEXT | {"minLength": 10**12}, 5000),
    "lists": lambda: holding(a=nested(listing, TEXT | {"minLength": 10**6}, 30)),
    "all-of": lambda: multiplying("allOf"),
    "any-of": lambda: multiplying("anyOf"),
    "cycle": lambda: {"type": "object", "allOf": [{"$ref": "#"}, {"$ref": "#"}]},
    "default": lambda: shared(TEXT | {"default": "x" * 3_000_000}),
    "enum": lambda: shared({"enum": list(range(200_000))}),
    "description": lambda: shared(TEXT | {"description": "e.g. {a: [1], " * 100_000}),
    "names": lambda: holding(**{f"{at}" + "n" * 20_000: TEXT for at in range(100)}),
    "unevaluated": lambda: nested(lambda it: {"allOf": [it], "unevaluatedProperties": False}, holding(a=TEXT), 40)
    | {"type": "object"},
    "numbers": lambda: holding(a={"type": "number", "multipleOf": 1e-308, "minimum": 1e308}),
}
OUTPUTS = {
    "branching": lambda: (TWICE, {"a": nested(lambda it: [it], 1, 80)}),
    "wide": lambda: (holding(a={"items": {"allOf": [{"minimum": 0}] * 9000}}), {"a": [1] * 99_999}),
}


def uppercase(text):
    return text.upper()


def costly(**arguments):
    return f"It has {len(json.dumps(arguments))} characters"


if sys.argv[1] == "--list":
    sys.exit(print(*INPUTS, *OUTPUTS))
definition = {"name": "costly", "inputSchema": INPUTS.get(sys.argv[1], holding)()}
extra = {}
if sys.argv[1] in OUTPUTS:
    definition["outputSchema"], extra["structuredContent"] = OUTPUTS[sys.argv[1]]()
serve(tool(uppercase, text=TEXT), (costly, definition), in_each_result=extra)
