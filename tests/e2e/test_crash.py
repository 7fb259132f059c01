"""Real crashes: of each VM, and of programs that are no JVM."""

import re
import shutil
import subprocess

import pytest
from harness import DEBIAN, ROOT, Program, jddr, jddr_json, kernel_writes_cores

PUBLIC = ROOT.parent / "shared" / "public-dumps"
OPTIONS = {
    ("hotspot", "compiled"): ["-Xbatch"],
    ("hotspot", "oom"): ["-XX:+CrashOnOutOfMemoryError"],
    ("openj9", "oom"): ["-Xdump:system:events=systhrow,filter=java/lang/OutOfMemoryError,"
                        "range=1..1,file=system.dmp"],
}


@pytest.fixture(scope="module")
def crash_of(tmp_path_factory):
    """crash_of(vm, how) is the dump that Crash.java leaves. Another `run` crashes it anew."""
    root = tmp_path_factory.mktemp("crashes")
    library = root / "libcrash.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, ROOT / "testdata" / "crash.c"],
                   check=True)
    made = {}

    def crash(vm, how, run=1):
        if (vm, how, run) not in made:
            with Program(vm, "Crash", root / f"{vm}-{how}-{run}", args=[how, library],
                         options=["-Xmx16m", *OPTIONS.get((vm.kind, how), [])]) as program:
                program.send("go")
                made[vm, how, run] = program.crash_dump()
        return made[vm, how, run]

    yield crash
    shutil.rmtree(root)


def own_methods(frames):
    return [frame["method"] for frame in frames if frame["class"] == "Crash"]


@pytest.mark.parametrize("how, method",
                         [("unsafe", "write"), ("compiled", "write"), ("jni", "writeInC")])
def test_a_bad_write_gives_its_address_thread_and_frames(vm, crash_of, how, method):
    if (vm.kind, how) == ("openj9", "compiled"):
        pytest.skip("OpenJ9 turns this fault into an exception; test_openj9_stacks.py uses -Xrs")
    crash = jddr_json("crash", crash_of(vm, how))["crash"]
    assert (crash["signal"], crash["fault_address"]) == ("SIGSEGV", "0x1230")
    assert crash["thread"] == "culprit"
    assert own_methods(crash["frames"]) == [method, "misbehave", "lambda$main$0"]
    assert crash["signature"].endswith(" Crash." + method)


def test_a_crash_in_c_has_its_functions_and_instruction(vm, crash_of):
    answer = jddr_json("crash", crash_of(vm, "jni"))
    frames = answer["crash"]["native_frames"]
    assert [(frame["module"], frame["symbol"], frame["guessed"]) for frame in frames[:2]] == [
        ("libcrash.so", "store_answer", False), ("libcrash.so", "Java_Crash_writeInC", False)]
    assert frames[0]["pc"] in [each["address"] for each in answer["instructions"]]
    assert "0x1230" in answer["crash"]["registers"].values()
    place = jddr_json("whatis", crash_of(vm, "jni"), frames[0]["pc"])["places"][0]
    assert (place["kind"], place["name"]) == ("symbol", "store_answer")


def test_the_registers_are_those_that_hotspot_logged(crash_of):
    dump = crash_of(DEBIAN, "unsafe")
    log = next(dump.parent.glob("hs_err*")).read_text(errors="replace")
    crash = jddr_json("crash", dump)["crash"]
    assert len(crash["registers"]) >= 16
    for name, value in crash["registers"].items():
        assert re.search(rf"\b{name} ?=0x0*{value[2:]}\b", log, re.IGNORECASE), name
    top = crash["native_frames"][0]
    assert f"[{top['module']}+{top['module_offset']}]" in log


def test_an_abort_is_blamed_on_its_caller(vm, crash_of):
    crash = jddr_json("crash", crash_of(vm, "abort"))["crash"]
    assert crash["fault_address"] is None
    assert crash["signature"] == "SIGABRT in libcrash.so!Java_Crash_abortInC from Crash.abortInC"


def test_running_out_of_memory_is_no_crash(vm, crash_of):
    answer = jddr_json("triage", crash_of(vm, "oom"))
    assert answer["crash"] is None
    assert answer["verdict"].startswith('OutOfMemoryError in thread "culprit": Java heap space.')
    assert own_methods(answer["cause"]["frames"])[0] == "exhaustHeap"
    assert answer["heap"]["object_bytes"] > 8 << 20
    assert answer["next"][0].startswith("jddr leaks ")


def test_a_dump_on_request_is_no_crash(planted):
    answer = jddr_json("triage", planted.path)
    assert (answer["crash"], answer["deadlocks"]) == (None, [])
    assert answer["vm"] == jddr_json("info", planted.path)["vm"]
    assert answer["verdict"].startswith("No crash")


def test_triage_fits_one_screen(vm, crash_of):
    lines = jddr("triage", crash_of(vm, "jni")).out.splitlines()
    assert lines[0] == 'Crashed with SIGSEGV (SEGV_MAPERR) at 0x1230 in thread "culprit".'
    assert len(lines) <= 40


def test_dumps_group_by_signature_past_an_unreadable_one(vm, crash_of, tmp_path):
    junk = tmp_path / "junk"
    junk.write_text("not a dump\n")
    paths = [crash_of(vm, "jni"), junk, crash_of(vm, "unsafe"), crash_of(vm, "jni", run=2)]
    first, junk, other, second = map(str, paths)

    answer = jddr_json("triage", *paths, status=4)

    assert [group["dumps"] for group in answer["groups"]] == [[first, second], [other], [junk]]
    assert answer["groups"][0]["signature"] == (
        "SIGSEGV in libcrash.so!store_answer from Crash.writeInC")
    assert [each["error"] is None for each in answer["dumps"]] == [True, False, True, True]
    jddr("triage", junk, junk, status=3)


@pytest.mark.skipif(not kernel_writes_cores(), reason="the kernel leaves no core here")
@pytest.mark.parametrize("how, signal, address, function", [
    ("handled", "SIGSEGV", "0x1230", "write_badly"),
    ("recovered", "SIGABRT", None, "abort_later"),
    ("null", "SIGSEGV", "0x0", "call_null"),
])
def test_only_a_signal_that_is_still_being_handled_is_the_crash(tmp_path, how, signal, address,
                                                                function):
    subprocess.run(["cc", "-o", tmp_path / "signals", ROOT / "testdata" / "signals.c"], check=True)
    subprocess.run(["sh", "-c", f"ulimit -c $(ulimit -Hc); exec ./signals {how}"], cwd=tmp_path,
                   env={})
    crash = jddr_json("crash", next(tmp_path.glob("core*")))["crash"]
    assert (crash["signal"], crash["fault_address"]) == (signal, address)
    assert [frame["symbol"] for frame in crash["native_frames"]
            if frame["module"] == "signals"][:2] == [function, "main"]


@pytest.mark.skipif(not PUBLIC.exists(), reason="the public dumps are absent")
@pytest.mark.parametrize("name, signal, address", [
    ("pystack/segfault.core", "SIGSEGV", "0x75bcd15"),
    ("pystack/signal.core", "SIGBUS", None),
    ("rust-minidump/test.dmp", "EXCEPTION_ACCESS_VIOLATION", "0x45"),
    ("rust-minidump/linux-mini.dmp", "SIGSEGV", "0x45"),
    ("rust-minidump/pipeline-inlines-macos-segv.dmp", "EXC_BAD_ACCESS", "0xffffffff80000042"),
])
def test_a_crash_needs_no_jvm(name, signal, address):
    crash = jddr_json("crash", PUBLIC / name)["crash"]
    assert (crash["signal"], crash["fault_address"], crash["frames"]) == (signal, address, [])
    blamed = crash["native_frames"][0]["module"] if address else "sent by another process"
    assert blamed in crash["signature"]
    assert jddr_json("triage", PUBLIC / name)["crash"] == crash
