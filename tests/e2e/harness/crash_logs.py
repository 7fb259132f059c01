"""What a VM's own log says of a crash: the outside truth for the tests."""

import re
import signal
from dataclasses import dataclass, field


@dataclass
class Logged:
    """What the log does not say is None."""
    signal: str | None = None
    pc: int | None = None
    fault_address: int | None = None
    sender: int | None = None
    thread: str | None = None
    source: str | None = None  # "oop.cpp:132"
    compiling: str | None = None
    methods: list = field(default_factory=list)  # Those of Incidents, innermost first.


def _first(pattern, text, convert=str):
    found = re.search(pattern, text, re.MULTILINE)
    return convert(found[1]) if found else None


def _hex(text):
    return int(text, 16)


def _read_hs_err(text):
    java_frames = _first(r"^Java frames:.*\n((?:.+\n)*)", text) or ""
    if "was being processed" in text:  # They are of a thread whose stack the collector was reading.
        java_frames = ""
    return Logged(
        signal=_first(r"^#  (SIG\w+) ", text),
        pc=_first(r"^#  SIG\w+ .* at pc=(0x\w+)", text, _hex),
        fault_address=_first(r"^siginfo:.*\((?:SEGV|BUS|ILL|FPE)_\w+\), si_addr: (0x\w+)", text,
                             _hex),
        sender=_first(r"^siginfo:.*(?:si_pid:|sent from pid:) (\d+)", text, int),
        thread=_first(r'^Current thread \(\w+\): +\w+ "([^"]+)"', text),
        source=_first(r"^#  Internal Error \((?:.*/)?(\w+\.\w+:\d+)\)", text),
        compiling=_first(r"^Current CompileTask:\n.* (\w+::\w+)", text,
                         lambda name: name.replace("::", ".")),
        methods=re.findall(r"^[jJ] .*\bIncidents\.(\w+)\(", java_frames, re.MULTILINE))


def _read_javacore(text):
    current = _first(r"^1XMCURTHDINFO.*\nNULL.*\n((?:[3-5]X.*\n)*)", text) or ""
    return Logged(
        signal=_first(r"^1XHEXCPCODE +Signal_Number: (\w+)", text,
                      lambda number: signal.Signals(_hex(number)).name),
        pc=_first(r"^2XHREGISTER +RIP: (\w+)", text, _hex),
        fault_address=_first(r"^1XHEXCPCODE +InaccessibleAddress: (\w+)", text, _hex),
        thread=_first(r'^3XMTHREADINFO +"([^"]+)"', current),
        compiling=_first(r"Compiling method: (\S+?)\(", text),
        methods=re.findall(r"^4XESTACKTRACE +at Incidents\.(\w+)\(", current, re.MULTILINE))


def read_crash_log(vm, text):
    return _read_javacore(text) if vm.kind == "openj9" else _read_hs_err(text)
