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
    parser.add_argument("--quick", action="store_true", help="skip the one-job and cold runs")
    arguments = parser.parse_args()
    if arguments.vm == "openj9" and not (arguments.home or OPENJ9S):
        parser.error("set OPENJ9_HOME")
    return arguments


def make_dump(vm: Vm, collector: str, objects: int, shape: str, folder: Path,
              hprof: Optional[Path]) -> Path:
    megabytes = 200 + objects * HEAP_BYTES_PER_OBJECT // 2**20
    options = [f"-Xms{megabytes}m", f"-Xmx{megabytes}m"]
    with Program(vm, "Crowd", folder, args=[objects, shape], options=options,
                 collector=collector) as program:
        if hprof:
            program.jcmd("GC.heap_dump", hprof)
        return Path(program.dump())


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


def measure_row(arguments: argparse.Namespace, vm: Vm, command: str, dump: Path,
                peers: Peers) -> list[str]:
    more = {"export": ["--hprof", str(dump.parent / "jddr.hprof")], "sql": [QUERY]}
    ours = [str(JDDR), command, str(dump), *more.get(command, [])]
    memory = watch(ours)  # This also warms the cache.
    seconds = median_seconds(ours)
    row = [f"`{command}`", f"{seconds:.3f}", "", "", mebibytes(memory), "", "", ""]
    peer = peer_command(vm, command, dump)
    if peer and arguments.peer_seconds > 0:
        run = peers.run(peer, min(arguments.peer_seconds, arguments.peer_ratio * seconds))
        over = "" if run.finished else "> "
        row[5:] = [f"{over}{run.seconds:.1f}", over + mebibytes(run),
                   f"{over}{run.seconds / seconds:,.0f}"]
    if not arguments.quick:
        row[2] = f"{median_seconds([*ours, '--jobs', '1']):.3f}"
        evict(dump)
        row[3] = f"{seconds_of(ours):.2f}"
    return row


def compare_unpacking(packer: str, dump: Path) -> str:
    packed, unpacked = dump.with_name("packed"), dump.with_name("unpacked")
    with dump.open("rb") as source, packed.open("wb") as target:
        subprocess.run([packer, "-1"], stdin=source, stdout=target, check=True)
    unpack = median_seconds(["sh", "-c", '"$0" -d <"$1" >"$2" && rm "$2"',
                             packer, str(packed), str(unpacked)])
    plain, ours = (median_seconds([str(JDDR), "histo", str(each)]) for each in (dump, packed))
    return (f"{packer}: {ours:.2f} s, against {unpack:.2f} s to unpack and {plain:.2f} s to "
            f"analyse; ratio {(ours - plain) / unpack:.2f}")


def main() -> None:
    arguments = parse_arguments()
    default_vm = OPENJ9S[0] if arguments.vm == "openj9" and OPENJ9S else DEBIAN
    vm = Vm(arguments.vm, arguments.home) if arguments.home else default_vm
    collector = arguments.collector or ("gencon" if vm.kind == "openj9" else "g1")
    output_of = functools.partial(subprocess.check_output, text=True)
    with tempfile.TemporaryDirectory(prefix="jddr-benchmark-") as folder:
        hprof = Path(folder, "heap.hprof") if arguments.hprof else None
        dump = make_dump(vm, collector, int(arguments.millions * 1e6), arguments.shape,
                         Path(folder), hprof)
        if hprof:
            os.sync()
            measure_heap_dump(hprof, dump, arguments.peer_seconds, arguments.peer_ratio)
            return
        total = json.loads(output_of([JDDR, "histo", dump, "--json"]))["total"]
        floor = statistics.median(
            float(output_of([JDDR.with_name("jddr_floor"), dump])) for _ in range(5))
        print(f"{vm}, {collector}, {arguments.shape} classes: {total['instances']:,} objects, "
              f"{total['bytes'] / 2**20:,.0f} MiB; floor {floor:.3f} s\n")
        print("| Command | s | 1 job, s | Cold, s | MiB | Peer, s | Peer, MiB | Ratio |")
        print("|---|--:|--:|--:|--:|--:|--:|--:|")
        peers = Peers()
        for command in arguments.commands:
            print("|", " | ".join(measure_row(arguments, vm, command, dump, peers)), "|",
                  flush=True)
        for packer in arguments.packers:
            print(compare_unpacking(packer, dump), flush=True)


if __name__ == "__main__":
    main()
