"""hs_err files and javacores as input, against the cores of the same runs."""

import gzip
import re

import pytest
from harness import DEBIAN, ROOT, jddr, jddr_json, kernel_writes_cores, openj9_params, vm_params
from harness.staging import stage_crash, stage_hang

PUBLIC = ROOT.parent / "shared" / "public-dumps" / "eclipse-mat"
needs_cores = pytest.mark.skipif(not kernel_writes_cores(), reason="the kernel leaves no core here")


def saved(staged):
    path = staged.dump.with_name("crash.log")
    path.write_text(staged.log)
    return path


@needs_cores
@pytest.mark.parametrize("vm", vm_params(matrix=True))
def test_a_log_says_what_its_core_does(vm, tmp_path):
    staged = stage_crash(vm, tmp_path, "write", ["-Dtoken=QzWxKjVb"])
    log = saved(staged)

    core, logged = jddr_json("triage", staged.dump), jddr_json("triage", log)

    assert logged["dump"]["format"] == ("javacore" if vm.kind == "openj9" else "hs_err")
    for key in ("kind", "java_version", "gc", "compressed_refs", "max_heap_bytes", "processors"):
        assert logged["vm"][key] == core["vm"][key], key
    for key in ("kind", "signal", "code", "fault_address", "thread", "native_thread_id",
                "signature", "registers"):
        assert logged["crash"][key] == core["crash"][key], key
    assert [each["method"] for each in logged["crash"]["frames"]] == ["inC", "misbehave", "run"]
    threads = jddr_json("threads", log, status=0 if vm.kind == "openj9" else 4)["threads"]
    assert {each["name"] for each in threads} >= {"main", "culprit"}
    if vm.kind == "hotspot":
        assert {(each["state"], each["priority"]) for each in threads} == {(None, None)}
        assert len(jddr_json("events", log)["events"]) == staged.log.count("\nEvent: ")
    assert any(re.search("Xmx|MaxHeapSize", each["name"])
               for each in jddr_json("flags", log)["flags"])
    assert "ask for a core" in jddr("histo", log, status=3).errors
    [group] = jddr_json("triage", tmp_path)["groups"]
    assert (len(group["dumps"]), group["incidents"]) == (2, 1)
    for redact in ([], ["--redact"]):
        jddr("report", log, "-o", tmp_path / "page.html", *redact, status=None)
        page = (tmp_path / "page.html").read_text()
        assert "storeAnswer" in page and ("QzWxKjVb" in page) == (not redact)


@needs_cores
def test_a_log_is_read_as_people_send_it(tmp_path):
    staged = stage_crash(DEBIAN, tmp_path, "write")
    text = staged.log
    expected = jddr_json("crash", saved(staged))["crash"]
    sent = tmp_path / "sent"
    for content in [text.replace("\n", "\r\n").encode(), ("\ufeff" + text).encode(),
                    f"Hello,\n\nit crashed again:\n\n{text}\nRegards\n".encode(),
                    gzip.compress(text.encode())]:
        sent.write_bytes(content)
        assert jddr_json("crash", sent)["crash"] == expected
    for length in range(100, text.index("vm_info:"), 1499):
        sent.write_text(text[:length])
        signature = jddr_json("triage", sent, status=4)["signature"]
        assert signature == expected["signature"] or signature.startswith("unknown")


@needs_cores
@pytest.mark.parametrize("vm", openj9_params())
@pytest.mark.parametrize("how", ["monitorAndLock", "initializers", "futures"])
def test_a_javacore_has_the_deadlock_or_says_that_it_cannot_tell(vm, how, tmp_path):
    staged = stage_hang(vm, tmp_path, how)
    log = saved(staged)
    if how == "initializers" and "Initializing thread" not in staged.log:
        assert "does not say by which thread" in jddr("deadlocks", log, status=4).errors
        return
    assert [set(each["threads"]) for each in jddr_json("deadlocks", log)["deadlocks"]] == (
        [] if how == "futures" else [{"a", "b"}])
    jddr("hangs", log, status=4 if how == "futures" else 0)
    own = [{each["name"]: (each["state"], each["id"], [frame["line"] for frame in each["frames"]
                                                       if frame["class"] == "Hangs"])
            for each in jddr_json("threads", path)["threads"] if each["name"] in ("a", "b")}
           for path in (log, staged.dump)]
    assert own[0] == own[1]


@pytest.mark.skipif(not PUBLIC.exists(), reason="the public dumps are absent")
def test_the_javacores_of_old_releases_are_read():
    logs = sorted(PUBLIC.glob("javacore*.txt"))
    assert logs
    for log in logs:
        text = log.read_text(errors="replace")
        threads = jddr_json("threads", log)["threads"]
        assert {each["name"] for each in threads} == set(
            re.findall(r'^3XMTHREADINFO +"(.*)"', text, re.MULTILINE))
        assert any(frame["method"] == "main" for each in threads for frame in each["frames"])
        assert jddr_json("triage", log, status=4)["crash"] is None
