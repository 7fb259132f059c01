"""OpenJ9's frames, slots and roots, against the running program, jdmpview and javap."""

import json
import re
import signal
import subprocess
import zipfile

import pytest
from harness import Program, jddr, jddr_json, kernel_writes_cores, openj9_params, since
from harness.programs import compiled, run_jdmpview

INTERPRETED = ["-Xint", "-XX:+IgnoreUnrecognizedVMOptions"]  # The code cache's size is one.
AT_ONCE = "-Xjit:disableAsyncCompilation"
BEFORE_FIRST_RUN = AT_ONCE + ",{Transitions*.compiled*}(count=0%s)"
MODES = {
    "unresolved": [BEFORE_FIRST_RUN % ""],
    "optimised": [BEFORE_FIRST_RUN % ",optLevel=hot", "-Xnocompressedrefs"],
    "interpreted": INTERPRETED,
    # Under a debugger, redefinition makes every compiled frame resume in the interpreter.
    "redefined": [BEFORE_FIRST_RUN % "", "-XX:+EnableExtendedHCR",
                  "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0"],
    "all-compiled": [AT_ONCE + ",count=0,optLevel=cold", "-Xgcpolicy:balanced"],
}


@pytest.fixture(scope="module")
def dump_in(openj9, dump_of, tmp_path_factory):
    agent = tmp_path_factory.mktemp("agent") / "agent.jar"
    with zipfile.ZipFile(agent, "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF",
                     "Premain-Class: Transitions\nCan-Retransform-Classes: true\n")

    def dump(mode):
        redefining = [f"-javaagent:{agent}"] if mode == "redefined" else []
        return dump_of(openj9, "Transitions",
                       options=["-Xmx32m", "-Xsoftrefthreshold0", *MODES[mode], *redefining])

    return dump


@pytest.fixture(params=["unresolved", "optimised", "interpreted", "redefined",
                        pytest.param("all-compiled", marks=pytest.mark.matrix)])
def any_mode(request, dump_in):
    return dump_in(request.param)


@pytest.fixture
def unresolved(dump_in):
    return dump_in("unresolved")


def ask(dump, command):
    return json.loads(jddr(dump.path, "-c", command + " --json").out)


def threads_of(path, *options):
    return {each["name"]: each for each in jddr_json("threads", path, *options)["threads"]}


def instances(dump, *options):
    classes = jddr_json("histo", dump.path, *options)["classes"]
    return {each["name"]: each["instances"] for each in classes}


def jdmpview(dump, *commands):
    return run_jdmpview(dump.vm, "-core", dump.path, input="\n".join([*commands, "quit", ""]))


def test_stacks_through_helpers_equal_what_the_program_recorded(any_mode):
    threads = threads_of(any_mode.path)
    recorded = any_mode.program.recorded_stacks()
    assert len(recorded) == 14
    for name, stack in recorded.items():
        assert [f"{frame['class']}.{frame['method']}:{frame['line'] or 0}"
                for frame in threads[name]["frames"]] == stack, name
        assert threads[name]["state"] == any_mode.program.facts["state." + name], name


def test_the_planted_calls_stopped_in_resolve_frames(unresolved):
    kinds = {each["name"]: [frame["kind"] for frame in each["frames"]]
             for each in ask(unresolved, "!threads stack")["threads"]}
    for name in ("static-resolve", "data-resolve", "new-resolve", "compiled-blocked"):
        assert kinds[name][kinds[name].index("JIT resolve") + 1] == "JIT", name


def test_redefinition_leaves_frames_waiting_to_be_decompiled(dump_in):
    dump = dump_in("redefined")
    holder = next(each for each in ask(dump, "!threads stackslots")["threads"]
                  if each["name"] == "compiled-holder")
    slots = [slot for frame in holder["frames"] for slot in frame["slots"]]
    assert ("kept", "Transitions$Kept") in [
        (slot["name"], slot["class"]) for slot in slots if slot["role"].startswith("osr local")]


def test_thin_inflated_and_tabled_monitors_have_their_owners(any_mode):
    locks = {(each["class"], each["owner"], each["entries"], *sorted(each["blocked"]))
             for each in jddr_json("locks", any_mode.path)["locks"]
             if each["owner"] not in (None, "main")}
    assert locks == {
        ("Transitions$Guarded", "compiled-holder", 1, "compiled-method-blocked",
         "interpreted-method-blocked"),
        ("java.lang.Object", "compiled-holder", 1, "compiled-blocked"),
        ("java.lang.Object", "notifier", 1, "notified"),
        ("int[]", "array-holder", 3)}


def test_only_live_slots_are_roots(any_mode):
    everything, live = instances(any_mode), instances(any_mode, "--live")
    assert live["Transitions$Kept"] == int(any_mode.program.facts["kept"])
    assert not any(each.get("conservative") for each in jddr_json("roots", any_mode.path)["roots"])
    # The collector has just run, so all is live but what the program has made since.
    assert sum(everything.values()) - sum(live.values()) < 10


@pytest.mark.parametrize("vm", openj9_params(releases=since(21)))
def test_a_parked_virtual_thread_keeps_its_locals(vm, dump_of):
    dump = dump_of(vm, "Virtual", options=["-Xmx32m"], release=21)
    parked = [each for each in ask(dump, "!vthreads")["threads"] if each["continuation"]]
    assert len(parked) > 3
    held = {slot["value"] for each in parked
            for frame in ask(dump, "!stackslots " + each["continuation"])["frames"]
            for slot in frame["slots"] if slot["class"]}
    assert held
    paths = jddr(dump.path, *(f"-cpath {address} --json" for address in held)).out.splitlines()
    assert all(json.loads(path)["path"] for path in paths)


@pytest.mark.parametrize("options", [["-Xjit:{Busy*}(count=0,disableAsyncCompilation)"],
                                     INTERPRETED], ids=["compiled", "interpreted"])
def test_running_threads_are_walked_from_their_registers(openj9, tmp_path, options):
    with Program(openj9, "Busy", tmp_path, args=[12],
                 options=["-Xmx96m", "-Xmn64m", *options]) as busy:
        busy.process.send_signal(signal.SIGSTOP)
        core = busy.gcore()
    answer = json.loads(jddr(core, "-c", "!threads stack --json").out)
    stacks = [[frame for frame in each["frames"] if frame["name"]]
              for each in answer["threads"] if each["name"].startswith("busy-")]
    assert answer["diagnostics"] == [] and len(stacks) == 12
    assert all(any("Busy.work" in frame["name"] for frame in stack) for stack in stacks)
    assert not any(stack[-1]["guessed"] for stack in stacks)

    # Each of the program's frames is at a call of the method above it.
    listed = json.loads(jddr(core, "-c", "!dumpromclass name:Busy --json").out)["classes"][0]
    bytecodes = {each["name"]: each["bytecodes"] for each in listed["methods"]}
    for callee, caller in (pair for stack in stacks for pair in zip(stack, stack[1:])):
        if caller["name"] in bytecodes and callee["name"].startswith("Busy."):
            call = next(each for each in bytecodes[caller["name"]]
                        if each["bci"] >= caller["bci"] and each["operands"])
            assert call["operands"].endswith(callee["name"]) or "applyAsInt" in call["operands"]


def test_a_running_thread_with_no_registers_is_a_guess(openj9, dump_of):
    dump = dump_of(openj9, "Stacks", args=["busy"], options=["-Xmx32m", AT_ONCE])
    answer = jddr_json("threads", dump.path, "--name", "spinning")
    frames = answer["threads"][0]["frames"]
    assert "runOrDie" in [frame["method"] for frame in frames]
    assert all(frame["guessed"] for frame in frames)
    assert "request=exclusive" in answer["diagnostics"][0]["message"]


@pytest.mark.skipif(not kernel_writes_cores(), reason="the kernel's cores are not at hand")
def test_a_crash_that_the_vm_did_not_handle_is_read_from_the_kernels_core(openj9, tmp_path):
    # Without -Xrs, a fault in compiled code becomes a NullPointerException.
    with Program(openj9, "Crash", tmp_path, args=["compiled"],
                 options=["-Xmx16m", AT_ONCE, "-Xrs"]) as program:
        program.send("go")
        program.process.wait(300)
    crash = jddr_json("crash", next(tmp_path.glob("core*")))["crash"]
    assert (crash["signal"], crash["fault_address"]) == ("SIGSEGV", program.facts["address"])
    own = [frame for frame in crash["frames"] if frame["class"] == "Crash"]
    assert [frame["method"] for frame in own] == ["write", "misbehave", "lambda$main$0"]
    assert own[0]["type"] in ("compiled", "inlined")


def test_frames_slots_and_compiled_methods_agree_with_jdmpview(any_mode):
    theirs = jdmpview(any_mode, "!threads stackslots", "info jitm")
    frames = [frame for each in ask(any_mode, "!threads stackslots")["threads"]
              for frame in each["frames"]]

    def numbers(pattern):
        return {int(each, 16) for each in re.findall(pattern, theirs)}

    assert {int(frame["bp"], 16) for frame in frames} == numbers(r"frame: bp = (\w+)")
    assert [frame["name"] for frame in frames if frame["name"]] == re.findall(
        r"Method: (\S+) !j9method", re.sub(r"JIT-OSRFrame.*\n.*", "", theirs))
    references = {int(slot["address"], 16) for frame in frames for slot in frame["slots"]
                  if slot["class"] and slot["role"] not in
                  ("outgoing argument", "field of a stack object")}
    listed = numbers(r"(?:O-Slot[^[]*|Push|Lcl-JNI-Ref)\[(\w+)\] = 0x0*[1-9A-F]\w{7}")
    # It does not list the monitors of a frame that waits to be decompiled.
    monitors = {int(slot["address"], 16) for frame in frames for slot in frame["slots"]
                if slot["role"] == "monitor"}
    assert listed <= references and references - listed <= monitors
    assert {int(each["start"], 16) for each in ask(any_mode, "info jitm")["methods"]} >= numbers(
        r"start=(\w+)")


def test_bytecodes_lines_and_variables_agree_with_javap(openj9, unresolved):
    javap = subprocess.run(
        [openj9.tool("javap"), "-p", "-c", "-l", "-cp", compiled("Transitions", openj9, 8),
         "Transitions"], capture_output=True, text=True, check=True).stdout
    methods = ask(unresolved, "!dumpromclass name:Transitions")["classes"][0]["methods"]
    listed = re.split(r"\n    Code:\n", javap)[1:]
    assert len(methods) == len(listed)
    for method, text in zip(methods, listed):
        lines = {each["bci"]: each["line"] for each in method["bytecodes"]}
        assert {int(bci) for bci in re.findall(r"(?m)^ +(\d+): [a-z]", text)} <= set(lines)
        for line, bci in re.findall(r"line (\d+): (\d+)", text):
            assert lines[int(bci)] == int(line), method["name"]
        assert sorted((str(each["start"]), str(each["length"]), str(each["slot"]), each["name"])
                      for each in method["variables"]) == sorted(
            re.findall(r"(?m)^ +(\d+) +(\d+) +(\d+) +(\w+) +\S+$", text.split("LineNumberT")[1]))


def test_thousands_of_the_jdks_methods_can_be_listed(unresolved):
    classes = ask(unresolved, "!dumpromclass name:java.util.*")["classes"]
    assert sum(len(each["methods"]) for each in classes) > 1500


def test_every_printed_pointer_opens(unresolved):
    thread = next(each for each in ask(unresolved, "!threads")["threads"]
                  if each["name"] == "compiled-holder")
    script = [f"!stackslots {thread['j9vmthread']}", f"!threads search {thread['tid']}",
              "!monitors", "!methodforname Transitions.compiled*"]
    text = jddr(unresolved.path, input="\n".join(script)).out
    commands = set(re.findall(r"![a-z0-9]+ 0x[0-9A-F]+", text))
    assert {each.split()[0] for each in commands} >= {
        "!stack", "!j9vmthread", "!j9method", "!j9object", "!j9jitexceptiontable"}
    jddr(unresolved.path, input="\n".join(commands))


def test_a_pc_leads_to_its_method_and_maps(unresolved):
    frames = next(each for each in ask(unresolved, "!threads stack")["threads"]
                  if each["name"] == "handler-local")["frames"]
    frame = next(each for each in frames if "keepForHandler" in (each["name"] or ""))
    assert ask(unresolved, "!localmap " + frame["pc"])["references"] == [True, False]
    assert ask(unresolved, "whatis " + frame["pc"])["places"][0]["kind"] == "bytecode"
    assert ask(unresolved, "whatis " + frame["method"])["places"][0]["kind"] == "method"

    body = next(each for each in ask(unresolved, "info jitm")["methods"]
                if "compiledHold" in each["name"])
    pc = hex(int(body["start"], 16) + 16)
    assert ask(unresolved, "!jitmetadatafrompc " + pc)["metadata"] == body["metadata"]
    assert ask(unresolved, "whatis " + pc)["places"][0]["kind"] == "compiled code"


def test_a_vtable_has_inherited_then_own_methods(unresolved):
    guarded = ask(unresolved, "classes Transitions$Guarded")["classes"][0]["address"]
    names = [each["name"] for each in ask(unresolved, "!j9vtables " + guarded)["methods"]]
    assert "java/lang/Object.toString()Ljava/lang/String;" in names
    assert [name.split(".")[1].split("(")[0] for name in names[-2:]] == [
        "interpretedEnter", "compiledEnter"]
