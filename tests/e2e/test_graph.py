"""Roots, paths, dominators, leaks, waste and export, on dumps of testdata/Leak.java."""

import re
import subprocess
from pathlib import Path

import pytest
from harness import (DEBIAN, ROOT, Program, collector_params, family_params, jddr, jddr_json,
                     vm_params)

VISUALVM = Path("/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar")


@pytest.fixture(params=vm_params(matrix=True))
def vm(request):
    return request.param


@pytest.fixture
def leak(vm, dump_of):
    return dump_of(vm, "Leak")


def fact(leak, key):
    return int(leak.program.facts[key])


def only(path, name):
    [found] = jddr_json("objects", path, "--class", name)["objects"]
    return found["address"]


def steps(path):
    return [(step["class"], step["field"]) for step in path]


def live_counts(path):
    return {row["name"]: row["instances"] for row in jddr_json("histo", path, "--live")["classes"]}


def assert_cache_is_first_suspect(path, sessions):
    first = jddr_json("leaks", path)["suspects"][0]
    assert steps(first["path"])[-2:] == [("Leak", "CACHE"), ("java.util.HashMap", None)]
    assert first["class"] == "java.util.HashMap"
    held = {row["name"]: row["instances"] for row in first["holds"]}
    assert held["Leak$Session"] == held["byte[]"] == held["java.util.HashMap$Node"] == sessions
    assert first["retained_bytes"] == sum(row["bytes"] for row in first["holds"])


def assert_local_is_rooted_in_its_thread(path):
    answer = jddr_json("path", path, only(path, "Leak$OnlyLocal"))
    assert (answer["root"]["kind"], answer["root"]["thread"]) == ("stack", "holder")
    assert not answer["root"]["conservative"]
    assert steps(answer["path"]) == [("Leak$OnlyLocal", None)]


def test_the_static_map_is_the_first_suspect(leak):
    assert_cache_is_first_suspect(leak.path, fact(leak, "sessions"))


def test_the_static_field_is_named_even_if_a_frame_holds_the_map(vm, tmp_path):
    with Program(vm, "Leak", tmp_path, args=["in-use"]) as program:
        assert_cache_is_first_suspect(program.dump(), int(program.facts["sessions"]))


def test_the_chain_and_the_loaders_are_suspects_too(leak):
    _, chain, *others = jddr_json("leaks", leak.path)["suspects"]
    assert steps(chain["path"])[-2:] == [("Leak", "chain"), ("Leak$Link", None)]
    assert chain["holds"][0]["instances"] == fact(leak, "links")
    [loaders] = [each for each in others if each["kind"] == "class_loaders"]
    assert (loaders["class"], loaders["instances"]) == ("java.net.URLClassLoader",
                                                        fact(leak, "loaders"))
    assert loaders["holds"][0]["name"] == "long[]"  # A static of each loader's class.
    assert ("Leak", "plugins") in steps(loaders["path"])


def test_a_local_variable_keeps_its_object_alive(leak):
    assert_local_is_rooted_in_its_thread(leak.path)
    roots = jddr_json("roots", leak.path, "--kind", "stack")["roots"]
    assert {root["thread"] for root in roots if root["class"] == "Leak$OnlyLocal"} == {"holder"}


def test_a_thread_keeps_its_thread_locals_alive(leak):
    answer = jddr_json("path", leak.path, only(leak.path, "Leak$OnlyThreadLocal"))
    assert (answer["root"]["kind"], answer["root"]["thread"]) == ("thread", "main")
    assert ("java.lang.Thread", "threadLocals") in steps(answer["path"])


def test_a_path_of_300_000_steps_is_whole_in_json_and_folded_in_text(leak):
    end = only(leak.path, "Leak$AtChainEnd")
    path = steps(jddr_json("path", leak.path, end)["path"])
    assert path.count(("Leak$Link", "next")) == fact(leak, "links") - 1
    assert len(jddr("path", leak.path, end).out.splitlines()) < 10


@pytest.mark.parametrize("name", ["OnlyWeak", "OnlySoft", "OnlyPhantom"])
def test_a_referent_is_not_strongly_held(leak, name):
    address = only(leak.path, "Leak$" + name)
    assert jddr_json("path", leak.path, address)["path"] is None
    weak = steps(jddr_json("path", leak.path, address, "--weak")["path"])
    assert weak[-2] == (f"java.lang.ref.{name[4:]}Reference", "referent")


def test_every_holder_is_listed(leak):
    address = only(leak.path, "Leak$HeldTwice")
    holders = {("Leak", "first"), ("java.lang.Object[]", "[1]")}
    assert set(steps(jddr_json("referrers", leak.path, address)["referrers"])) == holders
    paths = jddr_json("path", leak.path, address, "--all")["paths"]
    assert {steps(each["path"])[-2] for each in paths} == holders


def test_the_top_level_retains_the_live_heap_for_any_jobs_and_memory(leak):
    answer = jddr_json("dominators", leak.path)
    live = jddr_json("histo", leak.path, "--live")["total"]
    assert sum(each["retained_bytes"] for each in answer["objects"]) == live["bytes"]
    assert answer == jddr_json("dominators", leak.path, "--jobs", 1, "--memory-limit", "1m")


def test_waste_finds_the_planted_copies_and_lists(leak):
    answer = jddr_json("waste", leak.path)
    worst = answer["duplicate_strings"][0]
    # The constant that they were copied from is one more.
    assert (worst["text"], worst["copies"]) == (leak.program.facts["secret"],
                                                fact(leak, "copies") + 1)
    lists = {(row["class"], row["kind"]): row["instances"] for row in answer["collections"]}
    assert lists["Leak$EmptyList", "empty"] == fact(leak, "empty")
    assert lists["Leak$SparseList", "sparse"] == fact(leak, "sparse")


def test_live_objects_are_those_that_a_full_collection_keeps(vm, tmp_path):
    # With these options, a full collection clears soft references too.
    options = ["-Xsoftrefthreshold0" if vm.kind == "openj9" else "-XX:SoftRefLRUPolicyMSPerMB=0"]
    with Program(vm, "Leak", tmp_path, options=options) as program:
        for _ in range(2):  # The first loads the classes that answering needs.
            program.jcmd("GC.run")
            histogram = program.jcmd("GC.class_histogram")
        path = program.dump()
    rows = re.findall(r"^\s*\d+:?\s+(\d+)\s+\d+\s+(\S+)", histogram, re.MULTILINE)
    planted = {}
    for count, name in rows:
        if name.startswith("Leak$") and "Lambda" not in name:
            planted[name] = planted.get(name, 0) + int(count)
    ours = live_counts(path)

    assert planted["Leak$Link"] == int(program.facts["links"])
    assert {name: ours.get(name) for name in planted} == planted
    assert "Leak$Dropped" not in ours
    if vm.kind == "hotspot":  # OpenJ9's histogram has the garbage of making it.
        theirs = sum(int(count) for count, name in rows if "Filler" not in name)
        assert sum(ours.values()) == pytest.approx(theirs, abs=50)


def test_nearly_all_that_a_full_collection_left_is_live(leak):
    left, live = (jddr_json("histo", leak.path, *flag)["total"] for flag in ([], ["--live"]))
    # The rest is softly held, or was made since.
    assert 4 <= left["instances"] - live["instances"] < 2000


def test_visualvm_reads_the_export(leak, tmp_path):
    hprof = tmp_path / "heap.hprof"
    jddr("export", leak.path, "--hprof", hprof)
    run = subprocess.run([DEBIAN.tool("java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
                          "-cp", VISUALVM, ROOT / "testdata" / "ReadHprof.java", hprof],
                         capture_output=True, text=True, timeout=300)
    assert (run.returncode, run.stderr) == (0, "")
    read = dict(line.split("=", 1) for line in run.stdout.splitlines())

    sessions = fact(leak, "sessions")
    assert (read["cache.class"], int(read["cache.size"])) == ("java.util.HashMap", sessions)
    assert int(read["session.ids"]) == sum(range(sessions))
    assert int(read["links"]) == fact(leak, "links")
    assert read["local.frame"].startswith("Leak.hold(Leak.java:")
    assert read["cache.reachable"] == "true"
    assert int(read["cache.retained"]) > sessions * 400
    letters = read["secret.elements"].strip("[]").split(", ")
    assert letters[0] in ("d", str(ord("d")))
    for row in jddr_json("histo", leak.path)["classes"]:
        if row["name"] != "java.lang.Class" and "/" not in row["name"]:
            assert int(read["count." + row["name"]]) == row["instances"], row["name"]


def test_a_redacted_export_has_no_text(leak, tmp_path):
    secret = leak.program.facts["secret"]
    for options, expected in ([], True), (["--redact"], False):
        jddr("export", leak.path, "--hprof", tmp_path / "heap.hprof", *options)
        data = (tmp_path / "heap.hprof").read_bytes()
        assert any(secret.encode(code) in data for code in ("latin-1", "utf-16-be")) == expected


@pytest.mark.parametrize("each, collector, options", [
    *family_params(quick=("cms", "shenandoah", "zgc_generational")),
    *(pytest.param(*policy.values, [], id=policy.id, marks=[*policy.marks, pytest.mark.matrix])
      for policy in collector_params("openj9"))])
def test_every_collector_gives_the_same_suspect_and_roots(each, collector, options, tmp_path):
    with Program(each, "Leak", tmp_path, collector=collector, options=options) as program:
        path = program.dump()
    assert_cache_is_first_suspect(path, int(program.facts["sessions"]))
    assert_local_is_rooted_in_its_thread(path)
    assert not {"Leak$OnlyWeak", "Leak$OnlySoft", "Leak$Dropped"} & set(live_counts(path))
    jddr("export", path, "--hprof", tmp_path / "heap.hprof")
