"""SQL and the questions about many objects, on dumps of testdata/Leak.java."""

import re
import subprocess

import pytest
from harness import DEBIAN, ROOT, Program, jddr, jddr_json
from test_graph import VISUALVM, only

RECIPES = dict(re.findall(r"^### (.+)\n\n```sql\n((?s:.+?))```",
                          (ROOT / "docs/sql.md").read_text(), re.MULTILINE))


@pytest.fixture
def leak(vm, dump_of):
    return dump_of(vm, "Leak")


def rows(path, query, *options):
    return jddr_json("sql", path, query, *options)["rows"]


def test_every_recipe_finds_what_was_planted(leak):
    facts = {key: int(each) for key, each in leak.program.facts.items() if each.isdigit()}
    sessions, copies = facts["sessions"], facts["copies"] + 1
    found = {title: rows(leak.path, query) for title, query in RECIPES.items()}
    largest = jddr_json("histo", leak.path, "--limit", 3)["classes"]

    assert [row[0] for row in found.pop("Objects by a field's value")] == [10, 11, 12]
    assert found == {
        "The classes with most bytes": [[each["name"], each["instances"], each["bytes"]]
                                        for each in largest],
        "A path of fields": [[400]],
        "Strings that match": [[copies]],
        "The most repeated string": [[leak.program.facts["secret"], copies]],
        "Large maps, and who holds them": [[sessions, "static Leak.CACHE"]],
        "A class with its subclasses": [["Leak$EmptyList", facts["empty"]],
                                        ["Leak$SparseList", facts["sparse"]]],
        "A map's value for a key": [[7]],
        "A map's entries": [[sessions, sessions - 1]],
        "What retains most": [[sessions]],
        "Who refers to a class's objects": [["[1]"], ["first"]],
        "An object's dominator": [["Leak$Link"]],
        "Classes that several loaders define": [["Leak$Plugin", facts["loaders"]]],
        "The thread whose locals hold an object": [["holder"]],
        "Threads in a method": [["holder", "TIMED_WAITING"]]}


def test_a_query_gets_no_text_under_redaction(leak):
    query = """select count(text(address)) > 0 from "java.lang.String" """
    assert (rows(leak.path, query), rows(leak.path, query, "--redact")) == ([[1]], [[0]])


def test_a_condition_is_answered_or_refused(leak):
    def count(name, condition):
        return len(jddr_json("objects", leak.path, "--class", name, "--where", condition,
                             "--live")["objects"])

    assert count("java.lang.String", "value=duplicated secret") == int(
        leak.program.facts["copies"]) + 1
    assert count("java.util.concurrent.ConcurrentHashMap", "size>0") > 0
    assert "'length'" in jddr("objects", leak.path, "--class", "Leak$Session", "--where",
                              "data.lenght>1", status=2).errors


def test_dead_objects_are_marked(leak):
    dropped = ["objects", leak.path, "--class", "Leak$Dropped"]
    assert [each["live"] for each in jddr_json(*dropped)["objects"]] == [False]
    assert jddr_json(*dropped, "--live")["objects"] == []


def test_sets_lead_to_the_cache(leak):
    sessions = int(leak.program.facts["sessions"])
    of_class = ["--of-class", "Leak$Session"]
    steps = jddr_json("path", leak.path, *of_class)["steps"]
    assert [each["members"] for each in steps if each["field"] == "CACHE"] == [sessions]
    [group] = jddr_json("referrers", leak.path, *of_class)["groups"]
    assert (group["class"], group["field"]) == ("java.util.HashMap$Node", "value")
    [group] = jddr_json("dominators", leak.path, *of_class)["groups"]
    assert (group["class"], group["members"]) == ("class Leak", sessions)
    kept = jddr_json("histo", leak.path, "--of-sql",
                     'select address from "Leak$Session" where id < 10')["classes"]
    assert {each["name"]: each["instances"] for each in kept} == {"Leak$Session": 10, "byte[]": 10}


def test_holders_are_named_and_sized(leak):
    largest = jddr_json("collections", leak.path)["collections"][0]
    assert (largest["holder"], largest["size"]) == ("static Leak.CACHE",
                                                    int(leak.program.facts["sessions"]))
    plugins = [each for each in jddr_json("loaders", leak.path, "--live")["loaders"]
               if "URLClassLoader" in each["name"]]
    assert len(plugins) == int(leak.program.facts["loaders"])
    assert all(80_000 < each["retained_bytes"] < 120_000 and each["metadata_bytes"] > 0
               for each in plugins)
    kept = {each["strength"]: each["instances"]
            for each in jddr_json("references", leak.path)["kept"]}
    assert kept["soft"] > 0 and kept["weak"] > 0 and kept["phantom"] > 0


def test_a_thread_retains_what_only_its_locals_hold(leak):
    [holder] = jddr_json("threads", leak.path, "--name", "holder", "--retained")["threads"]
    local = jddr_json("dominators", leak.path, only(leak.path, "Leak$OnlyLocal"))
    assert local["dominator"] == holder["object"]
    assert holder["retained_bytes"] > local["retained_bytes"]
    assert jddr_json("frame", leak.path, "olde") == jddr_json("frame", leak.path, "holder")


def test_a_string_is_saved_whole(leak, tmp_path):
    [[secret]] = rows(leak.path, "select address(static('Leak', 'SECRET'))")
    jddr_json("object", leak.path, secret, "--output", tmp_path / "saved")
    assert (tmp_path / "saved").read_text() == leak.program.facts["secret"]


def test_the_holder_that_grew_is_named_and_sizes_are_visualvms(tmp_path):
    before, after = tmp_path / "before.hprof", tmp_path / "after.hprof"
    # Nothing is compressed, so that VisualVM's estimate of each size is right.
    options = ["-XX:-UseCompressedOops", "-XX:-UseCompressedClassPointers"]
    with Program(DEBIAN, "Leak", tmp_path, options=options) as program:
        program.jcmd("GC.heap_dump", before)
        program.send("grow")
        program.read_facts()
        program.jcmd("GC.heap_dump", after)

    grown = jddr_json("diff", before, after, "--retained")["holders"][0]
    assert grown["path"] == "Leak.CACHE"
    assert grown["retained_bytes_delta"] == pytest.approx(grown["retained_bytes"] / 2, rel=0.01)
    gate = ["check", after, "--since", before, "--max-holder-growth"]
    assert "Leak.CACHE" in jddr_json(*gate, "1m", status=1)["failures"][0]["message"]
    jddr_json(*gate, "100m")

    printed = subprocess.run([DEBIAN.tool("java"), "-XX:+UseSerialGC", "-cp", VISUALVM,
                              ROOT / "testdata" / "ReadHprof.java", after],
                             capture_output=True, text=True, timeout=300, check=True).stdout
    read = dict(line.split("=", 1) for line in printed.splitlines())
    assert rows(after, "select retained(static('Leak', 'CACHE')), retained(static('Leak', 'chain'))"
                ) == [[int(read["cache.retained"]), int(read["chain.retained"])]]
