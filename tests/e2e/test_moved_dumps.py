"""Real JVM dumps that have lost something on the way, or were made by other tools."""

import shutil
import struct
import subprocess
import zipfile

import pytest
from core_file import PAGE, CoreFile
from harness import DEBIAN, Program, jddr, jddr_json, openj9_params

NT_FILE = struct.pack("<I", 0x46494c45) + b"CORE"
LIBJVM = DEBIAN.home / "lib" / "server" / "libjvm.so"


@pytest.fixture
def original(dump_of):
    return dump_of(DEBIAN, "Planted")


@pytest.fixture
def core(original, tmp_path):
    return CoreFile(original.path, tmp_path / "core")


def assert_planted_counts(program, path, *options, status=0):
    counts = dict.fromkeys(program.facts_under("count."), 0)
    for each in jddr_json("histo", path, *options, status=status)["classes"]:
        if each["name"] in counts:
            counts[each["name"]] += each["instances"]
    assert {name: str(count) for name, count in counts.items()} == program.facts_under("count.")


def replace_in_notes(core, old, new):
    notes = core.read(core.notes.offset, core.notes.saved)
    assert old in notes
    core.write(core.notes.offset, notes.replace(old, new))


def move_without_libjvm(core):
    """As if from a machine with another JDK, under the default coredump_filter."""
    for each in jddr_json("maps", core.path)["maps"]:
        start = int(each["start"], 16)
        if each["path"] == str(LIBJVM) and each["saved_bytes"] and "w" not in each["permissions"]:
            segment = core.segment_at(start)
            relocated = core.segment_at(start + segment.size)
            if not relocated or not relocated.flags & 2:
                has_header = core.read(segment.offset, 4) == b"\x7fELF"
                core.leave_out(segment, keep=PAGE if has_header else 0)
    replace_in_notes(core, b"/usr/lib/jvm/", b"/was/not/jvm/")


def test_info_finds_a_sound_dump_sound(planted):
    answer = jddr_json("info", planted.path)

    assert answer["vm"]["kind"] == planted.vm.kind
    version = planted.program.facts["java.version"].split("-")[0]
    assert answer["vm"]["java_version"].startswith(version)
    assert answer["dump"]["process_id"] and not answer["dump"]["truncated"]
    assert answer["health"]["heap_missing_bytes"] == 0
    assert {each["status"] for each in answer["health"]["abilities"]} == {"works"}


def test_a_library_that_is_left_out_is_asked_for_and_then_used(original, core, tmp_path):
    build_id = jddr_json("modules", core.path, "libjvm")["modules"][0]["build_id"]
    assert build_id in subprocess.check_output(["readelf", "-n", LIBJVM], text=True)
    move_without_libjvm(core)

    refusal = jddr("histo", core.path, status=3).errors
    assert "libjvm.so" in refusal and build_id in refusal and "--sysroot" in refusal
    assert jddr_json("info", core.path, status=4)["vm"] is None
    assert_planted_counts(original.program, core.path, "--sysroot", DEBIAN.home)

    (tmp_path / "wrong").mkdir()
    shutil.copy(DEBIAN.home / "lib" / "libjava.so", tmp_path / "wrong" / "libjvm.so")
    result = jddr("info", core.path, "--sysroot", tmp_path / "wrong", status=4)
    assert "libjvm.so was not used" in result.errors


def test_a_zip_brings_its_libraries(original, core, tmp_path):
    move_without_libjvm(core)
    with zipfile.ZipFile(tmp_path / "sent", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.write(core.path, "core")
        archive.write(LIBJVM)

    assert_planted_counts(original.program, tmp_path / "sent")


def test_a_core_needs_no_list_of_files(original, core):
    bases = {each["base"] for each in jddr_json("modules", core.path)["modules"]}
    replace_in_notes(core, NT_FILE, b"....CORE")

    assert bases <= {each["base"] for each in jddr_json("modules", core.path)["modules"]}
    assert_planted_counts(original.program, core.path)


def test_a_core_that_lost_its_notes_still_has_its_heap(original, core):
    core.write(core.notes.offset, bytes(core.notes.saved))

    assert "notes are lost" in jddr("info", core.path, status=4).errors
    assert_planted_counts(original.program, core.path, status=4)


def test_a_truncated_core_gives_what_is_left(original, core):
    core.cut(max(each.offset for each in core.loads) - PAGE)

    result = jddr("info", core.path, "--json", status=4)
    assert result.json["dump"]["truncated"] and "truncated: the last" in result.errors
    assert_planted_counts(original.program, core.path, status=4)


def test_a_core_cut_before_its_vm_says_so(core):
    core.cut(64 << 20)

    assert jddr_json("info", core.path, status=4)["dump"]["native_threads"] > 1
    refusal = jddr("histo", core.path, status=3).errors
    assert "truncated" in refusal


@pytest.mark.parametrize("command", ["info", "histo", "regions", "verify", "leaks"])
def test_missing_heap_is_never_a_complete_answer(core, command):
    node = jddr_json("objects", core.path, "--class", "Planted$Node", "--limit", 1)["objects"][0]
    address = int(node["address"], 16)
    segment = core.segment_at(address)
    core.leave_out(segment, keep=(address - segment.start) & -PAGE)

    result = jddr(command, core.path, "--json", status=None)
    assert result.status in (1, 4) and not result.json["complete"]
    assert "coredump_filter" in result.errors


@pytest.mark.matrix
@pytest.mark.parametrize("vm", openj9_params())
def test_the_zip_of_jpackcore_reads_like_its_dump(vm, dump_of, tmp_path):
    dumped = dump_of(vm, "Planted")
    subprocess.run([vm.tool("jpackcore"), dumped.path, tmp_path / "sent.zip"], check=True,
                   capture_output=True)

    assert jddr_json("info", tmp_path / "sent.zip")["dump"]["container"] == "zip"
    assert_planted_counts(dumped.program, tmp_path / "sent.zip")


def minidump_of_planted(folder, style):
    lldb = shutil.which("lldb-19") or pytest.skip("lldb-19 is not installed")
    with Program(DEBIAN, "Planted", folder) as program:
        subprocess.run([lldb, "-b", "-p", str(program.pid), "-o",
                        f"process save-core --plugin-name=minidump --style={style} dump"],
                       cwd=folder, check=True, capture_output=True)
    return program, folder / "dump"


@pytest.mark.matrix
def test_a_full_minidump_has_the_planted_objects(tmp_path):
    program, dump = minidump_of_planted(tmp_path, "full")

    assert jddr_json("info", dump)["dump"]["format"] == "minidump"
    assert_planted_counts(program, dump)


@pytest.mark.matrix
def test_a_small_minidump_gives_its_threads_and_asks_for_a_full_one(tmp_path):
    _, dump = minidump_of_planted(tmp_path, "stack")

    facts = jddr_json("info", dump, status=4)["dump"]
    assert facts["stacks_only"] and facts["native_threads"] > 1
    assert "libjvm.so" in [each["name"] for each in facts["modules"]]
    assert jddr("crash", dump, "--json", status=None).json["crash"] is None
    assert "full-memory dump" in jddr("histo", dump, status=3).errors


@pytest.mark.matrix
def test_a_gcore_file_cut_in_its_notes_still_has_its_heap(tmp_path):
    options = ["-Xmx32m", "-XX:+UseSerialGC", "-Xint"]
    with Program(DEBIAN, "Planted", tmp_path, options=options) as program:
        path = program.gcore()
    with path.open("r+b") as file:
        file.seek(64 + 8)  # The first program header is the notes'.
        file.truncate(struct.unpack("<Q", file.read(8))[0])

    assert "notes are lost" in jddr("info", path, status=4).errors
    assert_planted_counts(program, path, status=4)
