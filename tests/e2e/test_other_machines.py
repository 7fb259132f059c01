"""Debian's JDK for other CPUs. FOREIGN_ROOTS names folders that its packages were unpacked in."""

import os
import shutil
from pathlib import Path

import pytest
from harness import Program, Vm, jddr_json
from test_threads import assert_as_recorded

# By Debian's name: jddr's name, the byte order, and the emulator.
MACHINES = {
    "i386": ("i386", "little", None),
    "arm64": ("aarch64", "little", "qemu-aarch64-static"),
    "ppc64el": ("ppc64le", "little", "qemu-ppc64le-static"),
    "s390x": ("s390x", "big", "qemu-s390x-static"),
}
ROOTS = [Path(each) for each in os.environ.get("FOREIGN_ROOTS", "").split(os.pathsep) if each]

pytestmark = pytest.mark.matrix


@pytest.fixture(params=MACHINES)
def machine(request):
    return request.param


@pytest.fixture
def dump(machine, tmp_path):
    """dump(name, ...) gives the ended program, and a function that asks about its dump."""
    homes = {root: root / f"usr/lib/jvm/java-17-openjdk-{machine}" for root in ROOTS}
    root = next((root for root in ROOTS if homes[root].exists()), None)
    if root is None:
        pytest.skip(f"FOREIGN_ROOTS has no JDK for {machine}")
    qemu = MACHINES[machine][2]
    vm = Vm("hotspot", homes[root], (shutil.which(qemu), "-L", str(root)) if qemu else ())

    def make(name, *options, args=()):
        # A 32-bit VM has no compressed class space to size.
        options = ["-XX:+IgnoreUnrecognizedVMOptions", *options]
        with Program(vm, name, tmp_path, options=options, args=args) as program:
            path = program.dump()
        return program, lambda *words: jddr_json(words[0], path, "--sysroot", root, *words[1:])

    return make


@pytest.mark.parametrize("collector", ["G1", "Serial", "Parallel"])
def test_planted_counts_are_exact(machine, dump, collector):
    program, ask = dump("Planted", f"-XX:+Use{collector}GC")

    described = ask("info")["dump"]
    assert (described["architecture"], described["byte_order"]) == MACHINES[machine][:2]
    expected = program.facts_under("count.")
    for options in ([], ["--live"]):
        found = {row["name"]: str(row["instances"]) for row in ask("histo", *options)["classes"]}
        assert {name: found.get(name) for name in expected} == expected
    fields = ask("layout", "Planted$Sample")["fields"]
    assert {each["name"]: str(each["offset"]) for each in fields} == program.facts_under("offset.")
    assert ask("verify")["problems"] == []


def test_stacks_equal_what_the_program_recorded(dump):
    program, ask = dump("Stacks", "-Xbatch")
    assert_as_recorded({each["name"]: each for each in ask("threads")["threads"]}, program)
