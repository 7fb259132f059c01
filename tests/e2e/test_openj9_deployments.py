"""OpenJ9 as it is deployed: with a shared class cache, AOT code, and its dump of a full heap."""

import pytest
from harness import Program, jddr, jddr_json


@pytest.mark.parametrize("policy", ["gencon", "balanced", "optthruput"])
def test_classes_and_code_from_a_shared_cache_are_read(openj9, policy, tmp_path):
    options = [f"-Xshareclasses:name=jddr,cacheDir={tmp_path}", "-Xscmx32m", "-Xmx32m",
               "-Xaot:forceAoT,disableAsyncCompilation", "-Xjit:disableAsyncCompilation,verbose",
               "-Xjit:vlog=jit.log,verbose={compileEnd}"]
    for run in ("stores", "loads"):
        with Program(openj9, "Stacks", tmp_path / run, collector=policy,
                     options=options) as program:
            program.wait_until_reading()
            dump = program.dump() if run == "loads" else None
    assert "AOT load" in next(program.folder.glob("jit.log*")).read_text()

    threads = {each["name"]: each["frames"] for each in jddr_json("threads", dump)["threads"]}

    for name, stack in program.recorded_stacks().items():
        assert [f"{frame['class']}.{frame['method']}:{frame['line'] or 0}"
                for frame in threads[name]] == stack, name
    assert jddr(dump, "-c", "info jitm --json").json["methods"] != []
    assert jddr_json("verify", dump)["problems"] == []
    assert jddr_json("histo", dump, "--live", "--class", "Stacks$Local")["total"]["instances"] == 1


@pytest.mark.parametrize("policy", ["gencon", "balanced", "optthruput"])
def test_a_full_heap_that_the_vm_dumped_names_what_fills_it(openj9, policy, tmp_path):
    on_error = ("-Xdump:system:events=systhrow,filter=java/lang/OutOfMemoryError,range=1..1,"
                "request=exclusive+compact+prepwalk,file=system.dmp")
    with Program(openj9, "Crash", tmp_path, args=["oom"], collector=policy,
                 options=["-Xmx16m", on_error]) as program:
        program.send("go")
        program.read_until(("JVMDUMP013I", "JVMDUMP056I"))
    dump = tmp_path / "system.dmp"

    cause = jddr_json("triage", dump)["cause"]

    assert (cause["kind"], cause["message"]) == ("out_of_memory", "Java heap space")
    assert jddr_json("leaks", dump)["suspects"][0]["share"] > 0.5
    assert jddr_json("verify", dump)["problems"] == []
