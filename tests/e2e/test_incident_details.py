"""What comes with a cause: source lines, the VM's other threads, events, and the machine."""

import os
import re
import shutil
import subprocess

import pytest
from harness import (DEBIAN, Program, hotspot_params, jddr, jddr_json, kernel_writes_cores,
                     output_of, since, vm_params)
from harness.staging import built, line_marked, stage_crash, stage_embedded, stage_hang
from incidents import CRASHES

pytestmark = pytest.mark.skipif(not kernel_writes_cores(), reason="the kernel leaves no core here")
each_vm = pytest.mark.parametrize("vm", vm_params(matrix=True))
each_hotspot = pytest.mark.parametrize("vm", hotspot_params())


def staged(name, vm, folder):
    return next(each for each in CRASHES if each.name == name).stage(vm, folder)


def own_frames(dump, *options):
    return [frame for frame in jddr_json("crash", dump, *options)["crash"]["native_frames"]
            if frame["module"] == "libincidents.so"]


def places_of(frames):
    return [(os.path.basename(each["file"] or ""), each["line"], each["inlined"])
            for each in frames]


PLACES = [("incidents.cpp", line_marked("store"), True),
          ("incidents.cpp", line_marked("inlined call"), False),
          ("incidents.cpp", line_marked("call"), False)]


@each_vm
def test_native_frames_have_lines_and_arguments_and_merge_with_java(vm, tmp_path):
    dump = staged("upcall", vm, tmp_path).dump

    frames = own_frames(dump)

    assert places_of(frames)[:3] == PLACES
    arguments = {each["name"]: each["value"] for each in frames[1]["arguments"]}
    assert (arguments["place"], arguments["answer"]) == ("0x1230", "42")
    assert arguments["label"].endswith(' "answer"')
    assert '"answer"' not in jddr("crash", dump, "--redact").out
    steps = re.findall(r"(?:libincidents.so|at) (storeAnswer|callBack|Incidents\.\w+)",
                       jddr("crash", dump).out.partition("Registers")[0])
    assert steps == ["storeAnswer", "Incidents.inC", "Incidents.calledBack", "callBack",
                     "Incidents.inC", "Incidents.misbehave"]
    assert jddr_json("print", dump, "plantedCounter")["value"] == 1234567


def test_native_frames_are_those_of_gdb(tmp_path):
    dump = staged("write", DEBIAN, tmp_path).dump
    shown = output_of("gdb", "-q", "-batch", "-nx", "-iex", "set debuginfod enabled off", "-ex",
                      "bt 20", DEBIAN.tool("java"), dump)
    assert re.findall(r"^#\d.*(?:\n .*)*incidents.cpp:(\d+)", shown, re.MULTILINE) == [
        str(each["line"]) for each in own_frames(dump)]


@pytest.mark.parametrize("by", ["build-id", "debuglink"])
def test_a_separate_debug_file_is_found_and_another_builds_is_not(by, tmp_path):
    library = tmp_path / "libincidents.so"
    shutil.copy(built("incidents.cpp", *["-Wl,--build-id=none"] * (by == "debuglink")), library)
    if by == "build-id":
        name = re.search(r"Build ID: (\w+)", output_of("readelf", "-n", library))[1]
        debug = tmp_path / "root/usr/lib/debug/.build-id" / name[:2] / f"{name[2:]}.debug"
    else:
        debug = tmp_path / "root/usr/lib/debug/lines.dbg"
    debug.parent.mkdir(parents=True)
    output_of("objcopy", "--only-keep-debug", library, debug)
    output_of("objcopy", "-g", *[f"--add-gnu-debuglink={debug}"] * (by == "debuglink"), library)
    dump = stage_crash(DEBIAN, tmp_path / "run", "write", library=library).dump
    in_folder = ["--debug-dir", tmp_path / "root/usr/lib/debug"]

    assert {each["line"] for each in own_frames(dump)} == {None}
    assert places_of(own_frames(dump, *in_folder)) == PLACES
    assert places_of(own_frames(dump, "--sysroot", tmp_path / "root")) == PLACES
    shutil.copy(built("preloaded.c"), debug)
    assert {each["line"] for each in own_frames(dump, *in_folder)} == {None}


@each_vm
def test_a_recursion_is_folded(vm, tmp_path):
    dump = staged("recursion", vm, tmp_path).dump
    repeated = [each for each in own_frames(dump) if each["repeats"] > 1]
    assert {each["symbol"] for each in repeated} == {"ascend(int)", "descend(int)"}
    assert len(repeated) == 2 and repeated[0]["repeats"] > 500
    assert "Incidents.misbehave" in jddr("triage", dump).out


@each_vm
def test_a_bad_address_is_explained(vm, tmp_path):
    for name, words in [("shrunkFile", "shrinking.bin, which had shrunk"),
                        ("nullCall", "a call through a null pointer")]:
        crash = jddr_json("crash", staged(name, vm, tmp_path / name).dump)["crash"]
        assert words in crash["fault_address_is"]
    assert "calling a null pointer in libincidents.so!callNull" in crash["signature"]


@each_hotspot
def test_a_corrupt_heap_is_blamed_on_the_field_and_not_on_the_dump(vm, tmp_path):
    dump = staged("collector", vm, tmp_path).dump

    answer = jddr_json("triage", dump)

    [problem] = answer["heap_problems"]
    assert problem["message"].startswith("Incidents$Account.owner is 0x1230")
    assert "The Java heap is corrupt" in answer["verdict"]
    assert answer["crash"]["safepoint"]["state"] == "stopped"
    held = jddr("referrers", dump, problem["address"], status=None)
    assert held.status in (0, 4) and re.search(r"Incidents +account", held.out)


@each_vm
def test_the_suggested_option_avoids_a_crash_in_the_compiler(vm, tmp_path):
    compiling = jddr_json("crash", staged("compiler", vm, tmp_path).dump)["crash"]["compiling"]
    assert (compiling["method"], compiling["descriptor"]) == ("hotSum", "([IJ)J")
    accepted = subprocess.run([vm.tool("java"), compiling["exclude"], "-version"], env={},
                              capture_output=True, text=True)
    assert accepted.returncode == 0 and "rror" not in accepted.stdout


@each_hotspot
def test_threads_and_events_are_those_of_the_log(vm, tmp_path):
    crash = staged("guarantee", vm, tmp_path)
    log = crash.log
    listed = re.findall(r'^(?:  |=>)0x\w+ (?:\(exited\) )?\w+(?: "(.*?)")?.*[\[ ]id=(\d+)', log,
                        re.MULTILINE)

    threads = {each["native_id"]: each
               for each in jddr_json("threads", crash.dump, "--all", status=None)["threads"]}
    events = jddr_json("events", crash.dump, status=None)["events"]

    assert len(listed) > 6
    for name, native_id in listed:
        assert name in ("", threads[int(native_id)]["name"])
        assert threads[int(native_id)]["kind"] != "foreign"
    logged = re.findall(r"^Event: (\d+\.\d+) (?:Thread 0x\w+ )?(.*?) *$", log, re.MULTILINE)
    found = {(f"{each['seconds']:.3f}", each["message"].partition("\n")[0].strip())
             for each in events}
    assert len(logged) > 10
    assert {(time, text.strip()) for time, text in logged if "GC heap" not in text} <= found
    assert [each["seconds"] for each in events] == sorted(each["seconds"] for each in events)


@each_vm
def test_threads_that_only_wait_are_no_hang(vm, tmp_path):
    dump = stage_hang(vm, tmp_path, "fine").dump

    assert jddr_json("hangs", dump)["hangs"] == []
    jddr("check", dump, "--no-hangs")
    threads = {each["name"]: each for each in jddr_json("threads", dump, "--all")["threads"]}
    assert threads["wantsClass"]["waiting_for_class"] == "Hangs$Slow"
    assert threads["<foreignWorker>"]["kind"] == "foreign"
    assert {each["kind"] for each in threads.values()} >= {"java", "vm", "compiler", "foreign"}
    assert "n" * 4096 + "... (5000 characters)" in threads
    assert "libc.so" in jddr("threads", dump, "--group", "--native").out
    assert "libc.so" not in jddr("threads", dump, "--group").out
    assert "987654321" in jddr("threads", dump, "--id", "987654321", status=2).errors


@each_vm
def test_a_long_cycle_fits_a_screen(vm, tmp_path):
    dump = stage_hang(vm, tmp_path, "ring").dump
    assert len(jddr_json("hangs", dump)["hangs"][0]["threads"]) == 300
    page = jddr("triage", dump).out
    assert len(page.splitlines()) < 30 and len(page) < 3000


@each_vm
def test_an_embedded_vm_has_its_programs_command_line(vm, tmp_path):
    found = jddr_json("info", stage_embedded(vm, tmp_path).dump)["vm"]
    assert found["command_line"].startswith("./embedder ")
    assert "-Xmx24m -Xss512k" in found["embedded_options"]


@each_vm
def test_a_crash_in_an_agent_is_before_the_vm(vm, tmp_path):
    verdict = jddr_json("triage", staged("agent", vm, tmp_path).dump)["verdict"]
    assert "before the VM was up, as it loaded the agent libincidents.so" in verdict


@pytest.mark.parametrize("vm", hotspot_params(releases=since(17)))
def test_info_has_the_limits_that_the_vm_ran_under(vm, tmp_path):
    crash = stage_crash(vm, tmp_path, "write", ["-XX:ActiveProcessorCount=7", "-Xms8m"],
                        {"LD_PRELOAD": built("preloaded.c")})

    found = jddr_json("info", crash.dump)["vm"]

    assert (found["processors"], found["usable_processors"]) == (os.cpu_count(), 7)
    megabytes = int(re.search(r"^ Memory: (\d+)M", crash.log, re.MULTILINE)[1])
    assert found["usable_memory_bytes"] >> 20 == megabytes
    assert found["machine_memory_bytes"] == os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
    assert 0 < found["uptime_seconds"] <= float(re.search(r"elapsed time: ([\d.]+)", crash.log)[1])


@pytest.mark.parametrize("vm", hotspot_params(releases=since(22)))
def test_one_stack_goes_through_a_foreign_function(vm, tmp_path):
    with Program(vm, "Upcall", tmp_path, options=["-Xmx32m"], release=22) as program:
        text = jddr("threads", program.dump(), "--name", "sorting", "--native").out
    assert re.search(r"Upcall.compare.*libc.so.6 qsort.*Upcall.sort.*start_thread", text, re.DOTALL)
