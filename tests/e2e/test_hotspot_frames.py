"""What only HotSpot's stacks, locks and roots have. test_threads.py covers what both VMs share."""

import subprocess
import zipfile

import pytest
from harness import DEBIAN, ROOT, Program, family_params, hotspot_params, jddr, jddr_json, since

HELD = {"InLocal", "OnOperandStack", "InCompiledFrame", "InInlinedFrame", "LockedOnly",
        "LockedInCompiledFrame", "JniGlobal", "JniLocal", "JniLocalOfOuterFrame", "LockedByJni",
        "AwaitingFinalizer", "BlockingFinalizer"}
C1 = "-XX:TieredStopAtLevel=1"


@pytest.fixture(params=hotspot_params())
def vm(request):
    return request.param


@pytest.fixture(scope="module")
def held_library(tmp_path_factory):
    library = tmp_path_factory.mktemp("held") / "libheld.so"
    include = DEBIAN.home / "include"
    subprocess.run(["cc", "-shared", "-fPIC", f"-I{include}", f"-I{include}/linux", "-o", library,
                    ROOT / "testdata" / "held.c"], check=True)
    return library


@pytest.fixture
def held(vm, dump_of, held_library):
    return dump_of(vm, "Held", args=[held_library], options=["-Xmx32m", "-Xbatch"]).path


def threads_by_name(dump, *options):
    return {thread["name"]: thread for thread in jddr_json("threads", dump, *options)["threads"]}


def assert_as_recorded(threads, program):
    for name, recorded in program.facts_under("stack.").items():
        frames = [f"{f['class']}.{f['method']}:{f['line'] or 0}" for f in threads[name]["frames"]]
        assert "|".join(frames) == recorded
        assert threads[name]["state"] == program.facts[f"state.{name}"]


def live_nested_classes(dump, outer):
    names = (row["name"] for row in jddr_json("histo", dump, "--live")["classes"])
    return {name.split("$")[1] for name in names if name.startswith(outer + "$")} - {""}


def locks_by_class(dump, *options):
    return {lock["class"]: lock for lock in jddr_json("locks", dump, *options)["locks"]}


def test_each_way_of_holding_an_object_keeps_it_and_no_other(held):
    assert live_nested_classes(held, "Held") == HELD


@pytest.mark.parametrize("options", [[C1], ["-Xint"], ["-XX:-UseCompressedOops"]], ids=" ".join)
def test_roots_are_exact_with_other_compilers_and_references(vm, held_library, tmp_path, options):
    with Program(vm, "Held", tmp_path, args=[held_library],
                 options=["-Xmx32m", "-Xbatch", *options]) as program:
        assert live_nested_classes(program.dump(), "Held") == HELD


# The program waits for a finalizer, which Epsilon never runs.
@pytest.mark.parametrize("vm, collector, options", family_params(
    quick=("cms", "shenandoah", "zgc_generational"), leave_out=["epsilon"]))
def test_roots_are_exact_under_every_collector(vm, collector, options, held_library, tmp_path):
    with Program(vm, "Held", tmp_path, args=[held_library], collector=collector,
                 options=["-Xmx64m", "-Xbatch", *options]) as program:
        assert live_nested_classes(program.dump(), "Held") == HELD


def test_roots_have_their_kind_and_thread(held):
    roots = {(root["class"], root["kind"], root.get("thread"))
             for root in jddr_json("roots", held)["roots"]}
    assert roots >= {
        ("Held$InLocal", "stack", "local"),
        ("Held$OnOperandStack", "stack", "operand"),
        ("Held$InInlinedFrame", "stack", "compiled"),
        ("Held$LockedInCompiledFrame", "monitor", "compiled"),
        ("Held$JniLocal", "jni_local", "jni"),
        ("Held$JniLocalOfOuterFrame", "jni_local", "jni"),
        ("Held$JniGlobal", "jni_global", None),
        ("Held$AwaitingFinalizer", "finalizer", None),
    }


def test_compiled_and_inlined_frames_name_their_locals(held):
    frames = {frame["method"]: frame for frame in jddr_json("frame", held, "compiled")["frames"]}
    assert (frames["inlined"]["type"], frames["compiled"]["type"]) == ("inlined", "compiled")
    inner = {slot["name"]: slot for slot in frames["inlined"]["slots"]}
    outer = {slot["name"]: slot for slot in frames["compiled"]["slots"]}
    assert inner["inner"]["class"] == "Held$InInlinedFrame"
    assert outer["kept"]["class"] == "Held$InCompiledFrame"
    assert int(outer["number"]["value"], 16) == 424242


def test_locks_of_compiled_and_native_code_have_their_owners(held):
    locks = locks_by_class(held)
    assert locks["Held$LockedOnly"]["owner"] == "locked"
    assert locks["Held$LockedInCompiledFrame"]["owner"] == "compiled"
    assert locks["Held$LockedByJni"]["owner"] == "jni"


LOCKING_MODES = {
    "biased": (range(8, 18), ["-XX:+UseBiasedLocking", "-XX:BiasedLockingStartupDelay=0"],
               "biased"),
    "stack": (range(21, 26), ["-XX:LockingMode=1"], "thin"),
    # It could not yet be entered twice.
    "early-lightweight": (range(21, 23), ["-XX:LockingMode=2"], "inflated"),
    "lightweight": (range(23, 26), ["-XX:LockingMode=2"], "thin"),
    "monitor-table": (since(25), ["-XX:+UseCompactObjectHeaders"], "thin"),
}


@pytest.mark.parametrize("vm, options, kind", [
    param for name, (releases, options, kind) in LOCKING_MODES.items()
    for param in hotspot_params(options, kind, releases=releases, id=name)])
def test_every_locking_mode_gives_owners_and_deadlocks(vm, tmp_path, options, kind):
    with Program(vm, "Locks", tmp_path,
                 options=["-Xmx32m", "-XX:+UnlockExperimentalVMOptions", *options]) as program:
        dump = program.dump()
    locks = locks_by_class(dump)
    assert locks["Locks$Uncontended"]["owner"] == "nested"
    assert locks["Locks$Uncontended"]["kind"] == kind
    assert locks["Locks$Contended"]["owner"] == "owner"
    assert "Locks$Released" not in locks
    cycles = [set(cycle["threads"]) for cycle in jddr_json("deadlocks", dump)["deadlocks"]]
    assert {"monitor-0", "monitor-1"} in cycles


def test_a_redefined_method_keeps_its_old_lines(vm, tmp_path):
    agent = tmp_path / "agent.jar"
    with zipfile.ZipFile(agent, "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF",
                     "Premain-Class: Redefined\nCan-Redefine-Classes: true\n")
    with Program(vm, "Redefined", tmp_path, options=["-Xmx32m", f"-javaagent:{agent}"]) as program:
        dump = program.dump()
    assert program.facts["line.before"] != program.facts["line.after"]
    for name, local in [("before", "first"), ("after", "second")]:
        [rest] = [f for f in jddr_json("frame", dump, name)["frames"] if f["method"] == "rest"]
        assert rest["class"] == "Redefined$Version1"
        assert rest["line"] == int(program.facts[f"line.{name}"])
        assert local in [slot["name"] for slot in rest["slots"]]


def busy_threads(dump):
    busy = [thread for name, thread in threads_by_name(dump).items()
            if any(frame["method"] == "loop" for frame in thread["frames"])]
    assert len(busy) == 12
    return busy


@pytest.mark.parametrize("options", [[], [C1], ["-Xint"]], ids=["c2", "c1", "interpreter"])
def test_running_threads_lead_back_to_their_start(vm, tmp_path, options):
    with Program(vm, "Running", tmp_path, args=[2], options=["-Xmx32m", *options]) as program:
        dump = program.dump()
    tasks = {"recurse", "dispatch", "copy", "calculate", "clock", "lookUp"}
    for thread in busy_threads(dump):
        exact = [frame["method"] for frame in thread["frames"] if not frame["guessed"]]
        assert exact[-1] == "run"
        assert tasks & set(exact) <= {thread["name"].split("-")[0]}
    assert jddr_json("roots", dump)["complete"]


def test_a_command_on_running_out_of_memory_finds_threads_at_safepoints(vm, tmp_path):
    options = ["-Xmx32m", "-XX:OnOutOfMemoryError=kill -ABRT %p; sleep 1"]
    with Program(vm, "Running", tmp_path, args=[2], options=options) as program:
        program.send("")
        dump = program.crash_dump()
    for thread in busy_threads(dump):
        assert not any(frame["guessed"] for frame in thread["frames"])
    assert jddr_json("roots", dump)["complete"]
    assert "Java heap space" in jddr_json("triage", dump)["verdict"]


@pytest.mark.parametrize("vm", hotspot_params(releases=since(11)))
def test_a_fatal_error_with_no_signal_has_its_message(vm, tmp_path):
    options = ["-Xmx32m", "-XX:+UnlockDiagnosticVMOptions",
               "-XX:AbortVMOnException=java.lang.OutOfMemoryError"]
    with Program(vm, "Running", tmp_path, args=[0], options=options) as program:
        program.send("")
        text = jddr("crash", program.crash_dump()).out
    assert 'thread "main": fatal error: Saw java.lang.OutOfMemoryError' in text


@pytest.mark.parametrize("vm", hotspot_params(releases=since(22)))
def test_a_stack_goes_on_through_a_foreign_function(vm, tmp_path):
    with Program(vm, "Upcall", tmp_path, options=["-Xmx32m"], release=22) as program:
        assert_as_recorded(threads_by_name(program.dump()), program)


@pytest.mark.parametrize("args", [[], ["collect"]], ids=["fresh", "collected"])
@pytest.mark.parametrize("vm", [*hotspot_params(releases=range(21, 24), id="pinning"),
                                *hotspot_params(releases=since(24))])
def test_frozen_frames_are_walked_and_keep_their_objects(vm, tmp_path, args):
    with Program(vm, "Continuations", tmp_path, args=args, options=["-Xmx32m", "-Xbatch", C1],
                 release=21) as program:
        dump = program.dump()
    threads = threads_by_name(dump, "--virtual")
    assert_as_recorded(threads, program)
    assert ("compiled", "compiled") in [(f["method"], f["type"])
                                        for f in threads["compiled"]["frames"]]
    assert live_nested_classes(dump, "Continuations") >= {
        "InFrozenInterpreterFrame", "InFrozenCompiledFrame", "UnderThawedFrames"}
    if vm.release >= 24:  # Since then a thread can unmount inside `synchronized`.
        gate = locks_by_class(dump)["Continuations$Gate"]
        assert (gate["owner"], gate["waiters"]) == ("holding", ["blocked"])
