"""HPROF and PHD files of real VMs, held to the live VM and to a core of the same process."""

import concurrent.futures
import gzip
import json
import re
import signal
import stat
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import (DEBIAN, ROOT, Program, hotspot_params, jddr, jddr_json, openj9_params,
                     output_of, since, vm_params)

PUBLIC = ROOT.parent / "shared" / "public-dumps" / "eclipse-mat"
public = pytest.mark.skipif(not PUBLIC.exists(), reason="../shared/public-dumps is not here")
PRIMITIVES = {"B": "byte", "C": "char", "I": "int", "J": "long", "S": "short", "Z": "boolean",
              "F": "float", "D": "double"}
PHD_OPTIONS = ["-Xdump:heap:events=user,priority=1000,request=exclusive+compact+prepwalk,"
               "file=heap.phd"]


def source_name(name):
    element = name.lstrip("[")
    dimensions = len(name) - len(element)
    return (PRIMITIVES.get(element) or element[1:-1]) + "[]" * dimensions if dimensions else name


def histogram(*arguments, status=0):
    return {row["name"]: (row["instances"], row["bytes"])
            for row in jddr_json("histo", *arguments, status=status)["classes"]}


def planted(counts):
    """Before JDK 15, only the live VM knows a lambda's whole name."""
    own = {name: each for name, each in counts.items() if re.match(r"Leak\$(?!\$)", name)}
    assert len(own) > 8
    return own


def suspects(*arguments):
    """A heap dump lacks what a java.lang.Class object holds, so loaders retain a little less."""
    return [(each["kind"], each["class"], each["address"], each["instances"],
             each["kind"] == "class_loaders" or each["retained_bytes"])
            for each in jddr_json("leaks", *arguments)["suspects"]]


def only(path, name):
    [found] = jddr_json("objects", path, "--class", name)["objects"]
    return found["address"]


@dataclass
class Both:
    hprof: Path
    core: Path
    counted: dict  # By the live VM.
    facts: dict


def dump_both_ways(vm, folder, options=()):
    with Program(vm, "Leak", folder, options=options) as program:
        program.wait_until_reading()
        program.jcmd("GC.heap_dump", folder / "heap.hprof")
        rows = re.findall(r"\d+:\s+(\d+)\s+(\d+)\s+(\S+)",
                          program.jcmd("GC.class_histogram", "-all"))
        counted = {}
        for instances, size, name in rows:
            before = counted.get(source_name(name), (0, 0))
            counted[source_name(name)] = (before[0] + int(instances), before[1] + int(size))
        return Both(folder / "heap.hprof", program.dump(), counted, program.facts)


@pytest.fixture(scope="module")
def leak(tmp_path_factory):
    both = dump_both_ways(DEBIAN, tmp_path_factory.mktemp("leak"))
    yield both
    both.core.unlink()
    both.hprof.unlink()


@pytest.mark.parametrize("vm, options", [
    *hotspot_params([], releases=range(8, 9)),
    *hotspot_params([], releases=range(9, 25)),
    *hotspot_params([], releases=since(25)),
    *hotspot_params(["-XX:-UseCompressedOops"], id="wide"),
    *hotspot_params(["-XX:ObjectAlignmentInBytes=16"], id="aligned", quick=False),
    *hotspot_params(["-XX:-UseCompressedClassPointers"], id="wide_classes", quick=False),
    *hotspot_params(["-XX:+UseCompactObjectHeaders"], id="compact", releases=since(25))])
def test_an_hprof_file_agrees_with_the_live_vm_and_the_core(vm, options, tmp_path):
    both = dump_both_ways(vm, tmp_path, options)

    # The file lacks unloaded classes' objects, and has fillers as int[]. jcmd makes an Object.
    unlike = {"java.lang.Class", "java.lang.Object", "int[]"}
    found = {name: each for name, each in histogram(both.hprof).items()
             if name not in unlike and "$$Lambda" not in name}
    assert len(found) > 200
    assert found == {name: both.counted[name] for name in found}
    live = planted(histogram(both.hprof, "--live"))
    assert live == planted(histogram(both.core, "--live"))
    assert live == {name: both.counted[name] for name in live}
    assert suspects(both.hprof) == suspects(both.core)
    assert jddr("leaks", both.hprof).errors == ""


def test_every_heap_command_answers(leak, tmp_path):
    local = only(leak.hprof, "Leak$OnlyLocal")
    info = jddr_json("info", leak.hprof)
    assert (info["dump"]["format"], info["dump"]["modules"]) == ("hprof", None)
    assert info["vm"]["java_version"] == jddr_json("info", leak.core)["vm"]["java_version"]
    assert jddr_json("properties", leak.hprof) == jddr_json("properties", leak.core)
    assert jddr_json("path", leak.hprof, local)["root"]["thread"] == "holder"
    assert local in [slot["value"] for frame in jddr_json("frame", leak.hprof, "holder")["frames"]
                     for slot in frame["slots"]]
    assert jddr_json("waste", leak.hprof, "--limit", "1")["duplicate_strings"] == jddr_json(
        "waste", leak.core, "--limit", "1")["duplicate_strings"]

    def stacks(dump):
        return {each["name"]: (each["state"], [(frame["class"], frame["method"], frame["line"])
                                               for frame in each["frames"]])
                for each in jddr_json("threads", dump)["threads"]
                if each["name"] in ("main", "holder")}

    assert stacks(leak.hprof) == stacks(leak.core)
    growth = jddr_json("diff", leak.core, leak.hprof, "--live")["classes"]
    assert [row for row in growth if row["name"].startswith("Leak")] == []
    jddr_json("check", leak.hprof, "--live", "--max-instances", "Leak$Session=39999", status=1)
    for line in [["classes"], ["class", "Leak"], ["loaders"], ["roots"], ["layout"], ["triage"],
                 ["object", local], ["referrers", local], ["dominators"],
                 ["report", "-o", tmp_path / "report.html"]]:
        assert jddr_json(line[0], leak.hprof, *line[1:])["diagnostics"] == []


def test_a_redacted_copy_has_the_same_suspects_and_no_text(leak, tmp_path):
    safe = tmp_path / "safe.hprof"
    jddr("export", leak.hprof, "--hprof", safe, "--redact")
    secret = leak.facts["secret"].encode()
    assert secret in leak.hprof.read_bytes() and secret not in safe.read_bytes()
    assert suspects(safe) == suspects(leak.hprof)
    assert "--redact" in jddr("waste", safe).errors


@pytest.mark.parametrize("vm", vm_params(matrix=True))
@pytest.mark.parametrize("options", [[], ["--live"]])
def test_a_core_and_its_export_give_the_same_answers(vm, options, dump_of, tmp_path):
    core, exported = dump_of(vm, "Leak").path, tmp_path / "heap.hprof"
    jddr("export", core, "--hprof", exported, *options)
    for line in [["histo", *options], ["histo", "--retained"], ["leaks"]]:
        assert jddr_json(line[0], exported, *line[1:]) == jddr_json(line[0], core, *line[1:])


@pytest.mark.parametrize("vm", vm_params(matrix=True))
def test_a_live_export_has_no_class_of_a_dead_loader(vm, tmp_path):
    with Program(vm, "Leak", tmp_path) as program:
        program.send("unplug")
        program.read_facts()
        core = program.dump()
    for options, copies in [([], int(program.facts["loaders"])), (["--live"], 1)]:
        jddr("export", core, "--hprof", tmp_path / "heap.hprof", *options)
        found = jddr_json("class", tmp_path / "heap.hprof", "Leak$Plugin")["classes"]
        assert [each["loader_name"] for each in found] == ["java.net.URLClassLoader"] * copies


@pytest.mark.parametrize("vm", hotspot_params())
def test_triage_names_the_thread_that_ran_out_of_memory(vm, tmp_path):
    options = ["-Xmx64m", "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=oom.hprof"]
    with Program(vm, "Leak", tmp_path, options=options) as program:
        program.send("flood")
        program.read_until("Heap dump file created")
    triage = jddr_json("triage", tmp_path / "oom.hprof")
    assert triage["verdict"] == 'OutOfMemoryError in thread "main".'
    assert ("Leak", "grow") in [(each["class"], each["method"])
                                for each in triage["cause"]["frames"]]
    first = jddr_json("leaks", tmp_path / "oom.hprof")["suspects"][0]
    assert [step["field"] for step in first["path"]][-2:] == ["CACHE", None]


@pytest.mark.parametrize("vm", hotspot_params(releases=since(21)))
def test_the_stacks_of_virtual_threads_have_their_sizes(vm, tmp_path):
    with Program(vm, "Virtual", tmp_path, release=21) as program:
        program.jcmd("GC.heap_dump", tmp_path / "heap.hprof")
        [row] = re.findall(r"(\d+)\s+(\d+)\s+jdk.internal.vm.StackChunk",
                           program.jcmd("GC.class_histogram", "-all"))
    assert histogram(tmp_path / "heap.hprof")["jdk.internal.vm.StackChunk"] == tuple(map(int, row))


def test_a_packed_file_is_read_as_the_plain_one(tmp_path):
    with Program(DEBIAN, "Leak", tmp_path) as program:
        program.jcmd("GC.heap_dump", "-gz=1", tmp_path / "heap.gz")
    packed = (tmp_path / "heap.gz").read_bytes()
    (tmp_path / "plain").write_bytes(gzip.decompress(packed))
    expected = histogram(tmp_path / "plain", "--live")
    assert histogram(tmp_path / "heap.gz", "--live") == expected

    (tmp_path / "cut.gz").write_bytes(packed[:len(packed) // 2])
    assert 0 < sum(each[0] for each in histogram(tmp_path / "cut.gz", status=4).values())
    index = ["--index", tmp_path / "indexes"]
    jddr("index", tmp_path / "heap.gz", *index)
    assert "unpacking" not in jddr("histo", tmp_path / "heap.gz", "--verbose", *index).errors
    assert histogram(tmp_path / "heap.gz", "--live", *index) == expected


def test_an_archive_with_a_core_is_read_as_the_core(leak, tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.write(leak.hprof, "a.hprof")
        archive.write(leak.core, "b.core")
    assert jddr_json("info", tmp_path / "all.zip")["dump"]["format"] == "elf"


def test_a_file_that_is_cut_short_answers_from_what_is_there(leak, tmp_path):
    whole = leak.hprof.read_bytes()
    expected = histogram(leak.hprof)
    for share in (0.2, 0.6, 0.9999):
        (tmp_path / "cut").write_bytes(whole[:int(len(whole) * share)])
        found = histogram(tmp_path / "cut", status=4)
        assert all(found[name][0] <= expected[name][0] for name in found)
        assert jddr_json("leaks", tmp_path / "cut", status=4)["suspects"] != []
    assert planted(found) == planted(expected)
    assert jddr_json("leaks", tmp_path / "cut", status=4)["suspects"][0]["address"] == suspects(
        leak.hprof)[0][2]


@pytest.mark.parametrize("kind", ["core", "hprof"])
def test_several_processes_may_index_and_ask_at_once(kind, leak, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    dump = getattr(leak, kind)
    questions = [["leaks"], ["leaks", "--min-share", "1"], ["dominators", "--limit", "1200"],
                 ["histo", "--retained"], ["path", only(dump, "Leak$OnlyLocal")]]

    def ask(line):
        return jddr_json(line[0], dump, *line[1:])

    expected = [ask(each) for each in questions]
    assert list(tmp_path.iterdir()) == []
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, [["index"]] * 3 + questions))[3:] == expected
    assert [ask(each) for each in questions] == expected
    assert "Marking" not in jddr("dominators", dump, "--verbose").errors
    [index] = jddr_json("index", "--list")["indexes"]
    assert [Path(index["path"])] == list((tmp_path / "jddr").iterdir())
    assert (index["dump"], stat.S_IMODE(Path(index["path"]).stat().st_mode)) == (str(dump), 0o600)
    jddr("index", dump, "--remove")
    assert jddr_json("index", "--list")["indexes"] == []


@pytest.mark.parametrize("vm, options", [
    *openj9_params([], id="gencon"), *openj9_params(["-Xnocompressedrefs"], id="wide"),
    *openj9_params(["-Xgcpolicy:balanced"], id="balanced")])
def test_a_phd_agrees_with_the_core(vm, options, tmp_path):
    with Program(vm, "Leak", tmp_path, options=[*options, *PHD_OPTIONS]) as program:
        program.wait_until_reading()
        program.process.send_signal(signal.SIGQUIT)
        program.read_until(("JVMDUMP013I", "JVMDUMP056I"))
    phd, core = tmp_path / "heap.phd", tmp_path / "system.dmp"
    with_log = ["--with", tmp_path / "javacore.txt"]

    assert planted(histogram(phd)) == planted(histogram(core))
    assert planted(histogram(phd, "--live")) == planted(histogram(core, "--live"))
    assert suspects(phd) == suspects(phd, *with_log) == suspects(core)
    assert jddr_json("path", phd, only(phd, "Leak$OnlyLocal"))["root"]["kind"] == "inferred"
    held = jddr_json("path", phd, only(phd, "Leak$OnlyThreadLocal"), *with_log)
    assert held["root"]["thread"] == "main"
    assert "holder" in [each["name"] for each in jddr_json("threads", phd, *with_log)["threads"]]

    def loaders(dump):
        return {each["object"] for each in jddr_json("loaders", dump)["loaders"]
                if "URLClassLoader" in each["name"]}

    assert loaders(phd) == loaders(core) != set()


# Classes, instances, object arrays, primitive arrays, strings, char[] and threads. The agent also
# writes a root for a thread that has no object.
PUBLIC_HPROFS = {"sun_jdk5_13_x32.hprof": (336, 544, 289, 196, 165, 161, 4),
                 "oracle_jdk8_05_x64.hprof": (603, 7920, 1752, 4965, 3237, 4336, 5),
                 "java_pid1884.0001.hprof.gz": (560, 7900, 1199, 2282, 2089, 16, 6),
                 "oracle_jdk7_21_hprofagent.hprof#1": (427, 1841, 480, 884, 840, 860, 7 - 1),
                 "oracle_jdk7_21_hprofagent.hprof#2": (429, 1857, 481, 898, 845, 874, 7 - 1)}


@public
@pytest.mark.parametrize("name", PUBLIC_HPROFS)
def test_a_public_hprof_file_has_its_listed_figures(name):
    (classes, instances, object_arrays, primitive_arrays, strings, characters,
     threads) = PUBLIC_HPROFS[name]
    answers = jddr(PUBLIC / name, "--json", "-c", "histo", "-c", "threads", "-c", "leaks").out
    histo, listed, leaks = map(json.loads, answers.splitlines())
    counts = {row["name"]: row["instances"] for row in histo["classes"]}
    primitive = sum(counts.get(each + "[]", 0) for each in PRIMITIVES.values())
    arrays = sum(count for each, count in counts.items() if each.endswith("[]"))
    assert (sum(counts.values()) - arrays, arrays - primitive, primitive) == (
        classes + instances, object_arrays, primitive_arrays)
    assert (counts["java.lang.String"], counts["char[]"]) == (strings, characters)
    assert len(listed["threads"]) == threads
    assert "Finalizer" in [each["name"] for each in listed["threads"]]
    assert leaks["suspects"] != []


PUBLIC_PHDS = [
    ("heapdump.20130429.083110.14261.0001.phd", "javacore.20130429.083110.14261.0002.txt"),
    ("heapdump.20160404.083909.9480.0002.phd", "javacore.20160404.083909.9480.0003.txt")]


@public
@pytest.mark.parametrize("vm", openj9_params())
@pytest.mark.parametrize("phd", [each for each, _ in PUBLIC_PHDS])
def test_a_public_phd_has_the_counts_that_jdmpview_gives(vm, phd):
    printed = output_of(vm.tool("jdmpview"), "-core", PUBLIC / phd, "info class")
    expected = {}
    for count, name in re.findall(r"^\s*(\d+)\s+\d+\s+(\S+)\s*$", printed, re.MULTILINE):
        name = source_name(name.replace("/", "."))
        expected[name] = expected.get(name, 0) + int(count)
    found = {name: each[0] for name, each in histogram(PUBLIC / phd).items()}
    del found["java.lang.Class"]  # To jdmpview, a class is no object.
    assert found == {name: count for name, count in expected.items() if count != 0}


@public
def test_a_public_phd_takes_its_own_javacore_and_no_other():
    for (phd, own), (_, other) in zip(PUBLIC_PHDS, reversed(PUBLIC_PHDS)):
        roots = jddr_json("roots", PUBLIC / phd, "--kind", "thread", "--with", PUBLIC / own)
        assert "main" in [each["thread"] for each in roots["roots"]]
        assert len(jddr_json("loaders", PUBLIC / phd)["loaders"]) > 1
        assert "not written together" in jddr("histo", PUBLIC / phd, "--with", PUBLIC / other,
                                              status=3).errors
