"""diff and check on two real dumps of one leaking program."""

import os
import re
import shutil
import subprocess
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from harness import DEBIAN, JDDR, ROOT, Program, jddr, jddr_json


@pytest.fixture(scope="module")
def leak_of(tmp_path_factory):
    """leak_of(vm) has dumps of two runs of Leak.java; in the later, the map has doubled."""
    root = tmp_path_factory.mktemp("leaks")
    made = {}

    def make(vm):
        if vm not in made:
            with Program(vm, "Leak", root / f"{vm}-early") as program:
                early = program.dump()
                sessions = int(program.facts["sessions"])
            with Program(vm, "Leak", root / f"{vm}-late") as program:
                program.send("grow")
                program.read_facts()
                made[vm] = SimpleNamespace(early=early, late=program.dump(), sessions=sessions)
        return made[vm]

    yield make
    shutil.rmtree(root)


@pytest.fixture
def leak(vm, leak_of):
    return leak_of(vm)


def test_diff_counts_what_was_added(leak):
    rows = jddr_json("diff", leak.early, leak.late, "--live")["classes"]
    assert rows[0]["name"] == "byte[]" and rows[0]["bytes_delta"] > 400 * leak.sessions
    assert {row["name"]: row["instances_delta"] for row in rows}["Leak$Session"] == leak.sessions
    assert not any("Lambda" in row["name"] and row["name"].startswith("Leak") for row in rows)
    assert jddr_json("diff", leak.early, leak.early)["classes"] == []


def test_diff_names_the_dump_that_it_cannot_read(leak_of, tmp_path):
    result = jddr("diff", leak_of(DEBIAN).early, tmp_path / "absent.core", status=3)
    assert "absent.core" in result.errors


def test_check_fails_only_the_dump_that_grew(leak, tmp_path):
    baseline = tmp_path / "baseline.json"
    baseline.write_text(jddr("histo", leak.early, "--live", "--json").out)
    junit = tmp_path / "junit.xml"
    rules = ["--live", "--baseline", baseline, "--max-instances", f"Leak$Session={leak.sessions}",
             "--max-retained", "java.util.HashMap=32m", "--no-deadlocks", "--junit", junit]

    assert jddr_json("check", leak.early, *rules)["failures"] == []
    failures = jddr_json("check", leak.late, *rules, status=1)["failures"]

    assert [each["rule"] for each in failures] == ["max-instances", "max-retained", "max-growth"]
    suite = ElementTree.parse(junit).find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("4", "3")
    assert [each.text for each in suite.iter("failure")] == [each["message"] for each in failures]


def test_a_cut_or_absent_dump_never_passes(leak_of, tmp_path):
    cut = shutil.copy(leak_of(DEBIAN).early, tmp_path / "cut")
    os.truncate(cut, os.path.getsize(cut) - (1 << 20))
    for dump in (cut, tmp_path / "absent"):
        junit = dump.with_suffix(".xml")
        assert jddr("check", dump, "--max-heap", "1g", "--junit", junit, status=None).status > 2
        assert ElementTree.parse(junit).getroot().get("errors") == "1"


def test_the_documented_ci_script_works(tmp_path):
    script = re.search(r"```sh\n(#!.*?)```", (ROOT / "docs" / "ci.md").read_text(), re.DOTALL)[1]
    gate = tmp_path / "heap-gate.sh"
    gate.write_text(script)

    def run_gate(program):
        path = os.pathsep.join([str(JDDR.parent), os.environ["PATH"]])
        return subprocess.run(["sh", gate, str(program.pid)], cwd=tmp_path,
                              env={"PATH": path}).returncode

    with Program(DEBIAN, "Leak", tmp_path / "program",
                 options=["-XX:+UseSerialGC"]) as program:
        assert run_gate(program) == 0
        program.send("grow")
        program.read_facts()
        assert run_gate(program) == 1
    assert ElementTree.parse(tmp_path / "heap-junit.xml").getroot().get("failures") == "1"
    assert "Leak$Session" in (tmp_path / "heap-report.html").read_text()
