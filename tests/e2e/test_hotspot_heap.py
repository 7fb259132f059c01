"""HotSpot's heap under each collector and object layout, against the program and the live VM."""

import functools
import re
import shutil
import time

import pytest
from harness import Program, family_params, hotspot_params, jddr, jddr_json, since

UNLOCK = "-XX:+UnlockExperimentalVMOptions"
TRACED = ("zgc", "shenandoah")
PRIMITIVES = {"Z": "boolean", "B": "byte", "C": "char", "S": "short", "I": "int", "J": "long",
              "F": "float", "D": "double"}


class Core:
    """A dump of a program, which it ends."""

    def __init__(self, program):
        self.program = program
        self.arguments = [program.dump(), "--sysroot", program.vm.home]

    def ask(self, command, *more, status=0):
        return jddr_json(command, *self.arguments, *more, status=status)

    @functools.cached_property
    def histogram(self):
        return {row["name"]: row for row in self.ask("histo")["classes"]}

    def only(self, class_name):
        [found] = self.ask("objects", "--class", class_name)["objects"]
        return found["address"]

    def assert_planted_counts(self):
        expected = self.program.facts_under("count.")
        assert {name: str(self.histogram[name]["instances"]) for name in expected} == expected

    def assert_sound(self):
        assert self.ask("verify", status=None)["problems"] == []
        regions = self.ask("regions")["regions"]
        assert sum(region["unknown_bytes"] for region in regions) == 0
        assert (sum(region["object_bytes"] for region in regions)
                == sum(row["bytes"] for row in self.histogram.values()))

    def assert_offsets_agree_with_unsafe(self):
        layout = self.ask("layout", "Planted$Sample")
        offsets = {each["name"]: str(each["offset"]) for each in layout["fields"]}
        assert offsets == self.program.facts_under("offset.")
        bases = {each["type"]: str(each["array_base"]) for each in layout["vm_layout"]["types"]}
        assert self.program.facts_under("base.").items() <= bases.items()


def source_name(name):
    element = name.lstrip("[")
    if element == name:
        return name
    return (PRIMITIVES.get(element) or element[1:-1]) + "[]" * (len(name) - len(element))


def histogram_of_jcmd(program):
    """{name: [instances, bytes]}, summed over the loaders that define each name."""
    rows = {}
    for instances, size, name in re.findall(r"^ *\d+: +(\d+) +(\d+) +(\S+)",
                                            program.jcmd("GC.class_histogram"), re.MULTILINE):
        row = rows.setdefault(source_name(name), [0, 0])
        row[0] += int(instances)
        row[1] += int(size)
    return rows


def assert_agrees_with_jcmd(core, expected):
    found = {name: [row["instances"], row["bytes"]] for name, row in core.histogram.items()}
    planted = {name: row for name, row in expected.items() if name.startswith("Planted$")}
    assert len(planted) >= 6
    assert {name: found[name] for name in planted} == planted
    # Fillers, and what the VM's own threads do after counting, account for the rest.
    others = [name for name in expected if name != "int[]" and "Filler" not in name]
    assert sum(found.get(name) == expected[name] for name in others) >= 0.95 * len(others)
    assert (sum(found[name][1] for name in others if name in found)
            == pytest.approx(sum(expected[name][1] for name in others), rel=0.02))


@pytest.mark.parametrize("vm, collector, options", family_params())
def test_idle(vm, collector, options, tmp_path):
    with Program(vm, "Planted", tmp_path, collector=collector, options=options) as program:
        expected = histogram_of_jcmd(program)
        core = Core(program)
    info = core.ask("info")["vm"]
    assert (info["gc"], info["java_version"]) == (collector, program.facts["java.version"])
    core.assert_planted_counts()
    assert_agrees_with_jcmd(core, expected)
    core.assert_offsets_agree_with_unsafe()
    core.assert_sound()


@pytest.mark.parametrize("vm, collector, options", family_params(
    quick=("g1", "parallel", "cms", "zgc", "zgc_generational", "shenandoah")))
def test_busy(vm, collector, options, tmp_path):
    options = [*options, f"-Dplanted.gentle={collector == 'epsilon'}"]
    # A dump may catch a thread that has been given memory but has not run since. Then the answer
    # must say that it is partial, and the next dump is tried.
    for attempt in range(3):
        with Program(vm, "Planted", tmp_path / str(attempt), collector=collector, options=options,
                     args=["busy"]) as program:
            core = Core(program)
        if core.ask("histo", status=None)["complete"]:
            core.assert_planted_counts()
            if not core.ask("verify", status=None)["problems"]:
                break
    core.assert_sound()


LAYOUTS = {
    "unscaled": (8, ["-XX:HeapBaseMinAddress=2g"], {"reference_size": 4, "reference_shift": 0}),
    "zero_based": (8, ["-XX:HeapBaseMinAddress=8g"], {"reference_shift": 3}),
    "with_a_base": (8, ["-XX:HeapBaseMinAddress=65g"], {"reference_size": 4}),
    "full_references": (8, ["-XX:-UseCompressedOops"], {"reference_size": 8}),
    "full_classes": (8, ["-XX:-UseCompressedClassPointers"], {"object_header": 16}),
    "aligned_32": (8, ["-XX:ObjectAlignmentInBytes=32"], {"alignment": 32}),
    "no_sharing": (8, ["-Xshare:off"], {"object_header": 12}),
    "no_prefetch": (8, ["-Xint", "-XX:ObjectAlignmentInBytes=16"], {"alignment": 16}),
    "no_buffers": (8, ["-XX:-UseTLAB"], {"object_header": 12}),
    "compact": (25, ["-XX:+UseCompactObjectHeaders"], {"compact_headers": True}),
}
QUICK_LAYOUTS = ("with_a_base", "full_references", "full_classes", "aligned_32", "compact")


@pytest.mark.parametrize("vm, layout", [
    param for name, (first, _, _) in LAYOUTS.items()
    for param in hotspot_params(name, releases=since(first), id=name,
                                quick=name in QUICK_LAYOUTS)])
def test_layouts(vm, layout, tmp_path):
    _, options, expected = LAYOUTS[layout]
    with Program(vm, "Planted", tmp_path, collector="g1", options=options) as program:
        core = Core(program)
    assert expected.items() <= core.ask("layout")["vm_layout"].items()
    core.assert_planted_counts()
    core.assert_offsets_agree_with_unsafe()
    core.assert_sound()


@pytest.mark.parametrize("vm", hotspot_params())
def test_fillers_are_free_space(vm, tmp_path):
    with Program(vm, "Debris", tmp_path, args=["fillers"], collector="serial",
                 options=["-Xms128m"]) as program:
        core = Core(program)
    sizes = [each["bytes"] for each in core.ask("objects", "--class", "int[]")["objects"]]
    for length, count in program.facts_under("arrays.").items():
        assert sum(0 < size - 4 * int(length) <= 24 for size in sizes) == int(count)
    assert max(sizes) < 20_000
    assert not [name for name in core.histogram if "Filler" in name]
    core.assert_sound()


@pytest.mark.parametrize("vm, collector, options", family_params(
    quick=("g1", "cms", "shenandoah"), leave_out=("serial", "parallel", "epsilon")))
def test_dead_objects_of_unloaded_classes(vm, collector, options, tmp_path):
    options = [*options, "-XX:+ExplicitGCInvokesConcurrent", "-XX:MaxTenuringThreshold=0"]
    with Program(vm, "Debris", tmp_path, args=["unloaded"], collector=collector,
                 options=options if collector not in TRACED else options[:-1]) as program:
        core = Core(program)
    if (collector, vm.release) == ("zgc", 11):
        pytest.skip("ZGC unloads classes since 12")
    assert program.facts["unloaded"] == "true"
    core.assert_planted_counts()
    assert "Debris$Doomed" not in core.histogram
    assert core.histogram["Debris$Thin"]["instances"] == 1
    core.assert_sound()


@pytest.mark.parametrize("vm, options", [
    param for first, options in [(8, []), (21, ["-XX:LockingMode=2"]), (25, ["-XX:LockingMode=1"]),
                                 (25, ["-XX:+UseCompactObjectHeaders"])]
    for param in hotspot_params(options, releases=since(first), id="".join(options))])
def test_a_locked_object_keeps_its_hash(vm, options, tmp_path):
    with Program(vm, "Debris", tmp_path, args=["locks"], options=[UNLOCK, *options]) as program:
        core = Core(program)
    for name, lock in [("Debris$Thin", "thin"), ("Debris$Inflated", "inflated")]:
        header = core.ask("object", core.only(name))["header"]
        assert header["lock"] == lock
        assert header["identity_hash"] == int(program.facts["hash." + name])
    core.assert_sound()


def dump_in_a_pause(vm, collector, options, folder, what, whole=False):
    """The program keeps the VM in pauses, so that most dumps catch one."""
    for attempt in range(30):
        with Program(vm, "Debris", folder / str(attempt), args=[what], collector=collector,
                     options=options) as program:
            time.sleep(0.05)  # READY can only be printed between two pauses.
            core = Core(program)
        # Rarely, stale bytes in a copying thread's buffer make the answer partial.
        if core.ask("info", status=None)["vm"]["collecting"] and (
                not whole or core.ask("histo", status=None)["complete"]):
            return core
        shutil.rmtree(program.folder)
    pytest.fail("no dump caught a collection")


PAUSING = family_params(quick=("serial", "parallel", "cms", "g1"), leave_out=("epsilon", *TRACED))


@pytest.mark.parametrize("vm, collector, options", PAUSING)
def test_an_object_that_is_being_copied_counts_once(vm, collector, options, tmp_path):
    # Survivors that never age out are copied back and forth, and eden is quickly full.
    options = ["-Xmn6m", "-XX:SurvivorRatio=1", "-XX:InitialSurvivorRatio=3",
               "-XX:TargetSurvivorRatio=100", "-XX:+NeverTenure", "-XX:-UseAdaptiveSizePolicy"]
    dump_in_a_pause(vm, collector, options, tmp_path, "copying", True).assert_planted_counts()


@pytest.mark.parametrize("vm, collector, options", PAUSING)
def test_a_full_collection_gives_the_counts_or_says_why_not(vm, collector, options, tmp_path):
    core = dump_in_a_pause(vm, collector, options, tmp_path, "compacting")
    answer = jddr("histo", *core.arguments, "--json", status=None)
    if answer.json["complete"]:
        core.assert_planted_counts()
    else:
        assert answer.status == 4
        # Once the sampled objects have all been moved, the pause reads as one that copies.
        assert ("a full collection was compacting the heap" in answer.errors
                or "a collection was copying" in answer.errors
                and "cannot be followed" in answer.errors)


@pytest.mark.parametrize("vm", hotspot_params())
def test_native_memory_agrees_with_jcmd(vm, tmp_path):
    with Program(vm, "Debris", tmp_path, args=["locks"],
                 options=["-XX:NativeMemoryTracking=summary"]) as program:
        program.jcmd("VM.native_memory", "baseline")
        summary = program.jcmd("VM.native_memory", "summary")
        core = Core(program)
    expected = {name: int(size) * 1024 for name, size in
                re.findall(r"- +(.+) \(reserved=\d+KB, committed=(\d+)KB", summary)}
    native = core.ask("native")
    [total] = native["categories"]
    found = {each["name"]: each["bytes"] for each in total["children"]}
    for name in ("Java Heap", "GC", "Code", "Symbol", "Class"):
        assert found[name] == pytest.approx(expected[name], rel=0.02, abs=32 << 10), name
    assert native["parts"]["code_cache"] == pytest.approx(expected["Code"], rel=0.1)
    assert native["parts"]["class_metadata"] > 1 << 20


@pytest.mark.parametrize("vm", hotspot_params())
def test_flags_agree_with_jcmd(vm, tmp_path):
    with Program(vm, "Debris", tmp_path, args=["locks"]) as program:
        listing = program.jcmd("VM.flags", "-all")
        core = Core(program)
    rows = re.findall(r"^ *(\w+) (\w+) +:?= (\S*) ", listing, re.MULTILINE)
    expected = {name: value for kind, name, value in rows if kind != "double"}
    found = {each["name"]: each for each in core.ask("flags")["flags"]}
    assert len(expected) > 400
    assert {name: found[name]["value"] for name in expected} == expected
    assert found["MaxHeapSize"]["origin"] == "command line"


@pytest.mark.parametrize("vm", hotspot_params(releases=range(8, 14), id="cms"))
def test_the_free_chunks_of_cms_are_its_free_space(vm, tmp_path):
    with Program(vm, "Planted", tmp_path, collector="cms") as program:
        core = Core(program)
    [old] = [each for each in core.ask("regions")["regions"] if each["kind"] == "old"]
    # The rest is the padding of objects that are smaller than a chunk.
    assert core.ask("freelist")["total"]["bytes"] == pytest.approx(old["free_bytes"], rel=0.01)
    assert "CMS" in jddr("freelist", *core.arguments).out
