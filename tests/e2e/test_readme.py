"""The README's own lines, read from it: the demo, a clone, and each package that it builds."""

import os
import re
import shlex
import shutil

import pytest
from harness import DEBIAN, ROOT, jddr, output_of

README = (ROOT / "README.md").read_text()


def run_block(having, folder, preamble="", **words):
    """Runs the README's one shell block that has that text, with values for its capital words."""
    [block] = [each for each in re.findall(r"```sh\n(.*?)```", README, re.DOTALL) if having in each]
    for word, value in words.items():
        block = re.sub(rf"\b{word}\b", shlex.quote(str(value)), block)
    return output_of("bash", "-euc", f"{preamble}\n{block}", cwd=folder)


@pytest.fixture(scope="module")
def dump(dump_of):
    return dump_of(DEBIAN, "Planted").path


@pytest.fixture(scope="module")
def histogram(dump):
    text = jddr("histo", dump).out
    assert "Planted$Node" in text
    return text


def publish_working_tree(repository):
    """So that the clone has edits that are not yet committed, and needs no history here."""
    git = ["git", f"--git-dir={repository}", f"--work-tree={ROOT}"]
    output_of("git", "init", "--bare", repository)
    output_of(*git, "add", "--all", cwd=ROOT)
    output_of(*git, "-c", "user.name=test", "-c", "user.email=test@localhost",
              "-c", "commit.gpgsign=false", "commit", "--no-verify", "-m", "Test", cwd=ROOT)
    return repository.as_uri()


@pytest.fixture(scope="module")
def cloned(tmp_path_factory, dump):
    """What a fresh clone printed, and a folder with its packages. The clone itself is gone."""
    folder = tmp_path_factory.mktemp("readme")
    clone = folder / "jddr"
    # scripts/test has just compiled the same sources, so ccache answers for the compiler.
    cached = (f". {shlex.quote(str(ROOT / 'scripts' / 'ccache.sh'))}\n"
              f"use_ccache_in {shlex.quote(str(clone))}")
    printed = run_block("git clone", folder, cached, DUMP=dump,
                        URL=publish_working_tree(folder / "origin.git"))
    run_block("cpack", clone)
    (folder / "build").mkdir()
    for package in [*clone.glob("build/*.deb"), *clone.glob("build/*.tar.gz")]:
        shutil.move(package, folder / "build")
    shutil.rmtree(clone)
    yield printed, folder
    shutil.rmtree(folder)


def assert_has_manual(prefix):
    assert list(prefix.glob("share/man/man1/jddr.1*"))
    assert (prefix / "share/bash-completion/completions/jddr").exists()
    assert (prefix / "share/zsh/vendor-completions/_jddr").exists()


def test_a_clone_builds_and_answers(cloned, histogram):
    printed, _ = cloned
    assert printed.endswith(histogram)


def test_the_deb_installs_with_its_manual_and_needs_no_llvm(cloned, dump, histogram, tmp_path):
    _, folder = cloned
    # dpkg installs into a root of its own, but checks dependencies against this machine's packages.
    database = tmp_path / "var/lib/dpkg"
    (database / "info").mkdir(parents=True)
    for name in ("status", "info/format"):
        shutil.copy(f"/var/lib/dpkg/{name}", database / name)
    root = shlex.quote(str(tmp_path))
    contained = (f'sudo() {{ "$1" --root={root} --log=/dev/null --force-not-root "${{@:2}}"; }}\n'
                 f"PATH={root}/usr/bin:/usr/sbin:/usr/bin")

    assert run_block("dpkg", folder, contained, DUMP=dump).endswith(histogram)

    assert os.access(tmp_path / "usr/bin/jddr", os.X_OK)
    assert_has_manual(tmp_path / "usr")
    [package] = folder.glob("build/*.deb")
    assert not re.search("llvm|jdk|jre", output_of("dpkg-deb", "--field", package, "Depends"))


def test_the_tarball_needs_only_the_c_and_cxx_runtimes(cloned, dump, histogram, tmp_path):
    _, folder = cloned

    assert run_block("tar -x", folder, f"HOME={shlex.quote(str(tmp_path))}", DUMP=dump) == histogram

    prefix = tmp_path / ".local"
    assert_has_manual(prefix)
    libraries = dict(re.findall(r"(\S+)\.so\S* => (\S+)", output_of("ldd", prefix / "bin/jddr")))
    outside = {name for name, path in libraries.items() if not path.startswith(str(prefix))}
    assert {"libc"} <= outside <= {"libc", "libm", "libgcc_s", "libstdc++"}


def test_the_demo_dumps_a_leak_and_finds_it():
    printed = output_of(ROOT / "scripts" / "demo")
    assert "Total:" in printed
    assert "Leak" in printed
