"""Archives as other people's tools make them, and runs that the machine cuts short."""

import os
import resource
import shutil
import signal
import subprocess
import time

import pytest
from harness import DEBIAN, JDDR, jddr, jddr_json, output_of


@pytest.fixture
def dump(dump_of, tmp_path):
    """A sparse copy, alone in a folder."""
    (tmp_path / "in").mkdir()
    output_of("cp", "--sparse=always", dump_of(DEBIAN, "Planted").path, tmp_path / "in/core")
    return tmp_path / "in/core"


def total_of(path):
    return jddr_json("histo", path)["total"]


def test_a_member_that_cannot_be_read_is_skipped(dump, tmp_path):
    (dump.parent / "note").write_text("for your eyes only")
    output_of("zip", "-P", "word", "../sent.zip", "note", cwd=dump.parent)
    output_of("zip", "-1", "../sent.zip", "core", cwd=dump.parent)
    run = jddr("histo", tmp_path / "sent.zip", "--json")
    assert run.json["total"] == total_of(dump)
    assert "note in" in run.errors and "skipped" in run.errors


def test_a_sparse_archive_inside_another_keeps_its_holes(dump, tmp_path):
    output_of("tar", "cf", "dense.tar", "core", cwd=dump.parent)
    output_of("cp", "--sparse=always", "dense.tar", "inner.tar", cwd=dump.parent)
    output_of("tar", "cSf", "../sent.tar", "inner.tar", cwd=dump.parent)
    assert total_of(tmp_path / "sent.tar") == total_of(dump)


def test_zstd_may_have_a_long_window(dump, tmp_path):
    with open(dump, "rb") as source, open(tmp_path / "sent", "wb") as packed:
        subprocess.run(["zstd", "-1", "--long=31"], stdin=source, stdout=packed, check=True)
    assert total_of(tmp_path / "sent") == total_of(dump)


def test_a_name_that_is_not_ascii_is_kept(tmp_path):
    (tmp_path / "Störung").mkdir()
    (tmp_path / "Störung/threads.txt").write_text("Full thread dump")
    archive = shutil.make_archive(tmp_path / "sent", "zip", tmp_path, "Störung/threads.txt")
    assert "Störung/threads.txt" in jddr("info", archive, status=3).errors


def test_a_limit_on_file_sizes_fails_an_export_and_leaves_nothing(dump, tmp_path):
    run = subprocess.run(
        [JDDR, "export", dump, "--hprof", tmp_path / "heap"], capture_output=True, text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    assert (run.returncode, os.listdir(tmp_path)) == (3, ["in"])
    assert "File too large" in run.stderr


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_part_file(dump, sent, tmp_path):
    script = f"export --hprof {tmp_path}/heap\n" * 1000
    with subprocess.Popen([JDDR, dump], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True,
                          preexec_fn=lambda: signal.signal(sent, signal.SIG_DFL)) as process:
        process.stdin.write(script[:50_000])
        process.stdin.flush()
        while not list(tmp_path.glob("heap.part-*")):
            assert process.poll() is None
            time.sleep(0.001)
        process.send_signal(sent)
        assert process.wait() == -sent
    assert list(tmp_path.glob("heap.part-*")) == []


def test_a_dump_that_shrinks_is_an_error_that_says_so(dump):
    with subprocess.Popen([JDDR, dump, "--json"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, text=True) as process:
        process.stdin.write("modules libjvm\n")
        process.stdin.flush()
        process.stdout.readline()
        os.truncate(dump, 4096)
        errors = process.communicate("histo\n")[1]
    assert process.returncode == 3 and "shrank" in errors
