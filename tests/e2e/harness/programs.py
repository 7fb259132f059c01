"""Runs a program from testdata/ and dumps it."""

import contextlib
import hashlib
import os
import resource
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from .vms import DEBIAN, OPENJ9S, ROOT

TIMEOUT_SECONDS = 300

# Small reservations keep gcore's files small: it writes even untouched memory.
HOTSPOT_OPTIONS = ["-XX:CompressedClassSpaceSize=32m", "-XX:ReservedCodeCacheSize=32m",
                   "-XX:-UsePerfData"]
# With no request=exclusive, so that the threads are caught wherever they are.
OPENJ9_OPTIONS = ["-Xshareclasses:none", "-Xcodecachetotal32m", "-Xdump:none",
                  "-Xdump:system:events=user+gpf+abort,file=system.dmp",
                  "-Xdump:java:events=user+gpf,file=javacore.txt"]
# Options that not every release or build has.
OPENJ9_VARIANTS = ("-Xnocompressedrefs", "-XXgc:", "-Xgc:")


def kernel_writes_cores():
    """Whether a crash leaves a core in the process's own folder."""
    pattern = Path("/proc/sys/kernel/core_pattern").read_text()
    return (pattern.startswith("core") and "/" not in pattern
            and resource.getrlimit(resource.RLIMIT_CORE)[1] != 0)


def compiled(name, vm, release, jars=()):
    """The class folder of testdata/NAME.java, compiled once for each content."""
    source = ROOT / "testdata" / f"{name}.java"
    key = hashlib.sha256(source.read_bytes()).hexdigest()[:16]
    folder = Path(tempfile.gettempdir()) / f"jddr-classes-{os.getuid()}-{name}-{release}-{key}"
    if not folder.exists():
        javac = (DEBIAN if release <= DEBIAN.release else vm).tool("javac")
        with tempfile.TemporaryDirectory() as scratch:
            classes = Path(scratch) / "classes"
            subprocess.run([javac, "-J-XX:TieredStopAtLevel=1", "-g", "-nowarn", "-encoding",
                            "UTF-8", "-source", str(release), "-target", str(release),
                            "-XDignore.symbol.file", "-cp", ":".join(jars), "-d", classes, source],
                           check=True)
            try:
                classes.rename(folder)
            except OSError:
                assert folder.exists()  # Another test process was quicker.
    return folder


def run_jdmpview(vm, *arguments, input=""):
    """What it prints. An old one cannot open today's cores; then a newer one is asked."""
    for each in dict.fromkeys([vm, *OPENJ9S]):
        out = subprocess.run([each.tool("jdmpview"), "-J-Xquickstart", *arguments], input=input,
                             capture_output=True, timeout=900, encoding="utf-8",
                             errors="replace").stdout
        if "Available contexts" in out and "no contexts were found" not in out:
            return out
    pytest.skip(f"no jdmpview at hand opens this core of {vm}")


def _allow_cores():
    hard = resource.getrlimit(resource.RLIMIT_CORE)[1]
    resource.setrlimit(resource.RLIMIT_CORE, (hard, hard))
    signal.signal(signal.SIGQUIT, signal.SIG_DFL)  # A background shell ignores it.


class Program:
    """A running Java program. It prints `key=value` facts, then READY, then reads its input.

    Later `options` override the defaults. Its environment is empty, as a dump would hold it.
    """

    def __init__(self, vm, name, folder, *, args=(), options=(), collector=None, release=8,
                 environment=(), jars=()):
        self.vm = vm
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.facts = {}
        defaults = OPENJ9_OPTIONS if vm.kind == "openj9" else HOTSPOT_OPTIONS
        if vm.kind == "openj9":
            vm.require_options([each for each in options if each.startswith(OPENJ9_VARIANTS)])
        chosen = vm.collector_options(collector) if collector else []
        command = [*vm.emulator, vm.tool("java"), "-Xmx128m", *defaults, *chosen, *options,
                   "-cp", ":".join([str(compiled(name, vm, release, jars)), *jars]), name,
                   *map(str, args)]
        self.process = subprocess.Popen(
            command, cwd=self.folder, env=dict(environment), stdin=subprocess.PIPE,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", errors="replace",
            preexec_fn=_allow_cores)
        if vm.release == 8:
            # Later releases ask for their libraries' pages themselves. This one has no build-id.
            Path(f"/proc/{self.pid}/coredump_filter").write_text("0x37")
        self.read_facts()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    @property
    def pid(self):
        return self.process.pid

    def read_until(self, ending):
        """The lines before the first that starts with `ending`."""
        lines = []
        for line in self.process.stdout:
            if line.startswith(ending):
                return lines
            lines.append(line.rstrip("\n"))
        raise AssertionError(f"the program ended before '{ending}':\n" + "\n".join(lines))

    def read_facts(self):
        self.facts.update(line.split("=", 1) for line in self.read_until("READY") if "=" in line)

    def wait_until_reading(self):
        """Having printed READY, its main thread still runs for a moment."""
        deadline = time.monotonic() + 5
        while time.monotonic() < deadline:
            for wait in Path(f"/proc/{self.pid}/task").glob("*/wchan"):
                with contextlib.suppress(OSError):  # The thread may have ended.
                    if "pipe_read" in wait.read_text():
                        return
            time.sleep(0.01)

    def facts_under(self, prefix):
        """Never empty, so that a test cannot pass by comparing nothing."""
        found = {key[len(prefix):]: value for key, value in self.facts.items()
                 if key.startswith(prefix)}
        assert found, f"the program printed no fact under '{prefix}'"
        return found

    def recorded_stacks(self):
        """By thread. Older OpenJ9 has the adapters of lambdas in them, which jddr hides."""
        return {name: [frame for frame in stack.split("|")
                       if self.vm.kind == "hotspot" or "$$Lambda$" not in frame]
                for name, stack in self.facts_under("stack.").items()}

    def send(self, line):
        self.process.stdin.write(line + "\n")
        self.process.stdin.flush()

    def jcmd(self, *command):
        if not self.vm.tool("jcmd").exists():
            pytest.skip(f"{self.vm} has no jcmd")
        return subprocess.run([self.vm.tool("jcmd"), str(self.pid), *command], check=True,
                              capture_output=True, text=True, timeout=TIMEOUT_SECONDS).stdout

    def dump(self):
        """A dump on request, in the quickest way. It may end the program."""
        if not kernel_writes_cores():
            return self.gcore()
        if self.vm.kind == "openj9":
            self.process.send_signal(signal.SIGQUIT)
            self.read_until(("JVMDUMP013I", "JVMDUMP056I"))  # "Processed dump event"
            return self.folder / "system.dmp"
        self.process.send_signal(signal.SIGABRT)
        return self.crash_dump()

    def gcore(self):
        subprocess.run(["gcore", "-o", self.folder / "gcore", str(self.pid)], check=True,
                       capture_output=True, timeout=TIMEOUT_SECONDS)
        return self.folder / f"gcore.{self.pid}"

    def crash_dump(self):
        """Waits for the program to die, and gives the dump that it left."""
        if not kernel_writes_cores():
            pytest.skip("kernel.core_pattern or the core size limit keeps cores from the tests")
        self.process.stdout.read()
        self.process.wait(TIMEOUT_SECONDS)
        if self.vm.emulator:
            return next(self.folder.glob("qemu_*.core"))
        return next(self.folder.glob("system.dmp" if self.vm.kind == "openj9" else "core*"))
