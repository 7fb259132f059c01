"""The JVMs at hand: Debian's, and those in HOTSPOT_HOMES, OPENJ9_HOME and OPENJ9_HOMES."""

import functools
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]


def since(release):
    return range(release, 1000)


ANY_RELEASE = since(8)
HOTSPOT_COLLECTORS = {
    "serial": ["-XX:+UseSerialGC"],
    "parallel": ["-XX:+UseParallelGC"],
    "cms": ["-XX:+UseConcMarkSweepGC"],
    "g1": ["-XX:+UseG1GC"],
    "shenandoah": ["-XX:+UseShenandoahGC"],
    "epsilon": ["-XX:+UseEpsilonGC"],
    "zgc": ["-XX:+UseZGC"],
}
# The releases that may have a collector. A vendor can still leave one out.
COLLECTOR_RELEASES = {"cms": range(8, 14), "shenandoah": since(11), "epsilon": since(11),
                      "zgc": since(11)}
# The name, collector, releases and options of each that has several designs.
COLLECTOR_MODES = [
    ("zgc", "zgc", range(11, 23), []),
    ("zgc_generational", "zgc", range(21, 23), ["-XX:+ZGenerational"]),
    ("zgc", "zgc", since(23), []),  # Generational by default.
    ("shenandoah_generational", "shenandoah", since(25), ["-XX:ShenandoahGCMode=generational"]),
]
OPENJ9_POLICIES = ["gencon", "optthruput", "optavgpause", "balanced", "metronome", "nogc"]


@dataclass(frozen=True)
class Vm:
    kind: str  # "hotspot" or "openj9"
    home: Path
    emulator: tuple = ()  # The command that runs another machine's programs.

    def __str__(self):
        return f"openj9_{self.release}" if self.kind == "openj9" else f"hotspot{self.release}"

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
        if self.kind == "openj9":
            return OPENJ9_POLICIES
        return [each for each in HOTSPOT_COLLECTORS
                if self.release in COLLECTOR_RELEASES.get(each, ANY_RELEASE)]

    def collector_options(self, collector):
        """The options that choose a collector. Skips the test if this VM does not ship it."""
        if self.kind == "openj9":
            return [f"-Xgcpolicy:{collector}"]
        options = ["-XX:+UnlockExperimentalVMOptions", *HOTSPOT_COLLECTORS[collector]]
        if not _accepts(self, tuple(options)):
            pytest.skip(f"{self} has no {collector}")
        return options

    def knows(self, option):
        """OpenJ9 ignores an -XX: option that it does not know."""
        return _accepts(self, ("-XX:-IgnoreUnrecognizedXXColonOptions", option))

    def require_options(self, options):
        if options and not _accepts(self, tuple(options)):
            pytest.skip(f"{self} does not take {' '.join(options)}")


@functools.cache
def _accepts(vm, options):
    command = [vm.tool("java"), "-Xmx64m", *options, "-version"]
    run = subprocess.run(command, capture_output=True, text=True, env={})
    return run.returncode == 0 and "Ignoring option" not in run.stderr


DEBIAN = Vm("hotspot", next(Path("/usr/lib/jvm").glob("java-17-openjdk-*")))
OPENJ9S = [Vm("openj9", Path(home)) for home in dict.fromkeys(
    [os.environ.get("OPENJ9_HOME", ""), *os.environ.get("OPENJ9_HOMES", "").split(os.pathsep)])
    if home]
NO_OPENJ9 = "neither OPENJ9_HOME nor OPENJ9_HOMES is set: no real OpenJ9"


@functools.cache
def hotspots():
    homes = os.environ.get("HOTSPOT_HOMES", "").split(os.pathsep)
    return [DEBIAN] + [Vm("hotspot", Path(home)) for home in homes if home]


def openj9_params(*values, releases=ANY_RELEASE, id=""):
    """(vm, *values) for each OpenJ9 of those Java releases; with none, one skipped case."""
    suffix = f"-{id}" if id else ""
    able = [vm for vm in OPENJ9S if vm.release in releases]
    if not able:
        missing = pytest.mark.skip(reason="no OpenJ9 at hand has it" if OPENJ9S else NO_OPENJ9)
        return [pytest.param(None, *values, id="openj9" + suffix, marks=missing)]
    return [pytest.param(vm, *values, id=f"{vm}{suffix}") for vm in able]


def vm_params(matrix=False):
    """Every VM as a parameter. With `matrix`, those of HOTSPOT_HOMES run only in the matrix."""
    return [pytest.param(vm, id=str(vm), marks=_marks(vm, matrix))
            for vm in hotspots()] + openj9_params()


def hotspot_params(*values, releases=ANY_RELEASE, id="", quick=True):
    """(vm, *values) for each HotSpot of those releases.

    If `quick`, the first runs outside the matrix too: Debian's, where it has the feature. So no
    case is left to a VM that skips it. With no such VM at hand, one skipped case says so.
    """
    suffix = f"-{id}" if id else ""
    able = [vm for vm in hotspots() if vm.release in releases]
    if not able:
        last = "" if releases.stop == ANY_RELEASE.stop else f" to {releases[-1]}"
        missing = pytest.mark.skip(
            reason=f"HOTSPOT_HOMES has no JDK from {releases.start}{last}")
        return [pytest.param(None, *values, id="missing" + suffix,
                             marks=[missing] + [pytest.mark.matrix] * (not quick))]
    return [pytest.param(vm, *values, id=f"{vm}{suffix}",
                         marks=[] if quick and vm == able[0] else [pytest.mark.matrix])
            for vm in able]


def family_params(quick=None, leave_out=()):
    """(vm, collector, options) for each HotSpot collector and mode, but the collectors left out.

    Those that `quick` names, or all, run outside the matrix too, each on one VM.
    """
    families = [(name, name, COLLECTOR_RELEASES.get(name, ANY_RELEASE), [])
                for name in HOTSPOT_COLLECTORS if name != "zgc"] + COLLECTOR_MODES
    return [param for name, collector, releases, options in families
            if collector not in leave_out
            for param in hotspot_params(collector, options, releases=releases, id=name,
                                        quick=quick is None or name in quick)]


def collector_params(kind):
    """(vm, collector) for each collector. Those of HOTSPOT_HOMES run only in the matrix."""
    if kind == "openj9":
        return [param for policy in OPENJ9_POLICIES for param in openj9_params(policy, id=policy)]
    return [pytest.param(vm, collector, id=f"{vm}-{collector}", marks=_marks(vm, True))
            for vm in hotspots() for collector in vm.known_collectors]


def _marks(vm, matrix):
    return [pytest.mark.matrix] if matrix and vm != DEBIAN else []
