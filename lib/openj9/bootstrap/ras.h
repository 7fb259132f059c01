#pragma once

#include <optional>

#include "memory/address_space.h"

namespace jddr::openj9 {

/// The start of J9RAS, the one structure that is found and read without the DDR blob.
struct RasHeader {
  Address address = 0;
  Address blob = 0;  ///< 0 if the VM had loaded none.
};

/// libj9vm29.so or j9vm29.dll, if the process had loaded it.
const Module* findVmModule(const AddressSpace& memory);

std::optional<RasHeader> findRas(const AddressSpace& memory);

}  // namespace jddr::openj9
