"""The installed libraries, the packages and the README's first command."""

import re
import subprocess

import pytest
from harness import DEBIAN, JDDR, ROOT, jddr

BUILD = JDDR.parents[1]


def output_of(*command):
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


@pytest.fixture
def dump(dump_of):
    return dump_of(DEBIAN, "Planted").path


def test_the_example_builds_against_the_installed_libraries(tmp_path, dump):
    output_of("cmake", "--install", BUILD, "--prefix", tmp_path / "prefix")
    output_of("cmake", "-S", ROOT / "examples" / "largest_lists", "-B", tmp_path, "-G", "Ninja",
              f"-DCMAKE_PREFIX_PATH={tmp_path / 'prefix'}")
    output_of("cmake", "--build", tmp_path)

    address, _, size = output_of(tmp_path / "largest_lists", dump).split()[:3]

    larger = jddr("objects", dump, "--class", "java.util.ArrayList", "--where", f"size>={size}")
    assert address in larger.out


def test_the_tarball_needs_only_the_c_and_cxx_runtimes(tmp_path, dump):
    output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", "TGZ", "-B", tmp_path)
    output_of("tar", "-xf", *tmp_path.glob("*.tar.gz"), "-C", tmp_path, "--strip-components=1")
    program = tmp_path / "bin" / "jddr"

    libraries = re.findall(r"(\S+)\.so\S* => (\S+)", output_of("ldd", program))

    outside = {name for name, path in libraries if not path.startswith(str(tmp_path))}
    assert outside <= {"libc", "libm", "libgcc_s", "libstdc++"}
    assert output_of(program, "histo", dump) == jddr("histo", dump).out


def test_the_deb_has_the_program_and_its_manual_and_needs_no_llvm(tmp_path, dump):
    output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", "DEB", "-B", tmp_path)
    [package] = tmp_path.glob("*.deb")
    output_of("dpkg-deb", "--extract", package, tmp_path / "root")
    usr = tmp_path / "root" / "usr"

    assert not re.search("llvm|jdk|jre", output_of("dpkg-deb", "--field", package, "Depends"))
    assert list(usr.glob("share/man/man1/jddr.1*"))
    assert (usr / "share/bash-completion/completions/jddr").exists()
    assert output_of(usr / "bin" / "jddr", "histo", dump) == jddr("histo", dump).out


def test_the_demo_dumps_a_leak_and_finds_it():
    printed = output_of(ROOT / "scripts" / "demo")
    assert "Total:" in printed
    assert "Leak" in printed
