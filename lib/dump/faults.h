#pragma once

#include "dump/dump.h"

namespace jddr {

/// A Linux signal, by the numbers that all our CPUs share. `address` is si_addr; it is kept only
/// if the CPU raised the signal.
Fault linuxFault(int signal, int code, Address address);

}  // namespace jddr
