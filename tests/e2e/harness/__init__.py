"""Makes real dumps of real JVMs, and runs jddr on them."""

from .jddr import JDDR, Result, jddr, jddr_json, output_of
from .programs import Program, kernel_writes_cores
from .vms import (DEBIAN, OPENJ9, ROOT, Vm, collector_params, family_params, hotspot_params,
                  hotspots, openj9_param, since, vm_params)

__all__ = [
    "DEBIAN", "JDDR", "OPENJ9", "ROOT", "Program", "Result", "Vm", "collector_params",
    "family_params", "hotspot_params", "hotspots", "jddr", "jddr_json", "kernel_writes_cores",
    "openj9_param", "output_of", "since", "vm_params",
]
