"""A line of the shell for every command: its example, with addresses that a given dump has."""

import re

from .jddr import jddr, jddr_json

# They change the shell, or end it, and answer nothing about a dump.
SHELL_COMMANDS = {"open", "close", "run", "history", "set logging", "cd", "quit"}

# What the examples do not show, or show for one VM only.
MORE_LINES = """
    help
    histo
    triage --no-heap
    triage {dump}
    threads --native --detail --virtual
    frame main
    locks --all
    whatis {object}
    whatis {inside}
    histo --live
    histo --retained
    object {object} --depth 3
    object {string}
    object {array}
    object {map}
    layout
    layout int[]
    roots
    path {object} --weak
    dominators {object}
    path --of-class java.lang.Thread
    referrers --of-class java.lang.Thread
    dominators --of-class java.lang.String
    dominators --group-by loader
    histo --of-class java.lang.Thread --group-by package
    diff {dump} --retained
    threads --retained
    sql select text(address), get(address, 'a') from "java.lang.String"
    sql select text(address) from "byte[]" union all select text(address) from "char[]"
    check --max-heap 1 --max-retained java.lang.Thread=1g
    native --sites
    struct
    struct *Thread
    struct JavaThread
    struct J9VMThread
    struct oopDesc {object}
    print 1+1
    find java/lang/Object --limit 2
    findptr {object} --limit 2
    markmap show
    !threads monitors
    !dumpromclass name:java/lang/String
    markmap near {object}
    markmap bits {object}
    markmap scanrange {object} {inside}
    !dumpallregions
    !threads
    !threads flags
    !monitors all
    !monitors deadlock
    info class java/lang/String
    info thread
    x/j {object}
"""


def _first(dump, line, pattern):
    """The first address after `pattern` in the line's answer; "0" if the dump has none."""
    found = re.search(pattern + r'":"(0x\w+)"', jddr(dump, "--json", "-c", line, status=None).out)
    return found[1] if found else "0"


def tour_of(dump):
    """(command, line) pairs, in an order in which they can run."""
    def object_of(name):
        return _first(dump, f"objects --class {name} --limit 1", "address")

    def in_frame(kind, key):
        return _first(dump, "!threads stack", f'"kind":"{kind}"[^}}]*"{key}')

    thread = object_of("java.lang.Thread")
    owner = _first(dump, "!threads stack", r'j9vmthread(?=(?:[^\]](?!"j9vmthread"))*"kind":"JIT")')
    compiled_pc = in_frame("JIT", "pc")
    real = {
        "0xffe01230": thread,
        "0xfff01230": thread,
        "0x7ffd5e1c0a40": thread,
        "0x16a00,0x10b8a0,0x7f31c4012345": ",".join([owner, in_frame("JIT", "sp"), compiled_pc]),
        "0x16a00": "vm->mainThread",
        "0x4a300": _first(dump, "classes java.lang.Thread", "address"),
        "0xed2c0": in_frame("Bytecode", "method"),
        "0x7f31c8a1b2c4": in_frame("Bytecode", "pc"),
        "0x7f31c4012345": compiled_pc,
        "0x7f3a5c01d200": _first(dump, "!vthreads", "continuation"),
        "later.core": str(dump),
    }
    examples = {each["name"]: each["example"] or each["name"]
                for each in jddr_json("help")["commands"] if each["name"] not in SHELL_COMMANDS}
    tour = [(name, re.sub("|".join(real), lambda found: real[found[0]], line))
            for name, line in examples.items()]
    more = MORE_LINES.format(
        dump=dump, object=thread, inside=thread + "+8", string=object_of("java.lang.String"),
        array=object_of("byte[]"), map=object_of("java.util.HashMap"))
    for line in map(str.strip, more.strip().splitlines()):
        tour.append((max((name for name in examples if f"{line} ".startswith(f"{name} ")), key=len),
                     line))
    return tour
