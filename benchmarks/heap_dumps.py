"""Times jddr on an HPROF file, against a core of the same process and VisualVM's heap library."""

import json
import os
import shutil
import statistics
import subprocess
from pathlib import Path

from harness import DEBIAN, JDDR, ROOT
from measure import median_seconds, watch

VISUALVM = "/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar"


def visualvm_cell(question: str, hprof: Path, ours: float, limit: float) -> str:
    """Its seconds, its memory and the ratio, with no cache of an earlier run."""
    if limit <= 0:
        return " | | "
    subprocess.run([DEBIAN.tool("javac"), "-cp", VISUALVM, "-d", hprof.parent,
                    ROOT / "benchmarks" / "AskVisualVm.java"], check=True)
    shutil.rmtree(f"{hprof}.hwcache", ignore_errors=True)
    run = watch([str(DEBIAN.tool("java")), "-Xmx12g", "-cp", f"{VISUALVM}:{hprof.parent}",
                 "AskVisualVm", str(hprof), question], limit)
    over = "" if run.finished else "> "
    return (f"{over}{run.seconds:.1f} | {over}{run.private_bytes / 2**20:,.0f} | "
            f"{over}{run.seconds / ours:,.0f}")


def measure_heap_dump(hprof: Path, core: Path, peer_seconds: float, peer_ratio: float) -> None:
    def answer(*words: str) -> str:
        return subprocess.check_output([str(JDDR), *words, "--json"], text=True)

    index = ["--index", str(hprof.parent / "indexes")]
    objects = json.loads(answer("histo", str(hprof)))["total"]["instances"]
    floor = statistics.median(float(subprocess.check_output([JDDR.with_name("jddr_floor"), hprof]))
                              for _ in range(5))
    print(f"HPROF: {objects:,} objects in a file of {hprof.stat().st_size / 2**20:,.0f} MiB; "
          f"floor {floor:.3f} s\n")
    largest = json.loads(answer("histo", str(hprof)))["classes"][0]["name"]
    target = json.loads(answer("objects", str(hprof), "--class", largest, "--limit", "1"))
    questions = [["histo"], ["leaks"], ["dominators"], ["path", target["objects"][0]["address"]]]

    def line(question: list[str], dump: Path, indexed: bool = False) -> list[str]:
        return [str(JDDR), question[0], str(dump), *question[1:], *index * indexed]

    answer("index", str(hprof), *index)
    os.sync()
    print("| Command | s | MiB | Bytes an object | Core, s | Indexed, s | First time over indexed "
          "| VisualVM, s | MiB | Ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|")
    for question in questions:
        memory = watch(line(question, hprof)).private_bytes
        seconds, on_core, indexed = (median_seconds(each) for each in (
            line(question, hprof), line(question, core), line(question, hprof, True)))
        has_peer = question[0] in ("histo", "leaks")
        peer = visualvm_cell(question[0], hprof, seconds,
                             min(peer_seconds, peer_ratio * seconds) * has_peer)
        print(f"| `{question[0]}` | {seconds:.3f} | {memory / 2**20:,.0f} | {memory / objects:.1f} "
              f"| {on_core:.3f} | {indexed:.3f} | {seconds / indexed:.0f} | {peer} |", flush=True)
