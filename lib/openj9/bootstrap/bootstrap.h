#pragma once

#include <memory>
#include <string>

#include "openj9/bootstrap/ras.h"
#include "types/context.h"

namespace jddr::openj9 {

struct Bootstrapped {
  std::unique_ptr<Context> context;
  Address javaVm = 0;
};

/// Reads the VM's structures from `ddrFile` if that is not empty, else from the dump, else from
/// the j9ddr.dat of the same build on this machine. Throws Unanswerable if none will do.
Bootstrapped bootstrap(const AddressSpace& memory, const RasHeader& ras,
                       const std::string& ddrFile);

}  // namespace jddr::openj9
