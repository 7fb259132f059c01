"""The program's three forms, and its raw views of real dumps."""

import json
import re

import pytest
from harness import DEBIAN, jddr, jddr_json, openj9_params


def answers(dump, *lines, status=0):
    script = "".join(line + "\n" for line in lines)
    return [json.loads(line)
            for line in jddr(dump, "--json", input=script, status=status).out.splitlines()]


def test_the_three_forms_give_one_answer(dump_of):
    dump = dump_of(DEBIAN, "Planted").path
    expected = jddr("histo", dump, "--limit", 5).out
    assert jddr(dump, "-c", "histo --limit 5").out == expected
    assert jddr(dump, input="\ufeff# first\r\n\r\nHISTO --limit 5\r\n").out == expected


def test_a_script_on_a_bad_file_fails_once(tmp_path):
    result = jddr(tmp_path / "none", "-c", "info", "-c", "histo", status=3)
    assert len(result.errors.splitlines()) == 1


def test_a_jdmpview_command_line_prints_and_saves_the_same(dump_of, tmp_path):
    script, out = tmp_path / "script", tmp_path / "out"
    script.write_text("// recipe\ninfo class | grep Planted$Node\nquit\ninfo heap\n")
    result = jddr("-core", dump_of(DEBIAN, "Planted").path, "-cmdFile", script, "-outfile", out)
    assert re.fullmatch(r"> info class .*\n +50021 +\d+  Planted\$Node\n> quit\n", result.out)
    assert out.read_text() == result.out


def test_field_paths_read_what_the_program_planted(planted):
    paths = ["sample->number", "sample->large", "sample->primes[3]", "sample->wide", "sample->flag"]
    values = answers(planted.path, *(f"print Planted::{path}" for path in paths))
    assert [each["value"] for each in values] == [-320000, -6400000000, 7, -2.25, True]


def test_a_pointer_is_found_where_the_program_keeps_it(planted):
    slot, found = answers(planted.path, "print &Planted$Sample::counter",
                          "findptr 0x11F71FB04CB --limit 0")  # 1234567890123
    assert hex(slot["value"]) in found["matches"]


def test_every_structure_has_a_layout_and_pointers_can_be_pasted(planted):
    names = [each["name"] for each in jddr_json("struct", planted.path)["structures"]]
    layouts = answers(planted.path, *(f'struct "{name}"' for name in names))
    assert [each["type"] for each in layouts] == names

    thread = jddr_json("threads", planted.path)["threads"][0]["address"]
    kind = "J9VMThread" if planted.vm.kind == "openj9" else "JavaThread"
    lines = jddr("struct", planted.path, kind, thread).out.splitlines()
    pointers = [line.split(" = ", 1)[1] for line in lines
                if re.search(r" = (!(?!j9x)|struct |object )\S* ?0x0*[1-9A-F]\w{3}", line)]
    assert len(pointers) >= 3
    assert len(answers(planted.path, *pointers)) == len(pointers)


def test_the_process_is_the_one_that_was_dumped(planted):
    process = jddr("info", "proc", planted.path, "--json").json
    assert process["process_id"] == planted.program.pid
    assert "Planted" in process["command_line"]
    assert not any(each.startswith("HOME=") for each in process["environment"])


def test_native_memory_counts_the_planted_direct_buffers(vm, dump_of):
    dumped = dump_of(vm, "Native")
    native = jddr_json("native", dumped.path)
    parts = native["parts"]
    assert parts["direct_buffers"] == int(dumped.program.facts["direct.bytes"])
    assert min(parts[key] for key in ["java_heap", "class_metadata", "code_cache",
                                      "thread_stacks", "unexplained"]) > 0
    assert sum(filter(None, parts.values())) == native["writable_bytes"]


@pytest.mark.parametrize("vm", openj9_params())
def test_a_write_past_a_native_block_is_traced_to_its_call_site(vm, dump_of):
    assert jddr_json("native", dump_of(vm, "Native").path, "--sites")["damaged"] == []

    dumped = dump_of(vm, "Native", args=["overrun"])
    [block] = jddr_json("native", dumped.path, "--sites", status=4)["damaged"]
    assert 0 <= int(dumped.program.facts["block"], 16) - int(block["address"], 16) < 64
    assert "unsafe_mem.c" in block["call_site"]
    assert "footer is overwritten" in block["damage"]


@pytest.mark.parametrize("vm", openj9_params())
def test_each_java_thread_keeps_its_own_structure_in_thread_local_storage(vm, dump_of):
    dump = dump_of(vm, "Native").path
    storage, expected = answers(dump, "tls", "print vm->mainThread->omrVMThread")
    assert expected["value"] in [slot["value"] for slot in storage["slots"]
                                 if slot["thread"] == "main"]
