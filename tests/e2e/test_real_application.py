"""javac in the middle of a large compile: a heap that we did not write."""

import re
import zipfile

import pytest
from harness import Program, hotspots, jddr, jddr_json

pytestmark = pytest.mark.matrix


def sources_for(vm):
    for each in [vm, *hotspots()]:
        archive = each.home / "lib" / "src.zip"
        if each.release == vm.release >= 17 and archive.exists():
            return archive
    pytest.skip(f"no src.zip of JDK 17 or later for {vm}")


def test_javac(vm, tmp_path):
    with zipfile.ZipFile(sources_for(vm)) as archive:
        archive.extractall(tmp_path, [name for name in archive.namelist()
                                      if name.startswith("jdk.compiler/com/")])
    with Program(vm, "Compiling", tmp_path, args=["jdk.compiler"], options=["-Xmx1g"],
                 release=17) as program:
        counted = program.jcmd("GC.class_histogram")
        dump = program.dump()
    expected = {}
    for count, size, name in re.findall(r"^ *\d+:? +(\d+) +(\d+) +(com\.sun\.\S+)", counted, re.M):
        if "Lambda" not in name:
            expected[name] = (int(count), int(size))

    found = {row["name"]: (row["instances"], row["bytes"])
             for row in jddr_json("histo", dump)["classes"]}

    assert sum(count for count, _ in expected.values()) > 500_000
    # OpenJ9 multiplies the size of one instance, but each may or may not have grown a hash slot.
    slack = 8 if vm.kind == "openj9" else 0
    for name, (count, size) in expected.items():
        assert found[name] == (count, pytest.approx(size, abs=slack * count)), name
    assert jddr_json("verify", dump)["problems"] == []
    assert "JavaCompiler.attribute" in jddr("threads", dump).out
    assert jddr_json("leaks", dump)["suspects"]
