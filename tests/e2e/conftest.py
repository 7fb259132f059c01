import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import NO_OPENJ9, OPENJ9S, Program, Vm, hotspots, openj9_params, vm_params


@dataclass
class Dumped:
    vm: Vm
    path: Path
    program: Program  # Ended; its facts remain.


@pytest.fixture(autouse=True)
def remove_dumps(tmp_path):
    """pytest keeps its folders, and dumps are large."""
    yield
    shutil.rmtree(tmp_path)


@pytest.fixture(scope="session")
def dump_of(tmp_path_factory):
    """dump_of(vm, "Planted", args=[...], ...) dumps a program once for all the tests."""
    made = {}

    def make(vm, name, **how):
        key = repr((vm, name, sorted(how.items())))
        if key not in made:
            with Program(vm, name, tmp_path_factory.mktemp(name), **how) as program:
                program.wait_until_reading()
                made[key] = Dumped(vm, program.dump(), program)
        return made[key]

    yield make
    for dumped in made.values():
        shutil.rmtree(dumped.program.folder)


@pytest.fixture(params=vm_params())
def vm(request):
    return request.param


@pytest.fixture(scope="module", params=openj9_params())
def openj9(request):
    return request.param


@pytest.fixture
def planted(vm, dump_of):
    """An idle testdata/Planted.java on each VM."""
    return dump_of(vm, "Planted")


def pytest_terminal_summary(terminalreporter):
    if len(hotspots()) == 1:
        terminalreporter.write_sep("!", "HOTSPOT_HOMES is not set: the only HotSpot was Debian's")
    if not OPENJ9S:
        terminalreporter.write_sep("!", NO_OPENJ9)
