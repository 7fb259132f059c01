"""Makes real dumps of real JVMs, and runs jddr on them."""

from .jddr import JDDR, Result, jddr, jddr_json
from .programs import Program, kernel_writes_cores
from .vms import (DEBIAN, OPENJ9, ROOT, Vm, collector_params, hotspots, openj9_param, vm_params)

__all__ = [
    "DEBIAN", "JDDR", "OPENJ9", "ROOT", "Program", "Result", "Vm", "collector_params", "hotspots",
    "jddr", "jddr_json", "kernel_writes_cores", "openj9_param", "vm_params",
]
