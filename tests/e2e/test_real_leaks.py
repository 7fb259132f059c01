"""Leaks planted in Tomcat, Netty and H2, each traced to its field in at most three commands."""

import pytest
from harness import DEBIAN, Program, jddr_json, openj9_params

JARS = [f"/usr/share/java/{name}.jar" for name in
        ["tomcat10-embed-core", "jakarta-annotation-api", "netty-buffer", "netty-common",
         "jctools-core", "h2"]]
OPTIONS = ["--add-opens=java.base/java.nio=ALL-UNNAMED",
           "-Dio.netty.tryReflectionSetAccessible=true"]


@pytest.fixture(params=[pytest.param(DEBIAN, id=str(DEBIAN)), *openj9_params()])
def dumps(request, tmp_path):
    """A core, and from HotSpot a heap dump too; and the program's facts."""
    def make(leak):
        with Program(request.param, "Servers", tmp_path, args=[leak], release=11, jars=JARS,
                     options=["-Xmx256m", *OPTIONS]) as program:
            program.wait_until_reading()
            if request.param.kind == "hotspot":
                program.jcmd("GC.heap_dump", tmp_path / "heap.hprof")
            return [program.dump(), *tmp_path.glob("*.hprof")], program.facts
    return make


def suspects_in(path):
    return jddr_json("leaks", path)["suspects"]


def fields(suspect):
    return [f"{step['class']}.{step['field']}" for step in suspect["path"]]


def test_redeployed_applications_are_one_suspect_for_each_cause(dumps):
    for path in dumps("redeploy")[0]:
        suspects = suspects_in(path)
        assert [(each["kind"], each["instances"]) for each in suspects] == [
            ("class_loaders", 2)] * 3
        assert sum(each["share"] for each in suspects) < 1
        told = [" ".join([each["summary"], *fields(each)]) for each in suspects]
        for cause in ["the ThreadLocal in static Servers$Shop.CURRENT", 'thread "price-poller"',
                      "java.lang.ApplicationShutdownHooks.hooks"]:
            assert sum(cause in each for each in told) == 1, cause


@pytest.mark.parametrize("leak, field", [
    ("sessions", "org.apache.catalina.session.StandardManager.sessions"),
    ("queue", "io.netty.util.concurrent.DefaultEventExecutor.taskQueue")])
def test_the_one_suspect_is_in_the_field_to_fix(dumps, leak, field):
    for path in dumps(leak)[0]:
        [suspect] = suspects_in(path)
        assert fields(suspect)[-2] == field


def test_a_pools_thread_locals_are_one_suspect(dumps):
    for path in dumps("thread-local")[0]:
        [suspect] = suspects_in(path)
        assert suspect["instances"] == 12
        assert 'the ThreadLocal in static Servers.ROWS, of thread "pool-' in suspect["summary"]


def test_pooled_direct_buffers_and_deflaters_are_counted_and_traced(dumps):
    [core, *heap_dumps], facts = dumps("buffers")
    native = jddr_json("native", core)
    if heap_dumps:  # On OpenJ9's Java 21, this Netty gives each buffer a Cleaner.
        assert facts["without_cleaner"] == "true"
    assert native["parts"]["direct_buffers"] == pytest.approx(int(facts["direct"]), rel=0.01)
    assert sum(each or 0 for each in native["parts"].values()) == native["writable_bytes"]
    assert native["parts"]["thread_stacks"] < native["parts"]["untouched_stacks"]
    assert native["malloc"]["in_use_bytes"] > int(facts["direct"]) + 60 * (256 << 10)
    largest = {each["kind"]: each for each in reversed(native["held"])}
    assert largest["direct_buffer"]["holder"].startswith("io.netty.buffer.")
    assert (largest["zlib_stream"]["holder"], largest["zlib_stream"]["objects"]) == (
        "Servers$Uploads.unclosed", 60)

    steps = jddr_json("path", core, "--of-class", "io.netty.buffer.Pooled*DirectByteBuf")["steps"]
    assert [each["members"] for each in steps if each["field"] == "unreleased"] == [480]
