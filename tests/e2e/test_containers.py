"""Dumps as they are sent: compressed, packed, piped, and written by other people's tools."""

import bz2
import gzip
import io
import lzma
import os
import resource
import shutil
import signal
import subprocess
import tarfile
import zipfile

import pytest
from harness import JDDR, ROOT, jddr, jddr_json

PUBLIC = ROOT.parent / "shared" / "public-dumps"


@pytest.fixture(scope="module")
def core(tmp_path_factory):
    """A small, real core of a process that is no JVM."""
    folder = tmp_path_factory.mktemp("cat")
    subprocess.run(["gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off",
                    "-ex", "catch syscall exit_group", "-ex", "run", "-ex", "gcore core",
                    "--readnever", "/bin/true"], cwd=folder, env={"PATH": os.defpath},
                   check=True, capture_output=True)
    return folder / "core"


def piped_through(*command):
    def compress(data):
        if shutil.which(command[0]) is None:
            pytest.skip(f"{command[0]} is not installed")
        return subprocess.run(command, input=data, capture_output=True, check=True).stdout
    return compress


def tar_of(members):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w") as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return file.getvalue()


def zip_of(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def saved(folder, data):
    (folder / "sent").write_bytes(data)
    return folder / "sent"


PACKERS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lambda data: lzma.compress(data, preset=0),
    "zstd": piped_through("zstd"),  # From a pipe, it records no size.
    "lz4": piped_through("lz4", "-B4"),
    "tar": lambda data: tar_of({"notes.txt": b"hello", "empty": b"", "a/core": data}),
    "zip": lambda data: zip_of({"a/": b"", "notes.txt": b"hello", "a/caf\u00e9": data}),
    "tar+gzip": lambda data: gzip.compress(tar_of({"core": data})),
    "gzip+zip": lambda data: zip_of({"core.gz": gzip.compress(data)}),
}


def test_a_core_of_another_program_has_no_vm(core):
    assert jddr_json("info", core)["vm"] is None
    refusal = jddr("histo", core, status=3).errors
    assert "no OpenJ9 or HotSpot" in refusal and refusal.count("\n") == 1


@pytest.mark.parametrize("container", PACKERS)
def test_a_packed_dump_reads_like_the_plain_one(core, tmp_path, container):
    packed = saved(tmp_path, PACKERS[container](core.read_bytes()))

    assert jddr_json("info", packed)["dump"] == {**jddr_json("info", core)["dump"],
                                                 "container": container}
    assert jddr_json("maps", packed) == jddr_json("maps", core)


@pytest.mark.parametrize("container", PACKERS)
def test_a_packed_dump_that_is_cut_is_never_complete(core, tmp_path, container):
    data = PACKERS[container](core.read_bytes())

    result = jddr("info", saved(tmp_path, data[:len(data) * 2 // 3]), "--json", status=None)

    # bzip2 gives nothing of a block that is cut, and this core is one block.
    assert result.status == (3 if container == "bzip2" else 4)
    assert "copy it again" in result.errors
    assert "ulimit" not in result.errors
    assert result.status == 3 or result.json["dump"]["truncated"]


def test_a_wrong_gzip_checksum_is_reported(core, tmp_path):
    data = bytearray(gzip.compress(core.read_bytes(), compresslevel=0))
    data[len(data) // 2] ^= 1
    assert "checksum" in jddr("info", saved(tmp_path, data), status=4).errors


def test_gzip_streams_that_were_joined_are_one_dump(core, tmp_path):
    data = core.read_bytes()
    joined = saved(tmp_path, gzip.compress(data[:9999]) + gzip.compress(data[9999:]))
    assert jddr_json("maps", joined) == jddr_json("maps", core)


def test_a_sparse_tar_keeps_its_holes(core, tmp_path):
    subprocess.run(["cp", "--sparse=always", core, tmp_path / "core"], check=True)
    os.truncate(tmp_path / "core", 1 << 30)
    subprocess.run(["tar", "-cSf", "sent", "core"], cwd=tmp_path, check=True)

    assert jddr_json("info", tmp_path / "sent")["dump"]["bytes"] == 1 << 30


@pytest.mark.parametrize("pack", [bytes, gzip.compress, PACKERS["zip"]], ids=["plain", "gz", "zip"])
def test_a_dump_comes_from_a_pipe(core, pack):
    run = subprocess.run([JDDR, "maps", "-"], input=pack(core.read_bytes()), capture_output=True)
    assert (run.returncode, run.stdout.decode()) == (0, jddr("maps", core).out)


def test_a_dump_comes_from_a_redirected_file(core):
    with core.open("rb") as file:
        run = subprocess.run([JDDR, "maps", "-"], stdin=file, capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (0, jddr("maps", core).out)


def test_an_endless_pipe_of_text_is_refused():
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as text:
        run = subprocess.run([JDDR, "info", "-"], stdin=text.stdout, capture_output=True,
                             text=True, timeout=60)
        text.kill()
    assert run.returncode == 3 and "standard input is a text file" in run.stderr


def test_unpacking_leaves_no_file_and_obeys_no_name(core, tmp_path, monkeypatch):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.chdir(scratch)
    with open("/bin/true", "rb") as program:
        members = {"../escaped": core.read_bytes(), f"{tmp_path}/library": program.read()}

    jddr("info", saved(tmp_path, tar_of(members)))

    assert sorted(each.name for each in tmp_path.rglob("*")) == ["scratch", "sent"]


def test_a_disk_with_no_room_is_named(core, tmp_path):
    def leave_no_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))

    run = subprocess.run([JDDR, "info", saved(tmp_path, gzip.compress(core.read_bytes()))],
                         preexec_fn=leave_no_room, capture_output=True, text=True)
    assert run.returncode == 3 and "set TMPDIR" in run.stderr


def test_a_damaged_file_beside_the_dump_does_no_harm(core, tmp_path):
    members = {"log.gz": gzip.compress(b"text" * 999)[:20], "core": core.read_bytes()}
    assert jddr_json("info", saved(tmp_path, zip_of(members)))["complete"]


def test_a_second_dump_in_an_archive_is_named(core, tmp_path):
    data = core.read_bytes()
    result = jddr("info", saved(tmp_path, zip_of({"core.1": data, "core.2": data})))
    assert "core.1 was read, and core.2 was not" in result.errors


@pytest.mark.parametrize("data, message", [
    (gzip.compress(b"JAVA PROFILE 1.0.2\0"), "HPROF"),
    (zip_of({"threads.txt": b"Full thread dump"}), "its threads.txt is a thread dump"),
    (zip_of({}), "holds no dump"),
], ids=["hprof", "thread dump", "empty"])
def test_an_archive_with_no_dump_says_what_it_holds(tmp_path, data, message):
    assert message in jddr("info", saved(tmp_path, data), status=3).errors


def test_archives_nested_past_the_limit_are_refused(core, tmp_path):
    data = core.read_bytes()
    for _ in range(4):
        data = zip_of({"inner.zip": data})
    jddr("info", saved(tmp_path, data))

    deeper = saved(tmp_path, zip_of({"inner.zip": data}))
    assert "more than 4 deep" in jddr("info", deeper, status=3).errors


@pytest.mark.skipif(not PUBLIC.is_dir(), reason="the public dumps are not at hand")
@pytest.mark.parametrize("name, system, cpu, threads, modules, fault", [
    ("test.dmp", "windows", "i386", 2, 13, ("EXCEPTION_ACCESS_VIOLATION", "0x45")),
    ("invalid-parameter.dmp", "windows", "x86_64", 6, 31, ("STATUS_INVALID_PARAMETER", None)),
    ("linux-mini.dmp", "linux", "x86_64", 1, 8, ("SIGSEGV", "0x45")),
    ("simple-crashpad.dmp", "macos", "x86_64", 1, 40, None),
    ("pipeline-inlines-macos-segv.dmp", "macos", "x86_64", 11, 47,
     ("EXC_BAD_ACCESS", "0xffffffff80000042")),
    ("segfault.core", "linux", "x86_64", 1, 3, ("SIGSEGV", "0x75bcd15")),
    ("signal.core", "linux", "x86_64", 1, 3, ("SIGBUS", None)),
    ("core_with_big_name.core", "linux", "x86_64", 1, 3, ("SIGSEGV", "0x75bcd15")),
])
def test_public_dumps_give_their_known_facts(name, system, cpu, threads, modules, fault):
    path = next(PUBLIC.glob(f"*/{name}"))
    answer = jddr_json("info", path)
    dump = answer["dump"]

    assert (dump["operating_system"], dump["architecture"]) == (system, cpu)
    assert (dump["native_threads"], len(dump["modules"])) == (threads, modules)
    assert (dump["signal"] and (dump["signal"]["name"], dump["signal"]["address"])) == fault
    assert answer["vm"] is None
    crash = jddr("crash", path, "--json", status=None).json["crash"]
    assert (crash and (crash["signal"], crash["fault_address"])) == fault
