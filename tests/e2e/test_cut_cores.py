"""Cores that lost their ends, or their VM library's data, against the whole ones."""

import os
import random
import re
import shutil

import pytest
from core_file import CoreFile
from harness import (DEBIAN, Program, hotspot_params, jddr, jddr_json, kernel_writes_cores, since,
                     vm_params)
from harness.staging import built, stage_crash

pytestmark = pytest.mark.skipif(not kernel_writes_cores(), reason="the kernel leaves no core here")
each_vm = pytest.mark.parametrize("vm", vm_params(matrix=True))


def vm_library(core):
    """The segments of the VM's library, from its first."""
    modules = {each["name"]: int(each["base"], 16)
               for each in jddr_json("info", core.path)["dump"]["modules"]}
    base = next((base for name, base in modules.items() if name.startswith("libj9vm2")),
                modules["libjvm.so"])
    end = min(each for each in modules.values() if each > base)
    return [each for each in core.loads if base <= each.start < end]


def cut_below_vm(dump, folder):
    core = CoreFile(dump, folder / "cut")
    os.truncate(core.path, vm_library(core)[0].offset)
    return core.path


def stacks_of(answer):
    return {each["address"]: [(frame["class"], frame["method"], frame["line"], frame["locked"])
                              for frame in each["frames"]] for each in answer["threads"]}


def counts_of(answer):
    """Where the VM's own roots are lost, the fillers of JDK 11 and older count as int[]."""
    return {each["name"]: (each["instances"], each["bytes"]) for each in answer["classes"]
            if each["name"] != "int[]"}


def assert_recovered(whole, damaged):
    def both(command, *arguments):
        return (jddr_json(command, whole, *arguments),
                jddr_json(command, damaged, *arguments, status=4))

    expected, found = both("threads")
    stacks, left = stacks_of(expected), stacks_of(found)
    # OpenJ9's first thread has its C stack above the VM, and with it its way out of compiled code.
    if any('"main" stops' in each["message"] for each in found["diagnostics"]):
        assert jddr_json("info", whole)["vm"]["kind"] == "openj9"
        main = next(each["address"] for each in found["threads"] if each["name"] == "main")
        stacks[main] = stacks[main][:len(left[main])]
    assert left == stacks
    expected, found = both("histo")
    assert counts_of(found) == counts_of(expected)
    expected, found = both("locks")
    assert [(each["object"], each["owner"], each["waiters"])
            for each in found["locks"] if each["owner"] != "main"] == [
        (each["object"], each["owner"], each["waiters"])
        for each in expected["locks"] if each["owner"] != "main"]
    expected, found = both("objects", "--class", "java.lang.Thread")
    assert expected["objects"] != []
    for each, original in zip(found["objects"], expected["objects"], strict=True):
        assert each in (original, {**original, "live": None})
    assert jddr_json("verify", damaged, status=4)["problems"] == []
    expected, found = both("leaks")
    if all("JNI global" not in each["message"] for each in found["diagnostics"]):
        assert [each["address"] for each in found["suspects"][:1]] == [
            each["address"] for each in expected["suspects"][:1]]
    assert any("variables" in each["message"] for each in found["diagnostics"])
    assert len(found["diagnostics"]) < 12


@each_vm
@pytest.mark.parametrize("program", ["Planted", "Stacks"])
def test_a_core_cut_below_the_vm_has_its_stacks_and_counts(vm, program, dump_of, tmp_path):
    whole = dump_of(vm, program).path
    assert_recovered(whole, cut_below_vm(whole, tmp_path))


@pytest.mark.parametrize("vm, options", [
    *hotspot_params(["-XX:+UseSerialGC"], id="serial"),
    *hotspot_params(["-XX:+UseParallelGC"], id="parallel"),
    *hotspot_params(["-XX:+UseConcMarkSweepGC"], id="cms", releases=range(8, 14), quick=False),
    *hotspot_params(["-XX:-UseCompressedOops"], id="wide", quick=False),
    *hotspot_params(["-XX:HeapBaseMinAddress=40g"], id="based", quick=False),
    *hotspot_params(["-XX:ObjectAlignmentInBytes=16"], id="aligned", quick=False),
    *hotspot_params(["-XX:+UseCompactObjectHeaders"], id="compact", releases=since(25))])
def test_the_layout_is_told_from_what_is_left(vm, options, tmp_path):
    with Program(vm, "Planted", tmp_path, options=options) as program:
        program.wait_until_reading()
        whole = program.dump()
    assert_recovered(whole, cut_below_vm(whole, tmp_path))


@pytest.mark.parametrize("vm", hotspot_params())
@pytest.mark.parametrize("how", ["zeroed", "left out"])
def test_a_core_without_the_vms_data_is_recovered_too(vm, how, dump_of, tmp_path):
    whole = dump_of(vm, "Planted").path
    core = CoreFile(whole, tmp_path / "damaged")
    segments = vm_library(core)
    first_data = next(index for index, each in enumerate(segments) if each.flags & 2)
    for segment in segments[first_data - 1:first_data + 2]:
        if how == "zeroed":
            core.write(segment.offset, bytes(segment.saved))
        else:
            core.leave_out(segment)
    assert_recovered(whole, core.path)


def assert_no_contradiction(whole, path):
    triage, threads, histo = (jddr(command, path, "--json", status=None)
                              for command in ("triage", "threads", "histo"))
    assert {triage.status, threads.status, histo.status} <= {3, 4}
    if triage.status == 4:
        signature, crash = triage.json["signature"], triage.json["crash"]
        assert signature == whole["triage"]["signature"] or signature.startswith("unknown")
        for key in ("signal", "fault_address", "thread"):
            assert crash[key] in (None, whole["triage"]["crash"][key])
        assert crash["kind"] in ("unknown", whole["triage"]["crash"]["kind"])
    if threads.status == 4:
        stacks = stacks_of(whole["threads"])
        states = {each["address"]: each["state"] for each in whole["threads"]["threads"]}
        # OpenJ9 records an interpreted frame's monitors outside the stack, so a cut may part them.
        may_lack_locks = (whole["triage"]["vm"]["kind"] == "openj9"
                          and "past the end of the file" in threads.errors)
        for address, frames in stacks_of(threads.json).items():
            for found, expected in zip(frames, stacks[address][:len(frames)], strict=True):
                assert found == expected or (may_lack_locks and found == (*expected[:3], []))
        for each in threads.json["threads"]:
            assert each["state"] in (None, states[each["address"]])
    if histo.status == 4:
        counts = counts_of(whole["histo"])
        for name, (instances, _) in counts_of(histo.json).items():
            assert instances <= counts[name][0], name
    return ("cause" if triage.status == 4 and not triage.json["signature"].startswith("unknown")
            else "threads" if threads.status == 4 else "nothing")


@each_vm
@pytest.mark.parametrize("cuts", [6, pytest.param(50, marks=pytest.mark.matrix)])
def test_no_cut_gives_a_false_answer(vm, cuts, tmp_path):
    path = stage_crash(vm, tmp_path, "write", ["-Xmx24m"]).dump
    whole = {command: jddr_json(command, path) for command in ("triage", "threads", "histo")}
    size = path.stat().st_size
    seeded = random.Random(14)
    lengths = [size * step // (cuts + 1) for step in range(1, cuts + 1)]
    lengths += [seeded.randrange(size) for _ in range(cuts)] + [size - 8192]
    outcomes = []
    for length in sorted(lengths, reverse=True):
        os.truncate(path, length)
        outcomes.append(assert_no_contradiction(whole, path))
    assert outcomes[0] == "cause"
    print({each: outcomes.count(each) for each in set(outcomes)})


@each_vm
def test_a_cut_crash_keeps_its_signature_and_a_lost_one_takes_it_from_its_log(vm, tmp_path):
    staged = stage_crash(vm, tmp_path / "run", "write")
    other = stage_crash(vm, tmp_path / "other", "trap")
    log, wrong_log = tmp_path / "log", tmp_path / "wrong.log"
    log.write_text(staged.log)
    wrong_log.write_text(other.log)
    signature = jddr_json("triage", staged.dump)["signature"]
    cut = cut_below_vm(staged.dump, tmp_path)
    assert jddr_json("triage", cut, status=4)["signature"] == signature

    for each in (cut, other.dump):
        os.truncate(each, 1 << 20)
    groups = jddr_json("triage", cut, other.dump, status=4)["groups"]
    assert [(each["signature"], len(each["dumps"])) for each in groups] == [("unknown", 1)] * 2
    lent = jddr_json("triage", cut, "--with", log, status=4)
    assert lent["signature"] == signature
    assert any(str(log) in each["message"] for each in lent["diagnostics"])
    assert "another process" in jddr("triage", cut, "--with", wrong_log, status=3).errors
    packed = shutil.make_archive(tmp_path / "ticket", "tar", _folder_of(tmp_path, cut, log))
    assert jddr_json("triage", packed, status=4)["signature"] == signature


def _folder_of(parent, *files):
    folder = parent / "folder"
    folder.mkdir()
    for each in files:
        shutil.copy(each, folder)
    return folder


def test_another_build_of_a_library_is_refused(tmp_path):
    library = tmp_path / "libincidents.so"
    shutil.copy(built("incidents.cpp"), library)
    core = CoreFile(stage_crash(DEBIAN, tmp_path / "run", "write", library=library).dump,
                    tmp_path / "cut")
    os.truncate(core.path, vm_library(core)[0].offset)
    root = tmp_path / "root"
    root.mkdir()
    shutil.copy(next(DEBIAN.home.rglob("libjava.so")), root / "libjvm.so")
    shutil.copy(built("incidents.cpp", "-O0"), library)

    answer = jddr_json("crash", core.path, "--sysroot", root, status=4)

    messages = " ".join(each["message"] for each in answer["diagnostics"])
    assert f"{library} was not used" in messages
    assert answer["crash"]["thread"] == "culprit"  # By the right libjvm, at its own path.


@pytest.mark.parametrize("vm", hotspot_params(releases=since(17)))
def test_the_class_archive_is_read_from_its_file_or_named(vm, tmp_path):
    archive = tmp_path / "own.jsa"
    shutil.copy(next(vm.home.rglob("classes.jsa")), archive)
    with Program(vm, "Planted", tmp_path / "run", options=[
            "-XX:+UnlockDiagnosticVMOptions", "-XX:ArchiveRelocationMode=0",
            "-XX:-DumpPrivateMappingsInCore", f"-XX:SharedArchiveFile={archive}"]) as program:
        program.wait_until_reading()
        dump = program.dump()

    assert "Planted.main" in jddr("threads", dump).out
    assert jddr_json("verify", dump)["problems"] == []

    with open(archive, "r+b") as file:
        os.pwrite(file.fileno(), b"else", 4)
    for command in ("threads", "verify"):
        run = jddr(command, dump, status=None)
        assert run.status in (3, 4), run.out[:2000]
        assert str(archive) in run.errors and len(run.errors.splitlines()) < 12


@pytest.mark.parametrize("vm", hotspot_params())
def test_without_the_heap_a_thread_has_no_state_or_priority(vm, dump_of, tmp_path):
    core = CoreFile(dump_of(vm, "Planted").path, tmp_path / "core")
    objects = [int(each["object"], 16) for each in jddr_json("threads", core.path)["threads"]]
    for segment in {core.segment_at(each) for each in objects}:
        core.leave_out(segment)

    threads = jddr_json("threads", core.path, status=4)["threads"]

    assert {(each["state"], each["priority"]) for each in threads} == {(None, None)}
    assert not re.search("RUNNABLE|prio=", jddr("threads", core.path, status=4).out)
    assert jddr("verify", core.path, status=None).status in (3, 4)
