#include "openj9/openj9.h"

namespace jddr::openj9 {

std::unique_ptr<Jvm> findJvm(const AddressSpace&, const std::string&) { return nullptr; }

}  // namespace jddr::openj9
