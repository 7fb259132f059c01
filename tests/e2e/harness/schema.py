"""Holds answers to docs/schema.json."""

import functools
import json

import jsonschema

from .vms import ROOT

# Rows past these add time, and seldom a new shape.
ROWS_CHECKED = 40


def _closed(schema):
    """The published schema allows keys that a later release adds. Ours must all be in it."""
    if "properties" in schema and "type" in schema:
        schema.setdefault("additionalProperties", False)
    return schema


SCHEMA = json.loads((ROOT / "docs/schema.json").read_text(), object_hook=_closed)
_ENVELOPE = jsonschema.Draft202012Validator(SCHEMA)


def _shortened(value):
    if isinstance(value, list):
        return [_shortened(each) for each in value[::len(value) // ROWS_CHECKED + 1]]
    if isinstance(value, dict):
        return {key: _shortened(each) for key, each in value.items()}
    return value


@functools.cache
def _validator(command):
    return jsonschema.Draft202012Validator(
        {"$defs": SCHEMA["$defs"], "$ref": SCHEMA["x-commands"][command]})


def validate(command, answer):
    own = {key: each for key, each in answer.items() if key not in SCHEMA["properties"]}
    _ENVELOPE.validate({key: answer[key] for key in answer.keys() - own})
    if own or answer["complete"]:
        _validator(command).validate(_shortened(own))
