"""Times one command, as a whole process."""

import os
import re
import signal
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

POLL_SECONDS = 0.005


@dataclass
class Run:
    seconds: float
    finished: bool
    private_bytes: int


def evict(path: Path) -> None:
    """Drops a file from the page cache."""
    with path.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def seconds_of(command: list[str], output: Optional[Path] = None) -> float:
    """`output` is removed before and after, as replacing a file takes longer than making one."""
    if output:
        output.unlink(missing_ok=True)
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    seconds = time.perf_counter() - start
    if output:
        output.unlink(missing_ok=True)
    return seconds


def median_seconds(command: list[str], output: Optional[Path] = None) -> float:
    """Of nine runs; of five if one takes over 0.3 s; of three over 2 s; of one over 10 s."""
    first = seconds_of(command, output)
    more = 0 if first > 10 else 2 if first > 2 else 4 if first > 0.3 else 8
    return statistics.median([first] + [seconds_of(command, output) for _ in range(more)])


def watch(command: list[str], timeout: float = float("inf")) -> Run:
    """Runs it while sampling its anonymous memory, which leaves out the mapped dump."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                               stderr=subprocess.DEVNULL, start_new_session=True)
    peak = 0
    while process.poll() is None:
        found = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
        peak = max(peak, int(found[1]) * 1024 if found else 0)
        if time.perf_counter() - start > timeout:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            return Run(timeout, False, peak)
        time.sleep(POLL_SECONDS)
    if process.returncode not in (0, 1):  # 1 is a finding, such as a crash.
        raise subprocess.CalledProcessError(process.returncode, command)
    return Run(time.perf_counter() - start, True, peak)
