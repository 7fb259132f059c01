"""Runs the program under test."""

import functools
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from . import schema
from .vms import ROOT

JDDR = Path(os.environ.get("JDDR", ROOT / "build" / "bin" / "jddr"))


@dataclass
class Result:
    status: int
    out: str
    errors: str

    @functools.cached_property
    def json(self):
        return json.loads(self.out)


def jddr(*arguments, status=0, input=None):
    """Asserts the exit status, unless `status` is None."""
    run = subprocess.run([JDDR, *map(str, arguments)], input=input or "", capture_output=True,
                         encoding="utf-8", timeout=300)
    assert status in (None, run.returncode), f"exit {run.returncode}: {run.stderr}"
    return Result(run.returncode, run.stdout, run.stderr)


def output_of(*command, cwd=None):
    """What any other program prints. It must succeed."""
    run = subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True,
                         encoding="utf-8")
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


def jddr_json(command, *arguments, status=0):
    answer = jddr(command, *arguments, "--json", status=status).json
    schema.validate(command, answer)
    return answer
