"""Wounds a real dump in one place, by seed, and judges each command's answer.

An answer is right if it is the undamaged answer, if it is marked (partial, refused, or a problem
that `verify` lists), or if it differs only in the very data that was overwritten. Any other is
wrong.
"""

import json
import os
import random
import re
import subprocess
from typing import NamedTuple

from damage_sites import NAMES, Sites
from harness import JDDR

MAX_KIB = 1 << 20
MAX_SECONDS = 120
# What the standard library or a sanitizer says, and we never do.
INTERNAL_ERROR = re.compile(r"^jddr: .*(std::|::at\b|::reserve|_M_|bad optional|cannot create std)"
                            r"|runtime error:|Sanitizer", re.M)

COMMANDS = ["info", "threads", "locks", "deadlocks", "histo", "histo --live", "regions", "classes",
            "loaders", "properties", "roots", "class java.lang.Thread", "class Stacks", "verify"]
OUTCOMES = ["same", "data", "marked", "wrong", "crash"]  # A case has the last of its answers'.

# The JSON keys that show a field's own value. Only these may follow it to a new one.
SHOWN_AS = {
    "header.mark": {"header"},
    "header.length": {"length", "elements", "text", "bytes"},
    "Klass._access_flags": {"modifiers"},
    "J9ROMClass.modifiers": {"modifiers"},
    "OSThread._thread_id": {"native_id"},
    "J9Thread.tid": {"native_id"},
    "ObjectMonitor._recursions": {"entries"},
    "header.class": {"header"},
    "Arguments._java_command": {"command_line"},
    "ConstMethod._name_index": {"method", "methods"},
    "InstanceKlass._source_file_name_index": {"file", "source_file"},
    "ConstantPool._source_file_name_index": {"file", "source_file"},
    "nmethod._comp_level": {"tier"},
    "J9JITExceptionTable.hotness": {"tier"},
    "J9ROMClass.interfaces": {"interfaces"},
    # The metadata's size is the sum of these.
    **dict.fromkeys(["Klass._vtable_len", "InstanceKlass._vtable_len", "InstanceKlass._itable_len",
                     "ConstantPool._length", "ConstMethod._constMethod_size"], {"metadata_bytes"}),
}
# Where a changed value that is plausible can pass unmarked. They count as wrong, but fail no test.
KNOWN_SILENT = set("""
    header.length header.class Symbol._length name.java/lang/String
    ThreadLocalAllocBuffer._end ThreadLocalAllocBuffer._reserve_for_allocation_prefetch
    CollectedHeap._is_gc_active MM_GCExtensions.collectStringConstants
    JNIHandleBlock._top Thread._active_handles OopHandle._obj CodeBlob._data_offset
    ConstantPoolCache._resolved_references ClassLoaderData._class_loader
    Universe._arithmetic_exception_instance JavaFrameAnchor._last_Java_sp
    ConstMethod._code_size JavaThread._threadObj ThreadLocalAllocBuffer._top
    J9VMThread.threadObject J9VMThread.carrierThreadObject
    """.split())
MARKER = "QzQ"  # In no name, so that it can be told apart in an answer.


class Wound(NamedTuple):
    label: str
    how: str
    writes: list  # (file offset, bytes)
    old_text: str = ""  # What MARKER has replaced.
    object: int = 0  # Whose header it is.


class Case(NamedTuple):
    seed: int
    wound: Wound
    outcome: str
    details: list  # For each wrong answer, its command and what changed.


class Run(NamedTuple):
    status: int
    lines: list
    fault: str | None  # It crashed, hung or took much memory.


def run(path, commands, options=()):
    arguments = [word for each in commands for word in ("-c", each)]
    limits = ["prlimit", f"--cpu={MAX_SECONDS}", "--core=0", "timeout", str(10 * MAX_SECONDS)]
    output = path.with_name("answers")
    with output.open("w") as file, subprocess.Popen(
            [*limits, JDDR, path, *options, *arguments], cwd=path.parent, stdout=file,
            stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, encoding="utf-8",
            errors="replace") as process:
        errors = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    fault = None
    if found := INTERNAL_ERROR.search(errors):
        fault = errors[found.start():][:2000]
    elif process.returncode not in range(5):
        fault = f"exit {process.returncode}"
    elif usage.ru_maxrss > MAX_KIB:
        fault = f"used {usage.ru_maxrss} KiB"
    return Run(process.returncode, output.read_text(errors="replace").split("\n")[:-1], fault)


def _without(value, keys):
    """With those keys dropped, and in an order that no name decides."""
    if isinstance(value, dict):
        return {key: _without(each, keys) for key, each in value.items() if key not in keys}
    if isinstance(value, list):
        return sorted((_without(each, keys) for each in value), key=repr)
    return value


def _first_difference(old, new, path=""):
    if isinstance(old, dict) and isinstance(new, dict):
        key = next(key for key in [*old, *new] if old.get(key, ...) != new.get(key, ...))
        return _first_difference(old.get(key, ...), new.get(key, ...), f"{path}.{key}")
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return _first_difference(*next(pair for pair in zip(old, new) if pair[0] != pair[1]), path)
    if isinstance(old, list) and isinstance(new, list):
        return f"{path}: {len(old)} rows became {len(new)}"
    return f"{path}: {old!r:.60} became {new!r:.60}"


def judge(wound, healthy, damaged):
    """The outcome of one answer. Both are lines of JSON."""
    if damaged == healthy:
        return "same"
    answer = json.loads(damaged)
    if not answer["complete"] or answer.get("problems"):
        return "marked"
    expected = json.loads(healthy)
    if "health" in answer:  # This says how the answer was found, which damage may change.
        answer["health"]["recognised"] = expected["health"]["recognised"]
    if {**answer, "diagnostics": []} == {**expected, "diagnostics": []}:
        return "same"
    if "health" in answer and answer["health"]["abilities"] != expected["health"]["abilities"]:
        # `info` marks each part in its own report.
        report = {"health", "diagnostics"}
        if _without(answer, report) == _without(expected, report):
            return "marked"
    if wound.old_text:
        answer = json.loads(damaged.replace(MARKER, wound.old_text))
    # A header is the data of `object` alone, and not of a total that it goes into.
    keys = SHOWN_AS.get(wound.label, ()) if not wound.object or "header" in answer else ()
    if (keys or wound.old_text) and _without(answer, keys) == _without(expected, keys):
        return "data"
    return "wrong"


class Trial:
    """The cases of one dump."""

    def __init__(self, core):
        self.core = core
        self.sites = Sites(core)
        _, lines, fault = self._run(COMMANDS)
        assert fault is None, fault
        self.healthy = dict(zip(COMMANDS, lines, strict=True))
        for command, line in self.healthy.items():
            answer = json.loads(line)
            assert answer["complete"] and not answer.get("problems"), f"{command}: {line[:500]}"

    def _run(self, commands):
        return run(self.core.path, commands, ["--json", "--jobs", "1"])

    def wound_name(self, name):
        # The last letters of the last word, so that a descriptor stays one.
        at = re.search(r"[A-Za-z]{3}[^A-Za-z]*$", name).start()
        writes = [(offset + at, MARKER.encode()) for offset in self.sites.copies_of(name)]
        return Wound(f"name.{name}", "renamed", writes, name[at:at + len(MARKER)])

    def wound_site(self, label, how, chance):
        places = [(each, self.core.offset_of(each.address)) for each in self.sites.by_label[label]]
        if how == "zeroed":  # Which changes nothing where it is zero already.
            places = [(each, at) for each, at in places
                      if any(self.core.read(at, each.size))] or places
        site, offset = chance.choice(places)
        old = int.from_bytes(self.core.read(offset, site.size), "little")
        new = {"zeroed": 0, "garbage": chance.getrandbits(8 * site.size),
               "bit flipped": old ^ 1 << chance.randrange(max(old.bit_length(), 8))}[how]
        return Wound(label, how, [(offset, new.to_bytes(site.size, "little"))],
                     object=site.owner if label.startswith("header.") else 0)

    def choose(self, seed):
        chance = random.Random(seed)
        headers = sorted(each for each in self.sites.by_label if each.startswith("header."))
        labels, = chance.choices([self.sites.read_labels, self.sites.other_labels, headers, NAMES],
                                 [70, 5, 12, 13])
        label = chance.choice(labels)
        if labels is NAMES:
            return self.wound_name(label)
        return self.wound_site(label, chance.choice(["zeroed", "garbage", "bit flipped"]), chance)

    def try_wound(self, wound, seed=None):
        commands = list(COMMANDS)
        if wound.object:
            commands.append(f"object {wound.object:#x}")
            if commands[-1] not in self.healthy:
                self.healthy[commands[-1]], = self._run(commands[-1:])[1]
        with self.core.restored():
            for offset, data in wound.writes:
                self.core.write(offset, data)
            status, lines, fault = self._run(commands)
        if fault:
            return Case(seed, wound, "crash", [fault])
        if len(lines) != len(commands):  # The dump as a whole was refused.
            return Case(seed, wound, "marked" if status == 3 else "crash", [f"exit {status}"])
        outcomes = {command: judge(wound, self.healthy[command], line)
                    for command, line in zip(commands, lines)}
        if status == 0 and any('"complete":false' in line[:60] for line in lines):
            return Case(seed, wound, "wrong", ["exit 0, though an answer is marked"])
        details = [command + _first_difference(json.loads(self.healthy[command]), json.loads(line))
                   for command, line in zip(commands, lines) if outcomes[command] == "wrong"]
        return Case(seed, wound, max(outcomes.values(), key=OUTCOMES.index), details)

    def case(self, seed):
        return self.try_wound(self.choose(seed), seed)
