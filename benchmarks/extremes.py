"""Times jddr on dumps that are extreme in one way, and on a quarter of each, to show its growth."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from harness import JDDR, Program, Vm
from measure import watch


@dataclass(frozen=True)
class Extreme:
    shape: str  # Crowd's.
    count: int
    heap_bytes_each: int
    commands: tuple[tuple[str, ...], ...]
    options: tuple[str, ...] = ()


HEAP = (("histo",), ("leaks",), ("verify",))
THREADS = (("threads",), ("deadlocks",), ("leaks",), ("triage",))
ROWS = (("objects", "--class", "*", "--json"),
        ("objects", "--class", "Crowd$Order", "--fields", "id,quantity", "--json"),
        ("sql", "select address, class, bytes from objects", "--json"))
EXTREMES = {
    "threads": Extreme("threads", 20_000, 10_000, THREADS),
    "virtual": Extreme("virtual", 1_000_000, 2_500, THREADS),
    "modules": Extreme("modules", 20_000, 1_000, (("crash",), ("info",), ("modules",))),
    "classes": Extreme("classes", 200_000, 1_000, (*HEAP, ("classes",), ("loaders",)),
                       ("-XX:CompressedClassSpaceSize=512m",)),
    "array": Extreme("array", 500_000_000, 5, HEAP),
    "list": Extreme("list", 50_000_000, 35, HEAP),
    "rows": Extreme("few", 20_000_000, 60, ROWS),
    "fleet": Extreme("few", 1_000, 0, (("triage",),)),
}


def make_small_library(folder: Path) -> None:
    """With two mappings, so that 20,000 stay within the kernel's limit."""
    subprocess.run(["gcc", "-shared", "-nostdlib", "-Wl,-z,noseparate-code,-z,norelro", "-x", "c",
                    "-", "-o", folder / "small.so"], input=b"void small(void) {}", check=True)


def make_input(vm: Vm, name: str, count: int, folder: Path) -> Path:
    extreme = EXTREMES[name]
    folder.mkdir()
    if name == "modules":
        make_small_library(folder)
    megabytes = 200 + count * extreme.heap_bytes_each // 2**20
    with Program(vm, "Crowd", folder, args=[count, extreme.shape],
                 options=[f"-Xmx{megabytes}m", *extreme.options]) as program:
        dump = Path(program.dump())
    if name != "fleet":
        return dump
    (folder / "fleet").mkdir()
    for number in range(count):
        os.link(dump, folder / "fleet" / f"core.{number}")
    return folder / "fleet"


def measure_extremes(vm: Vm, names: list[str], scratch: Path) -> None:
    print("| Dump | Command | s | MiB | Against a quarter of it |\n|---|---|--:|--:|--:|")
    for name in names:
        extreme = EXTREMES[name]
        runs = []
        for count in (extreme.count // 4, extreme.count):
            dump = make_input(vm, name, count, scratch / name)
            os.sync()
            runs.append([watch([str(JDDR), first, str(dump), *rest])
                         for first, *rest in extreme.commands])
            shutil.rmtree(scratch / name)
        for command, quarter, whole in zip(extreme.commands, *runs):
            print(f"| {extreme.count:,}, {name} | `{' '.join(command)}` | {whole.seconds:.2f} "
                  f"| {whole.private_bytes / 2**20:,.0f} | {whole.seconds / quarter.seconds:.1f} |",
                  flush=True)
