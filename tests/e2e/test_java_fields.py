"""Overwrites, in a real core, the name of each of the JDK's fields and classes that an answer rests
on. The answer must be the undamaged one, or be partial or refused with that name."""

import mmap
import re
import struct

import pytest
from core_file import CoreFile
from harness import jddr, jddr_json, vm_params

LOCKS = "java/util/concurrent/locks/"
THREADS = "threads --detail"
LIVE = "histo --live"
CONTAINERS = "object {containers} --depth 2"

# For each program: a command, and the names that it needs. One in brackets is needed only on some
# VMs or releases.
CASES = {
    "Locks": {
        THREADS: "name tid priority [daemon] [isDaemon] [threadStatus] [holder] [parkBlocker]"
                 " value [coder] java/lang/Thread",
        "locks": f"exclusiveOwnerThread state this$0 {LOCKS}AbstractOwnableSynchronizer"
                 f" {LOCKS}ReentrantLock$Sync {LOCKS}AbstractQueuedSynchronizer$ConditionObject",
        "deadlocks": f"exclusiveOwnerThread [parkBlocker] {LOCKS}AbstractOwnableSynchronizer",
    },
    "Planted": {
        LIVE: "referent [discovered] [next] java/lang/ref/Reference [java/lang/ref/WeakReference]"
              " [java/lang/ref/FinalReference]",
        "properties": "[props] [systemProperties] [map] table key [val] value next [coder]"
                      " java/lang/System java/util/Properties [java/lang/String]",
        CONTAINERS: "size elementData elementCount first item next head after key value val table"
                    " count root left right referent elements array queue map m",
        "waste": "value [coder] size java/lang/String java/util/ArrayList java/util/HashMap",
    },
    "Native": {
        "native": "[RESERVED_MEMORY] [reservedMemory] value java/nio/Bits",
    },
    "Virtual": {
        "threads --virtual": "state PARKED parkBlocker [cont] [tail] [parent] [sp] [bottom]"
                             " [argsize] [vmRef] [vthread] java/lang/VirtualThread"
                             " jdk/internal/vm/Continuation [jdk/internal/vm/StackChunk]",
    },
}


def overwrite(core, vm, name):
    """Each Symbol or J9UTF8 of that text. Returns the new text."""
    # An older Symbol has its count and its hash between its length and its text.
    gap = {8: 6, 11: 4}.get(vm.release, 0) if vm.kind == "hotspot" else 0
    pattern = re.escape(struct.pack("<H", len(name))) + b"." * gap + re.escape(name.encode())
    damaged = b"~" * len(name)
    with open(core.path, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        ends = [match.end() for match in re.finditer(pattern, data, re.S)]
    for end in ends:
        core.write(end - len(name), damaged)
    return damaged.decode()


@pytest.mark.parametrize("program", CASES)
@pytest.mark.parametrize("vm", vm_params(matrix=True))
def test_a_missing_name_never_changes_an_answer_silently(vm, program, dump_of, tmp_path):
    if program == "Virtual" and vm.release < 21:
        pytest.skip(f"{vm} has no virtual threads")
    # A shared archive would keep the names in a file of its own.
    options = ["-Xmx32m", *(["-Xshare:off"] if vm.kind == "hotspot" else [])]
    dump = dump_of(vm, program, options=options, release=21 if program == "Virtual" else 8)
    core = CoreFile(dump.path, tmp_path / "core")
    containers = None
    if program == "Planted":
        found = jddr_json("objects", core.path, "--class", "Planted$Containers")
        containers = found["objects"][0]["address"]

    wrong = []
    for command, names in CASES[program].items():
        command = command.format(containers=containers)
        sound = jddr(core.path, "-c", command).out
        for listed in names.split():
            name = listed.strip("[]")
            with core.restored():
                damaged = overwrite(core, vm, name)
                answer = jddr(core.path, "-c", command, status=None)
            shown = name.replace("/", ".")
            # A class that is rejected for its damaged name can be given only by that name.
            errors = answer.errors.replace(damaged, shown) if "/" in name else answer.errors
            is_named = answer.status in (3, 4) and re.search(
                rf"(?<![\w.]){re.escape(shown)}\b", errors)
            is_sound = answer.out.replace(damaged, shown).split() == sound.split()
            if not is_named and not (is_sound and listed != name):
                wrong.append(f"{command}, no {name}: exit {answer.status} {answer.errors[:300]}")
    assert not wrong, "\n".join(wrong)
