"""OpenJ9's heap under every policy, against what the program planted and against jdmpview."""

import re
import shutil
import signal
import struct
import subprocess
import time

import pytest
from harness import ROOT, Program, jddr, jddr_json
from harness.programs import run_jdmpview

ARRAYLETS = "-XXgc:disableVirtualLargeObjectHeap"
SETUPS = {
    "gencon": ("gencon", ["-Xnocompactgc"]),
    "balanced": ("balanced", []),
    "metronome": ("metronome", []),
    "optthruput": ("optthruput", ["-Xnocompactgc"]),
    "optthruput-split": ("optthruput",
                         ["-Xnocompactgc", "-XXgc:stdSplitFreeListSplitAmount=3"]),
    "optavgpause": ("optavgpause", ["-Xcompactexplicitgc"]),
    "nogc": ("nogc", ["-Dplanted.gentle=true"]),
    "gencon-concurrent": ("gencon", ["-Xgc:concurrentScavenge"]),
    "gencon-full": ("gencon", ["-Xnocompressedrefs"]),
    "gencon-shift3": ("gencon", ["-XXgc:forcedShiftingCompressionAmount=3"]),
    "gencon-shift4": ("gencon", ["-XXgc:forcedShiftingCompressionAmount=4"]),
    "balanced-full": ("balanced", ["-Xnocompressedrefs"]),
    "balanced-arraylets": ("balanced", [ARRAYLETS]),
    "balanced-arraylets-full": ("balanced", [ARRAYLETS, "-Xnocompressedrefs"]),
    "metronome-full": ("metronome", ["-Xnocompressedrefs"]),
}
QUICK = ["gencon", "balanced", "metronome"]
POLICIES = QUICK + ["optthruput", "optthruput-split", "optavgpause", "nogc", "gencon-concurrent"]


def setups(names, quick=QUICK):
    return [pytest.param(name, marks=[] if name in quick else [pytest.mark.matrix])
            for name in names]


def start(vm, setup, name, folder, args=(), options=()):
    policy, own = SETUPS[setup]
    return Program(vm, name, folder, collector=policy, args=args, options=[*own, *options])


class Churned:
    def __init__(self, vm, setup, folder):
        self.policy = SETUPS[setup][0]
        with start(vm, setup, "Churn", folder) as self.program:
            self.path = self.program.dump()

    def json(self, command, *arguments, status=0):
        return jddr_json(command, self.path, *arguments, status=status)

    def static(self, name):
        [churn] = self.json("class", "Churn")["classes"]
        return next(each["value"] for each in churn["statics"] if each["name"] == name)

    def elements(self, name):
        return self.json("object", self.static(name))["elements"]


@pytest.fixture(scope="module", params=setups(SETUPS))
def churned(openj9, request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("churn")
    yield Churned(openj9, request.param, folder)
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def gencon(openj9, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gencon")
    yield Churned(openj9, "gencon", folder)
    shutil.rmtree(folder)


def counts_in(histogram):
    return {row["name"]: row["instances"] for row in histogram["classes"]}


def assert_planted(histogram, program):
    counts = counts_in(histogram)
    planted = program.facts_under("count.")
    assert planted and {name: str(counts.get(name)) for name in planted} == planted


def test_planted_counts_are_exact_and_every_byte_is_known(churned):
    assert churned.json("info")["vm"]["gc"] == churned.policy
    histogram = churned.json("histo")
    assert_planted(histogram, churned.program)
    regions = churned.json("regions")["regions"]
    assert sum(region["unknown_bytes"] for region in regions) == 0
    assert sum(region["object_bytes"] for region in regions) == histogram["total"]["bytes"]


def test_verify_finds_nothing(churned):
    assert churned.json("verify")["problems"] == []


def test_free_lists_agree_with_their_pools_counters(churned):
    answer = churned.json("freelist")
    assert answer["pools"]
    for pool in answer["pools"]:
        assert pool["counted_bytes"] in (None, pool["bytes"])
        assert pool["counted_entries"] in (None, pool["entries"])
    free = sum(region["free_bytes"] for region in churned.json("regions")["regions"])
    assert 0.9 * free < answer["total"]["bytes"] <= free


def test_hash_codes_are_those_that_the_program_saw(churned):
    headers = [churned.json("object", address, "--limit", 1)["header"]
               for address in churned.elements("hashedObjects")]
    assert [header["identity_hash"] for header in headers] == churned.elements("hashes")


def test_arrays_are_read_and_sized_across_their_leaves(churned):
    for address, length in zip(churned.elements("arrays"), churned.elements("ARRAY_LENGTHS")):
        array = churned.json("object", address)
        assert array["elements"] == [index % 101 for index in range(length)]
        assert array["bytes"] > length


def test_field_offsets_agree_with_unsafe(churned):
    expected = {}
    for key, offset in churned.program.facts_under("offset.").items():
        owner, field = key.split()
        expected.setdefault(owner, set()).add((field, int(offset)))
    assert len(expected) > 4
    for owner, fields in expected.items():
        layout = churned.json("layout", owner)["fields"]
        assert fields <= {(each["name"], each["offset"]) for each in layout}


def test_the_fields_of_every_class_fit_its_size_and_reference_map(churned):
    assert churned.json("class", "*")["complete"]


def source_name(internal):
    """jdmpview's "[Ljava/lang/String;" is "java.lang.String[]"."""
    element = internal.lstrip("[")
    dimensions = len(internal) - len(element)
    if dimensions:
        primitives = dict(zip("ZBCSIJFD", "boolean byte char short int long float double".split()))
        element = primitives.get(element) or element[1:-1]
    return re.sub(r"/(?!0)", ".", element) + "[]" * dimensions


@pytest.mark.matrix
def test_counts_and_bytes_agree_with_jdmpview(openj9, churned):
    listing = run_jdmpview(openj9, "-core", churned.path, input="info class\nquit\n")
    theirs = {}
    for count, size, name in re.findall(r"^ +([1-9]\d*) +(\d+) +(\S+)$", listing, re.MULTILINE):
        earlier = theirs.get(source_name(name), (0, 0))
        theirs[source_name(name)] = (earlier[0] + int(count), earlier[1] + int(size))
    histogram = churned.json("histo")
    assert counts_in(histogram) == {name: count for name, (count, _) in theirs.items()}
    if churned.policy == "metronome":
        return  # It leaves out the unused part of each cell.
    alignment = churned.json("layout")["vm_layout"]["alignment"]
    differences = {row["name"]: row["bytes"] - theirs[row["name"]][1]
                   for row in histogram["classes"]}
    if churned.policy == "balanced":
        del differences["byte[]"]  # It leaves out data that lies outside the array's header.
    # It also leaves out the slot that a hashed object has grown.
    assert sum(extra == 0 for extra in differences.values()) > 0.8 * len(differences)
    for name, extra in differences.items():
        assert 0 <= extra <= alignment * theirs[name][0], name


@pytest.mark.parametrize("setup", setups(POLICIES, quick=["gencon"]))
@pytest.mark.parametrize("ending", ["busy", "crashed"])
def test_planted_counts_are_exact_while_threads_allocate(openj9, setup, ending, tmp_path):
    with start(openj9, setup, "Planted", tmp_path, args=["busy"]) as program:
        if ending == "crashed":
            program.send("crash")
        path = program.crash_dump() if ending == "crashed" else program.dump()
    answer = jddr("histo", path, "--json", status=None)
    if "marking or compacting" in answer.out:
        pytest.skip("the dump caught a phase in which the heap cannot be walked")
    assert_planted(answer.json, program)
    if answer.status != 0 and not jddr_json("info", path)["vm"]["collecting"]:
        regions = jddr_json("regions", path, status=4)["regions"]
        assert sum(each["unknown_bytes"] for each in regions) < 1024  # Threads ran during the fork.


COPYING = {
    "gencon": ["-Xms128m", "-Xmn96m", "-Xgc:scvNoAdaptiveTenure,scvTenureAge=14"],
    "gencon-full": ["-Xms128m", "-Xmn96m", "-Xgc:scvNoAdaptiveTenure,scvTenureAge=14"],
    "gencon-concurrent": ["-Xms128m", "-Xmn96m", "-Xgc:scvNoAdaptiveTenure,scvTenureAge=14"],
    "balanced": ["-Xms128m", "-Xmn16m", "-XXgc:tarokNurseryMaxAge=20"],
}


def wait_for_collection(program):
    """Returns a few milliseconds after the collector logs the start of one."""
    with open(program.folder / "gc.log") as log:
        log.read()
        while not re.search(r'<cycle-start .*type="(scavenge|partial gc)"', log.read()):
            time.sleep(0.001)
    time.sleep(0.003)


def is_half_copied(dump):
    vm = jddr_json("info", dump)["vm"]
    filled = {each["kind"] for each in jddr_json("regions", dump)["regions"] if each["objects"]}
    return vm["collecting"] and (vm["gc"] == "balanced" or {"evacuate", "survivor"} <= filled)


@pytest.mark.parametrize("setup", setups(COPYING, quick=["gencon"]))
def test_each_object_is_counted_once_in_the_middle_of_a_copying_collection(openj9, setup, tmp_path):
    options = [*COPYING[setup], "-Xverbosegclog:gc.log", "-Xrs"]
    for attempt in range(10):
        folder = tmp_path / str(attempt)
        with start(openj9, setup, "Churn", folder, args=["collecting"],
                   options=options) as program:
            wait_for_collection(program)
            program.process.send_signal(signal.SIGABRT)
            program.process.wait()
        path = next(folder.glob("core*"), None) or pytest.skip("the kernel wrote no core")
        answer = jddr("histo", path, "--json", status=None)
        # A thread that is stopped within a few instructions can hold an object in its registers.
        if answer.status == 0 and is_half_copied(path):
            assert_planted(answer.json, program)
            live = counts_in(jddr("histo", path, "--live", "--json", status=None).json)
            assert str(live["Churn$Young"]) == program.facts["count.Churn$Young"]
            return
        shutil.rmtree(folder)
    pytest.fail("no dump caught the collector copying")


def test_instances_of_an_unloaded_class_are_free_space(gencon):
    assert "Churn$Unloaded" not in counts_in(gencon.json("histo"))
    assert any(pool["dark_matter_bytes"] for pool in gencon.json("freelist")["pools"])


def test_the_mark_map_has_what_survived_the_last_collection(gencon):
    kept = gencon.elements("kept")[7]
    assert gencon.json("markmap", "ismarked", kept)["mark"]["marked"]
    inside = gencon.json("markmap", "near", hex(int(kept, 16) + 8))["mark"]
    assert (inside["marked"], inside["previous_marked"]) == (False, kept)
    whole = gencon.json("markmap")["mark_map"]
    marked = gencon.json("markmap", "scanrange", whole["heap_start"], whole["heap_end"])["objects"]
    assert len(marked) == whole["marked"]
    assert sum(each["class"] == "Churn$Kept" for each in marked) == 20_000


def test_the_tables_hold_what_the_program_put_there(gencon):
    assert gencon.json("stringtable", gencon.static("interned"))["strings"][0]["text"] == "churn 42"
    [monitor] = gencon.json("monitortable", gencon.static("waitedOn"))["monitors"]
    assert monitor["class"] == "Churn$Finalized"
    assert [each["name"] for each in gencon.json("javamodules", "java.base")["modules"]] == [
        "java.base"]
    assert gencon.json("!walkj9pool", "vm->classLoaderBlocks")["total"]["elements"] == len(
        gencon.json("loaders")["loaders"])
    old = next(each for each in gencon.json("regions")["regions"] if each["kind"] == "tenure")
    stored_into = {kept for kept in gencon.elements("kept")[::1000]
                   if int(kept, 16) < int(old["end"], 16)}
    assert stored_into
    assert stored_into <= {each["address"] for each in gencon.json("remembered")["entries"]}


def test_an_agents_tag_and_a_redefined_class_are_found(openj9, tmp_path):
    agent = tmp_path / "agent.so"
    include = openj9.home / "include"
    subprocess.run(["cc", "-shared", "-fPIC", "-I", include, "-I", include / "linux", "-o", agent,
                    ROOT / "testdata" / "tagging_agent.c"], check=True)
    with start(openj9, "gencon", "Churn", tmp_path, options=[f"-agentpath:{agent}"]) as program:
        path = program.dump()
    [tag] = jddr_json("tags", path)["tags"]
    assert (tag["tag"], tag["class"]) == (4242, "java.lang.Thread")
    versions = jddr_json("class", path, "java.util.Vector")["classes"]
    assert sorted(each["state"] for each in versions) == ["loaded", "replaced"]
    assert jddr_json("verify", path)["problems"] == []


def damaged_copy(dump, folder, address, data):
    copy = folder / "damaged.dmp"
    subprocess.run(["cp", "--sparse=always", dump, copy], check=True)
    with open(copy, "r+b") as file:
        header = file.read(64)
        file.seek(struct.unpack_from("<Q", header, 32)[0])
        segments = file.read(56 * struct.unpack_from("<H", header, 56)[0])
        for kind, _, offset, base, _, size, _, _ in struct.iter_unpack("<IIQQQQQQ", segments):
            if kind == 1 and base <= address < base + size:
                file.seek(offset + address - base)
                file.write(data)
    return copy


def neighbour_offset(dump):
    return next(each["offset"] for each in dump.json("layout", "Churn$Kept")["fields"]
                if each["name"] == "neighbour")


@pytest.mark.parametrize("kind", ["class", "header", "size", "reference", "free-entry",
                                  "remembered-set"])
def test_verify_names_the_damaged_object(gencon, kind, tmp_path):
    kept = int(gencon.elements("kept")[1234], 16)
    if kind == "size":
        target, offset, value = int(gencon.elements("arrays")[4], 16), 4, 0x7000_0000
    elif kind == "free-entry":
        target, offset, value = int(gencon.json("freelist")["entries"][0]["address"], 16), 0, 0x11
    elif kind == "remembered-set":
        entry = gencon.json("remembered")["entries"][-1]["address"]
        word = int(gencon.json("object", entry)["header"]["word"], 16)
        target, offset, value = int(entry, 16), 0, word & ~0xF0
    else:
        target, offset, value = {"class": (kept, 0, 0x12345600), "header": (kept, 0, 0xFFFFFFFF),
                                 "reference": (kept, neighbour_offset(gencon), kept + 8)}[kind]
    copy = damaged_copy(gencon.path, tmp_path, target + offset, struct.pack("<I", value))
    problems = jddr_json("verify", copy, status=1)["problems"]
    assert (hex(target), kind) in [(each["address"], each["kind"]) for each in problems]
    if kind in ("class", "header", "size"):
        healthy = gencon.json("histo")["total"]["instances"]
        assert jddr_json("histo", copy, status=4)["total"]["instances"] == healthy - 1


def test_a_dump_without_its_blob_is_read_with_the_jdks_own(openj9, gencon, tmp_path):
    ras = re.search(r"0x[0-9a-fA-F]+", jddr("print", gencon.path, "vm->j9ras").out)[0]
    copy = damaged_copy(gencon.path, tmp_path, int(ras, 16) + 0x18, bytes(8))
    blob = next(openj9.home.rglob("j9ddr.dat"))
    assert jddr_json("histo", copy, "--ddr", blob) == gencon.json("histo")
    assert jddr_json("histo", copy) == gencon.json("histo")
