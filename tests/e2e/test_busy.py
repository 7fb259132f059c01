"""A slice of scripts/busy."""

import pytest
from busy_oracle import dump_at, judge
from harness import kernel_writes_cores, vm_params


@pytest.mark.skipif(not kernel_writes_cores(), reason="the kernel writes no cores")
@pytest.mark.parametrize("vm", vm_params(matrix=True))
@pytest.mark.parametrize("seed", range(2))
def test_a_busy_programs_counts_are_right_or_marked(vm, seed, tmp_path):
    outcomes = judge(*dump_at(vm, seed, tmp_path))
    assert outcomes["histo"][0] != "wrong"
