"""The JVMs at hand: Debian's, those in HOTSPOT_HOMES, and the one in OPENJ9_HOME."""

import functools
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]

HOTSPOT_COLLECTORS = {
    "serial": ["-XX:+UseSerialGC"],
    "parallel": ["-XX:+UseParallelGC"],
    "cms": ["-XX:+UseConcMarkSweepGC"],
    "g1": ["-XX:+UseG1GC"],
    "shenandoah": ["-XX:+UseShenandoahGC"],
    "epsilon": ["-XX:+UseEpsilonGC"],
    "zgc": ["-XX:+UseZGC"],
}
OPENJ9_POLICIES = ["gencon", "optthruput", "optavgpause", "balanced", "metronome", "nogc"]


@dataclass(frozen=True)
class Vm:
    kind: str  # "hotspot" or "openj9"
    home: Path
    emulator: tuple = ()  # The command that runs another machine's programs.

    def __str__(self):
        return f"{self.kind}{self.release}"

    def tool(self, name):
        return self.home / "bin" / name

    @functools.cached_property
    def release(self):
        """8, 11, 17, ..."""
        run = subprocess.run([*self.emulator, self.tool("java"), "-fullversion"],
                             capture_output=True, text=True)
        return int(re.search(r'version "(?:1\.)?(\d+)', run.stderr)[1])

    @property
    def known_collectors(self):
        return OPENJ9_POLICIES if self.kind == "openj9" else list(HOTSPOT_COLLECTORS)

    def collector_options(self, collector):
        """The options that choose a collector. Skips the test if this VM does not ship it."""
        if self.kind == "openj9":
            return [f"-Xgcpolicy:{collector}"]
        options = ["-XX:+UnlockExperimentalVMOptions", *HOTSPOT_COLLECTORS[collector]]
        if not _accepts(self, tuple(options)):
            pytest.skip(f"{self} has no {collector}")
        return options


@functools.cache
def _accepts(vm, options):
    command = [vm.tool("java"), "-Xmx64m", *options, "-version"]
    run = subprocess.run(command, capture_output=True, text=True, env={})
    return run.returncode == 0 and "Ignoring option" not in run.stderr


DEBIAN = Vm("hotspot", next(Path("/usr/lib/jvm").glob("java-17-openjdk-*")))
OPENJ9 = Vm("openj9", Path(os.environ["OPENJ9_HOME"])) if os.environ.get("OPENJ9_HOME") else None


def hotspots():
    homes = os.environ.get("HOTSPOT_HOMES", "").split(os.pathsep)
    return [DEBIAN] + [Vm("hotspot", Path(home)) for home in homes if home]


def openj9_param(*more, id="openj9"):
    """OpenJ9 as a test's parameter, skipped where there is none."""
    missing = pytest.mark.skipif(OPENJ9 is None, reason="OPENJ9_HOME is not set: no real OpenJ9")
    return pytest.param(OPENJ9, *more, id=id, marks=missing)


def vm_params(matrix=False):
    """Every VM as a parameter. With `matrix`, those of HOTSPOT_HOMES run only in the matrix."""
    return [pytest.param(vm, id=str(vm), marks=_marks(vm, matrix)) for vm in hotspots()] + [
        openj9_param()]


def collector_params(kind):
    """(vm, collector) for each collector. Those of HOTSPOT_HOMES run only in the matrix."""
    if kind == "openj9":
        return [openj9_param(policy, id=f"openj9-{policy}") for policy in OPENJ9_POLICIES]
    return [pytest.param(vm, collector, id=f"{vm}-{collector}", marks=_marks(vm, True))
            for vm in hotspots() for collector in vm.known_collectors]


def _marks(vm, matrix):
    return [pytest.mark.matrix] if matrix and vm != DEBIAN else []
