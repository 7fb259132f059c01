"""Heaps that are large enough for the quick ways of reading them, which must change no answer."""

import pytest

from harness import Program, family_params, hotspot_params, jddr, jddr_json, since, vm_params

OBJECTS = 400_000
ORDER = "Crowd$Order"


def crowd(vm, folder, count, shape, **settings):
    with Program(vm, "Crowd", folder, args=[count, shape], **settings) as program:
        program.wait_until_reading()
        return program.dump()


def instances(dump, name, *options):
    return next(each["instances"] for each in jddr_json("histo", dump, *options)["classes"]
                if each["name"] == name)


@pytest.mark.parametrize("vm", vm_params(matrix=True))
@pytest.mark.parametrize("shape", ["few", "many"])
def test_jobs_instructions_and_memory_change_no_answer(vm, shape, tmp_path, monkeypatch):
    dump = crowd(vm, tmp_path, OBJECTS, shape)

    def answers(*options):
        return [jddr(command, dump, "--json", *options).out for command in ("histo", "leaks")]

    usual = answers()
    assert answers("--jobs", "1", "--memory-limit", "1m") == usual
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-AVX2")
    assert answers() == usual
    assert jddr_json("leaks", dump)["suspects"][0]["retained_bytes"] > 16 * OBJECTS


@pytest.mark.parametrize("vm, collector, options", family_params(
    leave_out=("serial", "parallel", "cms", "g1", "epsilon")))
def test_a_traced_heap_has_every_object_once(vm, collector, options, tmp_path):
    dump = crowd(vm, tmp_path, OBJECTS, "few", collector=collector, options=options)
    assert instances(dump, ORDER) == OBJECTS // 4
    assert jddr("histo", dump, "--jobs", "1").out == jddr("histo", dump).out
    assert jddr_json("verify", dump)["problems"] == []


@pytest.mark.parametrize("vm, options", [
    *hotspot_params([], releases=since(21), id="compiled"),
    *hotspot_params(["-Xint"], releases=since(21), id="interpreted"),
    *hotspot_params(["-XX:+UseZGC"], releases=since(21), id="zgc", quick=False)])
def test_each_of_many_like_virtual_threads_holds_its_own_locals(vm, options, tmp_path):
    dump = crowd(vm, tmp_path, 20_000, "virtual", options=["-Xmn8m", *options])
    held = jddr_json("sql", dump, f"""select count(distinct source), count(distinct target)
        from refs where field = '<stack>' and target in (select address from "{ORDER}")""")
    assert held["rows"] == [[20_000, 20_000]]


@pytest.mark.parametrize("vm", hotspot_params())
def test_rows_that_wait_in_a_file_come_out_the_same(vm, tmp_path):
    dump = crowd(vm, tmp_path, 40_000, "few")
    query = f'select id, id / 2.0, null, \'order \' || id from "{ORDER}" order by id'

    rows = jddr_json("sql", dump, query, "--memory-limit", "4k")["rows"]
    found = jddr("objects", dump, "--class", ORDER, "--fields", "id", "--json", "--memory-limit",
                 "4k").json["objects"]

    assert rows == [[each, each / 2, None, f"order {each}"] for each in range(10_000)]
    assert sorted(each["fields"]["id"] for each in found) == list(range(10_000))
