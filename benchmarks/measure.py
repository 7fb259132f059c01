"""Times one command, as a whole process."""

import os
import re
import signal
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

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


def seconds_of(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def median_seconds(command: list[str]) -> float:
    """Of five runs; of three if one takes over a second; of one if over ten."""
    first = seconds_of(command)
    more = 0 if first > 10 else 2 if first > 1 else 4
    return statistics.median([first] + [seconds_of(command) for _ in range(more)])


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
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Run(time.perf_counter() - start, True, peak)
