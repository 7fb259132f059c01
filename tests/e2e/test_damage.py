"""Damages real dumps, by seed. scripts/damage runs many more cases of the first test's kind, and
JDDR_DAMAGE_SEEDS=FIRST:END widens the last test's."""

import os
import random
import re
import struct

import pytest
from core_file import PAGE, CoreFile
from damage_oracle import KNOWN_SILENT, Trial, Wound, judge, run
from harness import jddr, jddr_json, vm_params
from harness.tour import SHELL_COMMANDS

SEEDS = range(*map(int, os.environ.get("JDDR_DAMAGE_SEEDS", "0:4").split(":")))
# Zeros in each of these once gave a wrong answer with exit 0.
CUT_SHORT = """ClassLoaderData._klasses ClassLoaderData._next Klass._next_link Klass._java_mirror
    Klass._class_loader_data InstanceKlass._fields G1HeapRegionTable._length HeapRegionType._tag
    ThreadsList._length JavaThread._next JNIHandles._global_handles J9Class.nextClassInSegment
    J9MemorySegment.nextSegment J9JavaVM.mainThread JavaThread._osthread Thread._osthread
    OSThread._thread_id InstanceKlass._methods ConstMethod._constMethod_size
    java_lang_Class._klass_offset java_lang_Class._oop_size_offset J9JavaVM.systemClassLoader
    J9VMThread.osThread J9JavaVM.extendedRuntimeFlags2""".split()

# These run on every dump, with some of the other commands' examples.
MAIN_COMMANDS = [
    "info", "modules", "crash", "threads --native --detail", "locks", "deadlocks", "histo",
    "regions", "freelist", "verify", "classes", "loaders", "flags", "properties", "native", "roots",
    "leaks", "class java.lang.Thread", "object {0}", "path {0}", "whatis {1}",
]


class Vandal:
    """Most of a dump is never read, so damage lands where the VM's own pointers lead."""

    def __init__(self, core):
        self.core = core
        self.examples = [each["example"] for each in jddr_json("help")["commands"]
                         if each["name"] not in SHELL_COMMANDS]
        self.objects = self._addresses_in("objects --class java.lang.Thread --subclasses")
        listings = ["classes", "threads --detail", "regions", "loaders", "locks", "roots"]
        self.starts = [each for each in [self.objects, self._vm_globals(),
                                         *map(self._addresses_in, listings)] if each]

    def _addresses_in(self, command):
        text = jddr(self.core.path, "--json", "-c", command, status=None).out
        found = {int(each, 16) & ~7 for each in re.findall(r'"0x([0-9a-f]+)"', text)}
        return sorted(filter(self.core.segment_at, found))

    def _vm_globals(self):
        slots = []
        for each in jddr_json("maps", self.core.path)["maps"]:
            start = int(each["start"], 16)
            if re.search(r"libjvm|libj9vm", each["path"] or "") and each["permissions"] == "rw-":
                for part in (start, int(each["end"], 16)):  # The data, and the zeroed data.
                    if segment := self.core.segment_at(part):
                        size = min(segment.saved, 1 << 20)
                        slots += [slot for slot, _ in self.core.pointers_near(part, size)]
        return slots

    def _wander(self, chance):
        """A chain of structures, and a slot in the last of them."""
        chain = [chance.choice(chance.choice(self.starts))]
        for _ in range(chance.randrange(4)):
            if pointers := self.core.pointers_near(chain[-1], chance.choice([8, 64, 512])):
                chain.append(chance.choice(pointers)[1])
        slot = chain[-1] + 8 * chance.randrange(chance.choice([2, 8, 64]))
        return chain, slot if self.core.segment_at(slot) else chain[-1]

    def zero_page(self, chance):
        self.core.write(self.core.offset_of(self._wander(chance)[1]) & -PAGE, bytes(PAGE))

    def flip_word(self, chance):
        offset = self.core.offset_of(self._wander(chance)[1])
        old, = struct.unpack("<Q", self.core.read(offset, 8))
        new = chance.choice([0, -1, 1 << 63, old | 0x7fffffff, old | 0x7fffffff << 32, old + 8,
                             old ^ 1 << chance.randrange(64), chance.getrandbits(64)])
        self.core.write(offset, struct.pack("<Q", new % (1 << 64)))

    def close_cycle(self, chance):
        chain, _ = self._wander(chance)
        if pointers := self.core.pointers_near(chain[-1], 256):
            slot = chance.choice(pointers)[0]
            self.core.write(self.core.offset_of(slot), struct.pack("<Q", chance.choice(chain)))

    def drop_segment(self, chance):
        segment = self.core.segment_at(self._wander(chance)[1])
        self.core.leave_out(segment, keep=chance.randrange(segment.saved) & -PAGE)

    def cut(self, chance):
        lost = chance.randrange(1 << chance.randrange(12, 23))
        self.core.cut(self.core.path.stat().st_size - lost)

    def damage(self, chance):
        kind, most = chance.choice([
            (self.zero_page, 4), (self.flip_word, 20), (self.flip_word, 200), (self.flip_word, 200),
            (self.close_cycle, 20), (self.close_cycle, 200), (self.drop_segment, 1), (self.cut, 1)])
        for _ in range(chance.randint(1, most)):
            kind(chance)

    def commands(self, chance):
        addresses = hex(chance.choice(self.objects)), hex(self._wander(chance)[1])
        return [each.format(*addresses) for each in MAIN_COMMANDS] + chance.sample(self.examples, 8)


@pytest.mark.parametrize("vm", vm_params(matrix=True))
def test_no_wound_gives_a_wrong_answer_unmarked(vm, dump_of, tmp_path):
    trial = Trial(CoreFile(dump_of(vm, "Stacks").path, tmp_path / "core"))
    wounds = [trial.wound_site(label, "zeroed", random.Random(0))
              for label in CUT_SHORT if label in trial.sites.by_label]
    wounds += [trial.wound_name(name)
               for name in ("referent", "coder", "java/lang/ref/WeakReference")
               if name != "coder" or vm.release > 8]
    for wound in wounds:
        case = trial.try_wound(wound)
        # Most of OpenJ9's segments hold nothing that an answer needs.
        harmless = ["same"] * (wound.label == "J9MemorySegment.nextSegment")
        # It tells a weak reference by its class's flags, so only the name changes.
        harmless += ["data"] * (vm.kind == "openj9" and wound.label.endswith("WeakReference"))
        assert case.outcome in ["marked", *harmless], case
    for seed in range(16):
        case = trial.case(seed)
        assert case.outcome != "crash", case
        assert case.outcome != "wrong" or case.wound.label in KNOWN_SILENT, case


def test_the_oracle_excuses_only_the_wounded_data():
    healthy = '{"complete":true,"threads":[{"name":"main","native_id":1},{"name":"worker"}]}'
    thread_id = Wound("OSThread._thread_id", "garbage", [])
    name = Wound("name.worker", "renamed", [], old_text="ker")
    shorter = healthy.replace(',{"name":"worker"}', "")

    assert judge(thread_id, healthy, healthy.replace(":1", ":7")) == "data"
    assert judge(name, healthy, healthy.replace("ker", "QzQ")) == "data"
    assert judge(name, healthy, healthy.replace(":1", ":7")) == "wrong"
    assert judge(thread_id, healthy, shorter) == "wrong"
    assert judge(thread_id, healthy, shorter.replace("true", "false")) == "marked"


@pytest.mark.parametrize("vm", vm_params(matrix=True))
def test_no_damage_crashes_or_hangs_a_command(vm, dump_of, tmp_path):
    core = CoreFile(dump_of(vm, "Stacks").path, tmp_path / "core")
    vandal = Vandal(core)
    for seed in SEEDS:
        chance = random.Random(seed)
        commands = vandal.commands(chance)
        with core.restored():
            vandal.damage(chance)
            assert run(core.path, commands).fault is None, f"seed {seed}"
