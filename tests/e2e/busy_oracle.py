"""Dumps testdata/Storm.java at a seeded instant, and judges each answer by what it planted."""

import json
import random
import signal
import time

from harness import Program, jddr

OUTCOMES = ["right", "marked", "wrong"]
THREADS = ["hold", "allocate", "load", "collect"]


def _has_planted_counts(answer, program):
    counts = {row["name"]: str(row["instances"]) for row in answer["classes"]}
    return all(counts.get(name) == count for name, count in program.facts_under("count.").items())


def _has_whole_stacks(answer, _):
    """Each thread's outermost frames are its own run(), and the method that it is named for."""
    stacks = {each["name"]: [frame["method"] for frame in each["frames"]
                             if frame["class"] in ("Storm", "Storm$1")]
              for each in answer["threads"]}
    return all(stacks.get(name, [])[-2:] == [name, "run"] for name in THREADS)


JUDGES = {
    "histo": _has_planted_counts,
    "histo --live": _has_planted_counts,
    "threads": _has_whole_stacks,
    "hangs": lambda answer, _: answer["hangs"] == [],
    "verify": lambda answer, _: answer["problems"] == [],
}


def dump_at(vm, seed, folder):
    # With -Xrs the kernel writes the core, and stops every thread wherever it is.
    with Program(vm, "Storm", folder,
                 options=["-Xmx48m", *["-Xrs"] * (vm.kind == "openj9")]) as program:
        time.sleep(random.Random(seed).uniform(0.1, 0.8))
        program.process.send_signal(signal.SIGABRT)
        program.process.wait()
    return next(folder.glob("core*")), program


def judge(core, program):
    """The outcome of each command, with its diagnostics."""
    lines = jddr(core, "--json", input="\n".join(JUDGES), status=None).out.splitlines()
    assert len(lines) == len(JUDGES)
    outcomes = {}
    for (command, is_right), answer in zip(JUDGES.items(), map(json.loads, lines)):
        messages = [each["message"] for each in answer["diagnostics"]]
        if not answer["complete"]:
            outcome = "marked"
        elif is_right(answer, program):
            outcome = "right"
        else:
            outcome = "marked" if any("is a guess" in each for each in messages) else "wrong"
        outcomes[command] = outcome, messages
    return outcomes
