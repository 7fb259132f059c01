"""Stages a crash or a hang, and keeps the dump apart from the VM's own log of it."""

import contextlib
import functools
import os
import resource
import shutil
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from .programs import OPENJ9_OPTIONS, Program
from .vms import DEBIAN, ROOT

TESTDATA = ROOT / "testdata"
GCORE_ON_ERROR = ["-XX:OnError=/usr/bin/env -i PATH=/usr/bin gcore -o gcore %p"]


@dataclass
class Staged:
    dump: Path
    log: str = ""  # The hs_err file or the javacore.
    output: str = ""  # What the process printed.
    pid: int = 0


@functools.cache
def _build_folder():
    return tempfile.TemporaryDirectory(prefix="jddr-native-")


@functools.cache
def built(source, *options):
    """A library made from a file in testdata/, or with "-pie" a program."""
    stem = Path(source).stem
    is_program = "-pie" in options
    output = Path(tempfile.mkdtemp(dir=_build_folder().name)) / (
        stem if is_program else f"lib{stem}.so")
    include = DEBIAN.home / "include"
    subprocess.run(["c++" if source.endswith(".cpp") else "cc", "-g", "-O2", "-fPIC",
                    "-fstack-protector-strong", *([] if is_program else ["-shared"]), *options,
                    f"-I{include}", f"-I{include}/linux", "-o", output, TESTDATA / source],
                   check=True)
    return output


def line_marked(mark):
    lines = (TESTDATA / "incidents.cpp").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// at: {mark}"))


def _collect(folder, output, pid):
    """Takes the logs out of the folder, so that jddr cannot see them."""
    logs = [*folder.glob("hs_err*"), *folder.glob("javacore*")]
    text = "".join(log.read_text(errors="replace") for log in logs)
    for log in logs:
        log.unlink()
    dumps = [dump for pattern in ("gcore.*", "system.dmp", "core*")
             for dump in folder.glob(pattern)]
    assert dumps, f"no dump was left:\n{output}"
    return Staged(dumps[0], text, output, pid)


def _vm_options(vm):
    return ["-Xdump:java:events=abort+traceassert+systhrow,filter=java/lang/OutOfMemoryError,"
            "range=1..1,file=javacore.txt"] if vm.kind == "openj9" else []


def stage_crash(vm, folder, how, options=(), environment=(), send=None, library=None):
    """`send` is a signal to send in place of letting the program go on."""
    with Program(vm, "Incidents", folder, args=[how, library or built("incidents.cpp")],
                 options=[*_vm_options(vm), *options], environment=environment) as program:
        if send:
            program.wait_until_reading()
            program.process.send_signal(send)
        else:
            program.send("go")
        output = program.process.stdout.read()
        program.process.wait()
        return _collect(program.folder, output, program.pid)


def _with_cores():
    resource.setrlimit(resource.RLIMIT_CORE, (resource.getrlimit(resource.RLIMIT_CORE)[1],) * 2)
    Path("/proc/self/coredump_filter").write_text("0x37")


def stage_agent_crash(vm, folder):
    folder.mkdir(parents=True, exist_ok=True)
    options = OPENJ9_OPTIONS if vm.kind == "openj9" else []
    run = subprocess.run([vm.tool("java"), "-Xmx16m", *options,
                          f"-agentpath:{built('incidents.cpp')}", "-version"], cwd=folder, env={},
                         capture_output=True, text=True, preexec_fn=_with_cores)
    return _collect(folder, run.stdout + run.stderr, 0)


def stage_embedded(vm, folder):
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(built("embedder.c", "-pie"), folder)
    library = next(vm.home.rglob("server/libjvm.so"))
    with subprocess.Popen(["./embedder", library], cwd=folder, env={}, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          preexec_fn=_with_cores) as process:
        assert process.stdout.readline() == "READY\n"
        process.send_signal(signal.SIGABRT)
        return _collect(folder, process.stdout.read(), process.pid)


def _wait_until_settled(pid, running):
    """Until no more than `running` threads have been on a CPU for a while."""
    calm = 0
    for _ in range(2000):
        states = []
        for stat in Path(f"/proc/{pid}/task").glob("*/stat"):
            with contextlib.suppress(OSError):  # The thread may have ended.
                states.append(stat.read_text().rpartition(")")[2].split()[0])
        calm = calm + 1 if len(states) - states.count("S") <= running else 0
        if calm == 30:
            return
        time.sleep(0.01)


def stage_hang(vm, folder, how, options=(), stops_vm=False):
    """The log is the VM's own thread dump. The core is the kernel's, which has every register."""
    no_handler = ["-Xdump:none", "-Xdump:java:events=user,request=exclusive,file=javacore.txt",
                  "-XX:-HandleSIGABRT"] if vm.kind == "openj9" else []
    with Program(vm, "Hangs", folder, args=[how, built("incidents.cpp")],
                 options=[*options, *no_handler]) as program:
        program.wait_until_reading()
        _wait_until_settled(program.pid, running=int(how == "safepoint"))
        log = ""
        if vm.kind == "openj9" and not stops_vm:
            program.process.send_signal(signal.SIGQUIT)
            program.read_until(("JVMDUMP013I", "JVMDUMP056I"))
        elif not stops_vm:
            program.process.send_signal(signal.SIGQUIT)
            log = "\n".join(program.read_until("Heap"))
        _wait_until_settled(program.pid, running=int(how == "safepoint"))
        if vm.kind == "openj9" and not vm.knows("-XX:-HandleSIGABRT"):
            program.gcore()  # Its handler would end the process with no core.
        else:
            os.kill(program.pid, signal.SIGABRT)
            program.process.wait()
        staged = _collect(program.folder, "", program.pid)
        staged.log += log
        return staged
