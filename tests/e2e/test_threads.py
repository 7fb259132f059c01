"""Stacks and locks of real dumps, against what the running program said of itself."""

import re

import pytest
from core_file import CoreFile
from harness import jddr, jddr_json

DEADLOCKS = [["mixed-0", "mixed-1", "mixed-2"], ["monitor-0", "monitor-1"],
             ["reentrant-0", "reentrant-1"]]


@pytest.fixture
def stacks(vm, dump_of):
    compile_at_once = "-Xjit:disableAsyncCompilation" if vm.kind == "openj9" else "-Xbatch"
    return dump_of(vm, "Stacks", args=["busy"], options=["-Xmx32m", compile_at_once])


@pytest.fixture
def locks(vm, dump_of):
    return dump_of(vm, "Locks", options=["-Xmx32m"])


@pytest.fixture
def virtual(vm, dump_of):
    if vm.release < 21:
        pytest.skip("virtual threads came with Java 21")
    return dump_of(vm, "Virtual", options=["-Xmx32m"], release=21)


def threads_of(dump, *options):
    return {each["name"]: each for each in jddr_json("threads", dump.path, *options)["threads"]}


def trace_of(thread):
    return [f"{frame['class']}.{frame['method']}:{frame['line'] or 0}"
            for frame in thread["frames"]]


def assert_as_recorded(threads, program):
    recorded = program.recorded_stacks()
    assert len(recorded) >= 9
    for name, stack in recorded.items():
        assert trace_of(threads[name]) == stack, name
        assert threads[name]["state"] == program.facts["state." + name], name
        assert threads[name]["id"] == int(program.facts["id." + name]), name


def test_parked_stacks_equal_what_the_program_recorded(stacks):
    assert_as_recorded(threads_of(stacks), stacks.program)


def test_three_levels_of_inlining_are_told_apart(stacks):
    types = {frame["method"]: frame["type"] for frame in threads_of(stacks)["inlined"]["frames"]}
    assert [types[method] for method in ("third", "second", "first")] == ["inlined"] * 3


def test_a_running_thread_is_walked_from_its_registers(stacks):
    if stacks.vm.kind == "openj9":
        pytest.skip("OpenJ9's own dumps have no registers of its threads")
    spinning = threads_of(stacks)["spinning"]
    assert spinning["state"] == "RUNNABLE"
    assert {"spin", "runOrDie"} <= {frame["method"] for frame in spinning["frames"]}


def test_native_frames_lead_from_the_kernel_to_generated_code(stacks):
    if stacks.vm.kind == "openj9":
        pytest.skip("OpenJ9's own dumps have no registers of its threads")
    frames = threads_of(stacks)["pool-0"]["native_frames"]
    assert frames[0]["module"] == "libc.so.6"
    assert any((frame["symbol"] or "").startswith("pthread_cond_") for frame in frames)
    inside = [frame["module"] for frame in frames if frame["java_frames_above"] == 0]
    assert inside[-2:] == ["libjvm.so", None]
    assert frames[-1]["module"] == "libc.so.6"
    assert not any(frame["guessed"] for frame in frames)


def test_the_text_names_locks_as_jstack_does(stacks):
    text = jddr("threads", stacks.path, "--name", "holding", "--name", "blocked").out
    locked = re.search(r"\tat Stacks.hold\(Stacks.java:\d+\)\n\t- locked (<.*)", text)[1]
    assert locked.endswith("> (a Stacks$Gate)")
    assert f"\t- waiting to lock {locked}\n" in text


def test_threads_with_one_stack_fold(stacks):
    groups = jddr_json("threads", stacks.path, "--group", "--name", "pool-")["groups"]
    assert [sorted(group["threads"]) for group in groups] == [[f"pool-{i}" for i in range(4)]]


def test_locals_have_their_names_and_values(stacks):
    frames = jddr_json("frame", stacks.path, "locals")["frames"]
    frame = next(each for each in frames if each["method"] == "keepLocals")
    slots = {slot["name"]: slot for slot in frame["slots"]}
    if stacks.vm.kind == "openj9" and set(slots) == {None}:  # Older ones drop the names on loading.
        slots = dict(zip(["kept", "number", "text"], frame["slots"]))
    assert slots["kept"]["class"] == "Stacks$Local"
    assert slots["text"]["summary"] == '"only a local holds this 123456789"'
    assert not slots["number"]["reference"]
    assert int(slots["number"]["value"], 16) & 0xFFFFFFFF == 123456789

    place = jddr_json("whatis", stacks.path, slots["kept"]["value"])["places"][0]
    assert (place["kind"], place["name"]) == ("object", "Stacks$Local")
    place = jddr_json("whatis", stacks.path, slots["kept"]["address"])["places"][0]
    assert (place["kind"], place["name"]) == ("stack", 'of "locals"')


def test_a_damaged_stack_costs_only_its_remaining_frames(stacks, tmp_path):
    frame = next(each for each in jddr_json("frame", stacks.path, "locals")["frames"]
                 if each["method"] == "keepLocals")
    damaged = CoreFile(stacks.path, tmp_path / "damaged")
    damaged.write(damaged.offset_of(int(frame["slots"][0]["address"], 16)), b"\x5a" * 160)

    answer = jddr_json("threads", damaged.path, status=4)

    assert any("locals" in each["message"] for each in answer["diagnostics"])
    traces = {each["name"]: trace_of(each) for each in answer["threads"]}
    for name, stack in stacks.program.recorded_stacks().items():
        kept = 3 if name == "locals" else None
        assert traces[name][:kept] == stack[:kept]


def test_planted_deadlocks_are_found_and_no_other(locks):
    cycles = [each["threads"] for each in jddr_json("deadlocks", locks.path)["deadlocks"]]
    assert sorted(sorted(cycle) for cycle in cycles) == DEADLOCKS
    by_the_vm = set(locks.program.facts["deadlocked"].split(",")) - {"bystander"}
    assert {name for cycle in cycles for name in cycle} == by_the_vm
    assert jddr_json("triage", locks.path)["verdict"].startswith("Found 3 deadlocks, of 7 threads")
    jddr("check", locks.path, "--no-deadlocks", status=1)


def test_a_healthy_program_has_no_deadlock(vm, dump_of):
    healthy = dump_of(vm, "Locks", args=["healthy"], options=["-Xmx32m"])
    assert jddr_json("deadlocks", healthy.path)["deadlocks"] == []
    jddr("check", healthy.path, "--no-deadlocks", "--no-crash")


def test_locks_have_their_owners_and_waiters(locks):
    found = jddr_json("locks", locks.path)["locks"]
    by_class = {lock["class"]: (lock["owner"], lock["entries"], sorted(lock["waiters"]))
                for lock in found}
    assert by_class["Locks$Uncontended"] == ("nested", 3, [])
    assert by_class["Locks$Contended"] == ("owner", 1, ["contender-0", "contender-1"])
    assert by_class["Locks$Awaited"] == (None, 0, ["waiter"])
    assert "Locks$Released" not in by_class
    lock = next(each for each in found if each["owner"] == "lock-owner")
    assert (lock["blocked"], lock["waiting"]) == (["lock-contender"], ["condition-waiter"])


def test_virtual_stacks_equal_what_the_program_recorded(virtual):
    threads = threads_of(virtual, "--virtual")
    assert_as_recorded(threads, virtual.program)
    names = {name for name, thread in threads.items() if thread["virtual"]}
    assert names == set(virtual.program.facts_under("stack."))
    assert [name for name in names if threads[name]["carrier"]] == ["mounted"]
    assert not names & set(threads_of(virtual))


def test_virtual_threads_can_deadlock(virtual):
    [deadlock] = jddr_json("deadlocks", virtual.path, "--virtual")["deadlocks"]
    assert sorted(deadlock["threads"]) == ["deadlocked-0", "deadlocked-1"]


@pytest.mark.matrix
def test_thousands_of_threads_are_all_walked(vm, dump_of):
    many = dump_of(vm, "Stacks", args=["many=2000"])
    groups = jddr_json("threads", many.path, "--group", "--name", "idle-")["groups"]
    assert [len(group["threads"]) for group in groups] == [2000]
