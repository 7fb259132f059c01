"""Makes real dumps of real JVMs, and runs jddr on them."""

from .jddr import JDDR, Result, jddr, jddr_json, output_of
from .programs import Program, kernel_writes_cores
from .vms import (DEBIAN, NO_OPENJ9, OPENJ9S, ROOT, Vm, collector_params, family_params,
                  hotspot_params, hotspots, openj9_params, since, vm_params)

__all__ = [
    "DEBIAN", "JDDR", "NO_OPENJ9", "OPENJ9S", "ROOT", "Program", "Result", "Vm",
    "collector_params", "family_params", "hotspot_params", "hotspots", "jddr", "jddr_json",
    "kernel_writes_cores", "openj9_params", "output_of", "since", "vm_params",
]
