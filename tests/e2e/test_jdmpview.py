"""Runs one script through jdmpview and through jddr, on one dump, and compares the values."""

import json
import re
from collections import Counter

import pytest
from harness import jddr, jddr_json
from harness.programs import run_jdmpview

STRUCTURE_TYPES = 150
FIELD = re.compile(r"^\t(0x[0-9a-f]+): ([^=]*) (\S+) = (.*)$", re.MULTILINE)
# DDR does not read a bit field, and reads through a self-relative pointer to a number or another.
SHOWN_OTHERWISE = re.compile(r":\d+$|SRP\((U\d+|UDATA|J9SRP\(.*)\)")
NUMBER = re.compile(r"0x[0-9A-Fa-f]+|true|false")


def printed(dump, expression):
    return jddr_json("print", dump, expression)["value"]


def structure_commands(dump):
    """One command for each of many types, by following the pointers that jddr prints."""
    seen, working = set(), []
    wanted = ["!j9javavm " + printed(dump, "vm"),
              "!mm_gcextensions " + printed(dump, "vm->gcExtensions")]
    while wanted and len(working) < STRUCTURE_TYPES:
        lines = jddr(dump, "--json", input="\n".join(wanted), status=None).out.splitlines()
        shown = [(command, answer) for command, answer in zip(wanted, map(json.loads, lines))
                 if answer["complete"]]
        working += [command for command, _ in shown]
        seen.update(command.split()[0] for command in wanted)
        pointers = {field["text"].split()[0]: field["text"]
                    for _, answer in shown for field in answer["fields"]
                    if field["text"].startswith("!") and field["value"]}
        wanted = [command for name, command in pointers.items()
                  if name not in seen | {"!j9x", "!j9object", "!j9indexableobject"}]
    return working


def sections(transcript):
    """Each command's answer, by the line that asked for it."""
    parts = re.split(r"^> (.*)\n", transcript, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2]))


@pytest.fixture(scope="module")
def both(openj9, dump_of, tmp_path_factory):
    """By each line of the script, what jdmpview printed and what jddr did."""
    dump = dump_of(openj9, "Planted").path
    thread, sample = printed(dump, "vm->mainThread"), printed(dump, "Planted::sample")
    klass = jddr_json("!classforname", dump, "Planted$Sample")["classes"][0]["address"]
    lines = [*structure_commands(dump), "info class", "info thread ALL", "info proc",
             "!findallcallsites", "!nativememinfo", "!findcallsite *segment.c*", "!showdumpagents",
             f"!findheader {thread}", "!findvm", "!classforname Planted*", f"!j9object {sample}",
             f"!j9statics {klass}", f"!j9classshape {klass}", f"hexdump {thread} 100",
             f"!j9x {thread},40,4", f"x/4gx {thread}", f"x/4hd {thread}",
             "info class | grep -i planted$ | tokens -1,1"]
    script = tmp_path_factory.mktemp("script") / "script.txt"
    script.write_text("\n".join(lines) + "\n")
    arguments = ["-core", dump, "-cmdfile", script]
    theirs = sections(run_jdmpview(openj9, *arguments))
    ours = sections(jddr(*arguments).out)
    return {line: (theirs[line], ours[line]) for line in lines}


def answers_to(both, start):
    return next(answers for line, answers in both.items() if line.startswith(start))


def matches(both, start, pattern):
    """What `pattern` finds in jdmpview's answer and in ours; never nothing."""
    theirs, ours = (re.findall(pattern, text, re.MULTILINE) for text in answers_to(both, start))
    assert theirs
    return theirs, ours


def values_of_fields(text):
    return {(offset, name.replace("$", ".")): (declared, value.split(" //")[0])
            for offset, declared, name, value in FIELD.findall(text)}


def number_in(declared, value):
    if declared.split()[-1] in ("float", "double"):
        return float(value.split()[-1].strip("()"))
    token = NUMBER.search(value)[0]
    return int(token, 16) if token.startswith("0x") else int(token == "true")


def test_every_field_of_many_structures_has_the_same_value(both):
    types, fields, differences = 0, 0, []
    for line, (their_text, our_text) in both.items():
        if "Fields for" not in our_text:
            continue
        theirs, ours = values_of_fields(their_text), values_of_fields(our_text)
        # 0.40's jdmpview shows at offset 0 a field that only other releases have.
        theirs.pop(("0x0", "impdep1PC"), None)
        assert ours.keys() >= theirs.keys(), line  # DDR takes a few types for their supertypes.
        types += bool(theirs)
        for key, (declared, value) in theirs.items():
            if SHOWN_OTHERWISE.search(declared):
                continue
            fields += 1
            if number_in(declared, value) != number_in(declared, ours[key][1]):
                differences.append((line, key, declared, value, ours[key][1]))
    print(f"{fields} fields of {types} types")
    assert differences == []
    assert types >= 30


@pytest.mark.parametrize("start, pattern", [
    ("info class", r"^ +([1-9]\d*) +\d+  (\S+)$"),
    ("info class", r"Total number of objects: (\d+)"),
    ("info class |", r"^(\S+) (\d+)$"),
    ("info proc", r"Process ID:?\s+(\d+)"),
    ("!findallcallsites", r"^ *(\d+) +(\d+) +(\d+) (\S.*)$"),
    ("!findcallsite", r"!j9x (0x\w+),(0x\w+) (?:// )?(\S+)"),
    ("!findheader", r"^Found .*"),
    ("!nativememinfo", r"^(.*): (\S+) bytes / (\d+)"),
    ("!showdumpagents", r"(label|range|priority|request)=([^,\n]+)"),
    ("!findvm", r"!j9javavm \w+"),
    ("!classforname", r"^!j9class .*"),
    ("!j9object", r"^\t(\S+ \w+) = .*(\(offset = \d+\) \S+)$"),
    ("!j9object", r"^\t[IJFD] (\w+) = (0x\w+)"),
    ("!j9statics", r"^\t(0x\w+ \w+ \S+) .*= (?:!j9object )?(0x\w+)"),
    ("!j9classshape", r"^(\d+)\s+(\w+)\s+(\S+)\s+(\S+)$"),
    ("hexdump", r"^\w+: .*"),
    ("!j9x", r"^0x.*\]"),
    ("x/4gx", r"^\t0x.*"),
    ("x/4hd", r"^\t0x.*"),
])
def test_both_tools_print_the_same(both, start, pattern):
    theirs, ours = matches(both, start, pattern)
    assert Counter(ours) == Counter(theirs)


def test_sizes_differ_only_by_the_slot_for_a_moved_objects_hash(both):
    theirs, ours = matches(both, "info class", r"^ +([1-9]\d*) +(\d+)  (\S+)$")
    extra, instances = Counter(), Counter()
    for count, size, name in ours:
        extra[name] += int(size)
        instances[name] += int(count)
    for _, size, name in theirs:
        extra[name] -= int(size)
    assert [name for name in extra if not 0 <= extra[name] <= 8 * instances[name]] == []
    assert extra["Planted$Node"] == 0


def test_both_tools_see_the_same_threads_in_the_same_methods(both):
    theirs, ours = answers_to(both, "info thread")
    assert (Counter(re.findall(r'^"(.*)"', ours, re.MULTILINE))
            == Counter(re.findall(r"^ +name: +(.*)$", theirs, re.MULTILINE)))
    their_methods = re.findall(r"method: \S+ ([^\s(]+)\(", theirs)
    assert "Planted.main" in their_methods
    assert (Counter(re.findall(r"^\tat (?:\S+/)?([^\s(]+)\(", ours, re.MULTILINE))
            == Counter(name.replace("/", ".") for name in their_methods))
