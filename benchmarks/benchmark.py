"""Makes a dump of a chosen size, and times jddr and its peer on it. Prints Markdown."""

import argparse
import functools
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Optional

from extremes import EXTREMES, measure_extremes
from harness import DEBIAN, JDDR, OPENJ9S, Program, Vm
from heap_dumps import measure_heap_dump
from measure import Run, evict, median_seconds, seconds_of, watch

COMMANDS = ["info", "histo", "threads", "deadlocks", "verify", "leaks", "export", "sql"]
QUERY = 'select sum(id) from "Crowd$Order" where quantity > 3'
PACKERS = ["gzip", "zstd", "lz4", "xz", "bzip2"]
HEAP_BYTES_PER_OBJECT = 60

# `leaks` has no counterpart in either peer, so it is held against their plain histogram.
JDMPVIEW = {"info": "quit", "histo": "info class", "threads": "info thread *",
            "deadlocks": "deadlock", "verify": "!gccheck", "leaks": "info class"}
JHSDB = {"info": "jinfo --flags", "histo": "jmap --histo", "threads": "jstack",
         "deadlocks": "jstack", "leaks": "jmap --histo",
         "export": "jmap --binaryheap --dumpfile {folder}/peer.hprof"}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vm", choices=["hotspot", "openj9"], default="hotspot",
                        help="Debian's JDK, or the one in OPENJ9_HOME")
    parser.add_argument("--home", type=Path, help="another JDK of that kind")
    parser.add_argument("--collector", help="default: the VM's own, g1 or gencon")
    parser.add_argument("--millions", type=float, default=2, help="of objects (default 2)")
    parser.add_argument("--shape", choices=["few", "many"], default="few",
                        help="a few classes, or 10,240 with random references")
    parser.add_argument("--commands", nargs="+", choices=COMMANDS, default=COMMANDS)
    parser.add_argument("--packers", nargs="+", choices=PACKERS, default=[],
                        help="also time `histo` on the dump packed by each of these")
    parser.add_argument("--peer-seconds", type=float, default=3600,
                        help="stop the peer after this long, giving a lower bound; 0 skips it")
    parser.add_argument("--peer-ratio", type=float, default=float("inf"),
                        help="also stop the peer once it has taken this many times jddr's time")
    parser.add_argument("--hprof", action="store_true",
                        help="instead, time HotSpot's heap dump, with and without an index")
    parser.add_argument("--extremes", nargs="+", choices=EXTREMES,
                        help="instead, time dumps that are extreme in these ways")
    parser.add_argument("--quick", action="store_true", help="skip the one-job and cold runs")
    arguments = parser.parse_args()
    if arguments.vm == "openj9" and not (arguments.home or OPENJ9S):
        parser.error("set OPENJ9_HOME")
    return arguments


def make_dump(vm: Vm, collector: str, objects: int, shape: str, folder: Path,
              hprof: Optional[Path]) -> tuple[Path, Optional[float]]:
    """Also the seconds that HotSpot's own histogram takes, under G1."""
    megabytes = 200 + objects * HEAP_BYTES_PER_OBJECT // 2**20
    options = [f"-Xms{megabytes}m", f"-Xmx{megabytes}m"]
    with Program(vm, "Crowd", folder, args=[objects, shape], options=options,
                 collector=collector) as program:
        if hprof:
            program.jcmd("GC.heap_dump", hprof)
        own = None
        if vm.kind == "hotspot" and collector == "g1":
            own = median_seconds([str(vm.tool("jcmd")), str(program.pid), "GC.class_histogram",
                                  "-all"])
        return Path(program.dump()), own


def peer_command(vm: Vm, command: str, dump: Path) -> Optional[tuple[str, ...]]:
    if vm.kind == "openj9" and command in JDMPVIEW:
        return (str(vm.tool("jdmpview")), "-J-Xmx12g", "-core", str(dump), JDMPVIEW[command])
    if vm.kind == "hotspot" and command in JHSDB:
        words = [word.format(folder=dump.parent) for word in JHSDB[command].split()]
        return (str(vm.tool("jhsdb")), *words, "--exe", str(vm.tool("java")), "--core", str(dump))
    return None


class Peers:
    """Remembers each peer command's longest run, as two of our commands may share one."""

    def __init__(self) -> None:
        self.runs: dict[tuple[str, ...], Run] = {}

    def run(self, command: tuple[str, ...], timeout: float) -> Run:
        earlier = self.runs.get(command)
        if earlier is None or (not earlier.finished and earlier.seconds < timeout):
            self.runs[command] = watch(list(command), timeout)
        return self.runs[command]


def mebibytes(run: Run) -> str:
    return f"{run.private_bytes / 2**20:,.0f}"


def measure_row(arguments: argparse.Namespace, vm: Vm, command: str, dump: Path, floor: float,
                peers: Peers) -> tuple[list[str], Run]:
    exported = dump.parent / "jddr.hprof"
    more = {"export": ["--hprof", str(exported)], "sql": [QUERY]}
    ours = [str(JDDR), command, str(dump), *more.get(command, [])]
    run = watch(ours)  # This also warms the cache.
    run.seconds = seconds = median_seconds(ours, exported)
    row = [f"`{command}`", f"{seconds:.3f}", f"{seconds / floor:.1f}", "", "", mebibytes(run),
           "", "", ""]
    peer = peer_command(vm, command, dump)
    if peer and arguments.peer_seconds > 0:
        other = peers.run(peer, min(arguments.peer_seconds, arguments.peer_ratio * seconds))
        over = "" if other.finished else "> "
        row[6:] = [f"{over}{other.seconds:.1f}", over + mebibytes(other),
                   f"{over}{other.seconds / seconds:,.0f}"]
    if not arguments.quick:
        row[3] = f"{median_seconds([*ours, '--jobs', '1'], exported) / seconds:.2f}"
        cold = dump.with_name("cold")  # A copy, as reading a file back changes how it is cached.
        if not cold.exists():
            subprocess.run(["cp", "--sparse=always", dump, cold], check=True)
        evict(cold)
        row[4] = f"{seconds_of([*ours[:2], str(cold), *ours[3:]], exported):.2f}"
    return row, run


def compare_copying(dump: Path, export: Run) -> str:
    exported, copy = dump.with_name("exported"), dump.with_name("copy")
    seconds_of([str(JDDR), "export", str(dump), "--hprof", str(exported)])
    os.sync()
    seconds = median_seconds(["cp", "--reflink=never", str(exported), str(copy)], copy)
    exported.unlink()
    return f"`export` takes {export.seconds / seconds:.1f} times the {seconds:.2f} s of a copy"


def compare_limited(dump: Path, leaks: Run, objects: int) -> str:
    seconds = median_seconds([str(JDDR), "leaks", str(dump), "--memory-limit",
                              str(leaks.private_bytes // 4)])
    return (f"`leaks` takes {leaks.private_bytes / objects:.1f} bytes an object, and with a "
            f"quarter of that {seconds / leaks.seconds:.1f} times as long")


def compare_unpacking(packer: str, dump: Path) -> str:
    packed, unpacked = dump.with_name("packed"), dump.with_name("unpacked")
    with dump.open("rb") as source, packed.open("wb") as target:
        subprocess.run([packer, "-1"], stdin=source, stdout=target, check=True)
    os.sync()
    test = median_seconds(["sh", "-c", '"$0" -q -t <"$1"', packer, str(packed)])
    unpack = median_seconds(["sh", "-c", '"$0" -d <"$1" >"$2"', packer, str(packed),
                             str(unpacked)], unpacked)
    ours = median_seconds([str(JDDR), "histo", str(packed)])
    return (f"`histo` on {packer} takes {ours:.2f} s: {ours / test:.1f} times its `-t`, and "
            f"{ours / unpack:.1f} times its `-d` to a file")


def main() -> None:
    arguments = parse_arguments()
    default_vm = OPENJ9S[0] if arguments.vm == "openj9" and OPENJ9S else DEBIAN
    vm = Vm(arguments.vm, arguments.home.resolve()) if arguments.home else default_vm
    collector = arguments.collector or ("gencon" if vm.kind == "openj9" else "g1")
    output_of = functools.partial(subprocess.check_output, text=True)
    with tempfile.TemporaryDirectory(prefix="jddr-benchmark-") as folder:
        if arguments.extremes:
            measure_extremes(vm, arguments.extremes, Path(folder))
            return
        hprof = Path(folder, "heap.hprof") if arguments.hprof else None
        dump, jcmd = make_dump(vm, collector, int(arguments.millions * 1e6), arguments.shape,
                               Path(folder), hprof)
        os.sync()
        if hprof:
            measure_heap_dump(hprof, dump, arguments.peer_seconds, arguments.peer_ratio)
            return
        total = json.loads(output_of([JDDR, "histo", dump, "--json"]))["total"]
        floor = statistics.median(
            float(output_of([JDDR.with_name("jddr_floor"), dump])) for _ in range(5))
        print(f"{vm}, {collector}, {arguments.shape} classes: {total['instances']:,} objects, "
              f"{total['bytes'] / 2**20:,.0f} MiB; floor {floor:.3f} s\n")
        print("| Command | s | Floors | 1 job against 2 | Cold, s | MiB | Peer, s | Peer, MiB "
              "| Ratio |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|")
        peers = Peers()
        runs = {}
        for command in arguments.commands:
            row, runs[command] = measure_row(arguments, vm, command, dump, floor, peers)
            print("|", " | ".join(row), "|", flush=True)
        print()
        if jcmd and "histo" in runs:
            print(f"jcmd GC.class_histogram -all takes {jcmd:.3f} s, "
                  f"{jcmd / runs['histo'].seconds:.1f} times `histo`")
        if "export" in runs:
            print(compare_copying(dump, runs["export"]), flush=True)
        if "leaks" in runs:
            print(compare_limited(dump, runs["leaks"], total["instances"]), flush=True)
        for packer in arguments.packers:
            print(compare_unpacking(packer, dump), flush=True)


if __name__ == "__main__":
    main()
