"""Each crash and hang in incidents.py, against what was staged and against the VM's own log."""

import collections
import os
import re

import pytest
from harness import hotspots, jddr, jddr_json, kernel_writes_cores, openj9_params
from harness.crash_logs import read_crash_log
from harness.staging import stage_hang
from incidents import CRASHES, HANGS

pytestmark = pytest.mark.skipif(not kernel_writes_cores(), reason="the kernel leaves no core here")

SCREEN_LINES = 45
signatures = collections.defaultdict(dict)  # By VM, and then by bug.


def cases(table):
    """Each incident runs outside the matrix on OpenJ9, and on the first HotSpot that has it."""
    for incident in table:
        able = [vm for vm in hotspots() if incident.applies_to(vm)]
        for vm in able:
            yield pytest.param(vm, incident, id=f"{vm}-{incident.name}",
                               marks=[] if vm == able[0] else [pytest.mark.matrix])
        if incident.openj9 is not None:
            yield from (each for each in openj9_params(incident, id=incident.name)
                        if each.values[0] is None or incident.applies_to(each.values[0]))


def triage_of(dump):
    lines = jddr("triage", dump).out.splitlines()
    assert len(lines) <= SCREEN_LINES, "\n".join(lines)
    return jddr_json("triage", dump)


def check_signature(vm, bug, signature):
    known = signatures[vm]
    assert known.setdefault(bug, signature) == signature
    assert [other for other in known if known[other] == signature] == [bug]
    assert not re.search(r"0x[0-9a-f]{9}", signature)


def own_methods(frames):
    return [frame["method"] for frame in frames if frame["class"] == "Incidents"]


def check_against_staging(vm, incident, staged, crash):
    assert crash["kind"] == incident.kind
    assert incident.signal in (None, crash["signal"])
    assert re.fullmatch(incident.message or "", crash["message"] or "", re.DOTALL)
    if incident.send:
        assert crash["sent_by"] == {"pid": os.getpid(), "uid": os.getuid()}
    assert incident.kind != "sent_signal" or crash["fault_address"] is None
    own = [frame["symbol"] for frame in crash["native_frames"]
           if frame["module"] == "libincidents.so"]
    assert len(own) >= len(incident.native)
    for symbol, function in zip(own, incident.native):
        assert function in symbol, own
    if incident.kind == "abort" and incident.message:  # The C library printed the same.
        for part in crash["message"].split("': "):
            assert part in staged.output


def check_against_log(logged, crash):
    if crash["kind"] != "sent_signal":
        assert logged.fault_address in (None, int(crash["fault_address"] or "0", 16))
    assert logged.signal in (None, crash["signal"])
    assert logged.pc in (None, int(crash["native_frames"][0]["pc"], 16))
    assert logged.sender is None or logged.sender == crash["sent_by"]["pid"]
    assert logged.source is None or crash["message"].endswith(f"({logged.source})")
    compiling = crash["compiling"] and "{class}.{method}".format(**crash["compiling"])
    assert logged.compiling in (None, compiling)


@pytest.mark.parametrize("vm, incident", cases(CRASHES))
def test_a_crash_is_read_as_what_it_was(vm, incident, tmp_path):
    incident = incident.on(vm)
    staged = incident.stage(vm, tmp_path)
    logged = read_crash_log(vm, staged.log)

    answer = triage_of(staged.dump)

    cause = answer["cause"]
    assert re.fullmatch(incident.thread or "", cause["thread"] or "")
    assert logged.thread in (None, cause["thread"])
    if incident.java:
        assert own_methods(cause["frames"])[0] == incident.java
    # HotSpot's log leaves out what was inlined.
    assert set(logged.methods) <= set(own_methods(cause["frames"]))
    if incident.kind == "out_of_memory":
        assert (answer["crash"], cause["kind"]) == (None, "out_of_memory")
        assert cause["message"] == incident.message
        assert incident.message in staged.log
    else:
        check_against_staging(vm, incident, staged, answer["crash"])
        check_against_log(logged, answer["crash"])
        # It is partial while a collection moves objects, and only triage looks for the reason.
        assert jddr_json("crash", staged.dump, status=None)["crash"] == answer["crash"]
    check_signature(vm, incident.same_bug_as or incident.name, answer["signature"])


@pytest.mark.parametrize("vm, hang", cases(HANGS))
def test_a_hang_is_read_as_what_it_was(vm, hang, tmp_path):
    staged = stage_hang(vm, tmp_path, hang.name, getattr(hang, vm.kind), hang.stops_vm)

    hangs = jddr_json("hangs", staged.dump)
    [found] = hangs["hangs"]

    is_guess = any("is a guess" in each["message"] for each in hangs["diagnostics"])
    assert is_guess == (hang.kind == "safepoint" and "has waited" not in found["message"])
    assert (found["kind"], set(found["threads"]), found["proved"]) == (
        hang.kind, hang.threads, hang.proved)
    assert re.search(hang.evidence, found["message"])
    if not hang.stops_vm and hang.kind != "pinned_carriers":  # The VM's own dump has those lines.
        for place in re.findall(r"\((Hangs.java:\d+)\)", found["message"]):
            assert place in staged.log
    answer = triage_of(staged.dump)
    assert answer["hangs"] == [found]
    assert [set(each["threads"]) for each in answer["deadlocks"]] == (
        [hang.threads] if hang.kind == "deadlock" else [])
    jddr("check", staged.dump, "--no-hangs", status=1)
    jddr("check", staged.dump, "--no-deadlocks", status=int(hang.kind == "deadlock"))
