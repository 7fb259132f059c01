"""Runs the example of every command, and holds each answer to docs/schema.json."""

import json

import jsonschema
import pytest
from harness import DEBIAN, jddr, jddr_json, openj9_params, schema
from harness.tour import tour_of

# These examples name OpenJ9's structures, or need what this HotSpot was not started with.
NOT_ON_HOTSPOT = {"!<structure>", "!whatis", "!findheader", "!dumpsegmentsinlist", "!walkj9pool",
                  "!walkj9hashtable", "!nativememinfo", "freelist"}


def test_the_schema_is_valid_and_names_every_command():
    jsonschema.Draft202012Validator.check_schema(schema.SCHEMA)
    assert schema.SCHEMA["x-commands"].keys() == {
        each["name"] for each in jddr_json("help")["commands"]}


def test_a_missing_or_unknown_key_is_noticed():
    answer = {"schema_version": 1, "complete": True, "diagnostics": [], "live": True}
    schema.validate("!isobjectalive", answer)
    for command in ["histo", "!hashcode"]:
        with pytest.raises(jsonschema.ValidationError):
            schema.validate(command, answer)


@pytest.mark.parametrize("vm", [pytest.param(DEBIAN, id=str(DEBIAN)), *openj9_params()])
def test_every_example_runs_and_fits_the_schema(vm, dump_of, tmp_path, monkeypatch):
    if vm.kind == "openj9":
        compiling = "-Xjit:count=20,disableAsyncCompilation,optLevel=cold"
        program, release = ("Virtual", 21) if vm.release >= 21 else ("Locks", 8)
        dump = dump_of(vm, program, options=["-Xmx32m", compiling], release=release).path
    else:
        dump = dump_of(vm, "Locks", options=["-Xmx32m"]).path
    monkeypatch.chdir(tmp_path)
    tour = tour_of(dump)

    printed = jddr(dump, "--json", input="\n".join(line for _, line in tour), status=None).out

    answered, excused = set(), NOT_ON_HOTSPOT.copy() if vm.kind == "hotspot" else set()
    if vm.kind == "openj9" and vm.release < 21:
        excused = {"!continuationstack", "!continuationstackslots"}
    for (command, _), answer in zip(tour, map(json.loads, printed.splitlines()), strict=True):
        schema.validate(command, answer)
        if answer["complete"]:
            answered.add(command)
        elif "the dump holds HotSpot" in answer["diagnostics"][0]["message"]:
            excused.add(command)
    assert {command for command, _ in tour} - answered - excused == set()
