#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/target.h"
#include "memory/address_space.h"
#include "types/context.h"
#include "types/structure_table.h"

namespace jddr::openj9 {

/// The structures of a DDR blob, whose names are views of `blob`. It may go on past the blob's
/// end. Throws CorruptData, with an offset into the blob, if it is damaged or for another machine.
std::vector<Structure> parseBlob(Bytes blob, const Target& target);

/// The start of J9RAS, the one structure that is found and read without the DDR blob.
struct RasHeader {
  Address address = 0;
  Address blob = 0;  ///< 0 if the VM had loaded none.
};

/// libj9vm29.so or j9vm29.dll, if the process had loaded it.
const Module* findVmModule(const AddressSpace& memory);

std::optional<RasHeader> findRas(const AddressSpace& memory);

/// The size and sign of a C or J9 scalar type, such as "U_32", "const UDATA" or "jlong".
std::optional<FieldType> scalarType(std::string_view type, unsigned wordBytes);

/// What a type string of the DDR blob means. Slots are `slotBytes` wide, or 0 if that is unknown.
FieldType classifyType(const StructureTable& table, std::string_view type, unsigned wordBytes,
                       unsigned slotBytes);

/// "U32:3" gives 3. Anything that is no bit field gives 0.
unsigned bitWidthOf(std::string_view type);

struct Bootstrapped {
  std::unique_ptr<Context> context;
  Address javaVm = 0;
};

/// Reads the VM's structures from `ddrFile` if that is not empty, else from the dump, else from
/// the j9ddr.dat of the same build on this machine. Throws Unanswerable if none will do.
Bootstrapped bootstrap(const AddressSpace& memory, const RasHeader& ras,
                       const std::string& ddrFile);

/// Puts back the ROM classes of arrays and primitive types, if the dump has lost them.
void rebuildBuiltInClasses(const Context& context, Address javaVm);

}  // namespace jddr::openj9
