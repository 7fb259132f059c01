#include "openj9/bootstrap/bootstrap.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include "base/text.h"
#include "openj9/vm.h"

namespace jddr::openj9 {
namespace {

/// What the table's classifier keeps alive, and learns once the VM has been found.
struct BlobState {
  std::vector<uint8_t> file;
  unsigned slotBytes = 0;
};

bool compressesReferences(J9JavaVMPointer vm) {
  const Context& context = vm.context();
  // A mixed-reference build serves both sizes.
  if (algorithmVersion(context, "MIXED_REFERENCE_MODE") == 0)
    return hasBuildFlag(context, "J9VM_GC_COMPRESSED_POINTERS");
  return vm.extendedRuntimeFlags2().value_or(0).anyBitsIn(
      VmConstants::J9_EXTENDED_RUNTIME2_COMPRESS_OBJECT_REFERENCES(context).value_or(0));
}

Bootstrapped bootstrapFrom(const AddressSpace& memory, Address ras, Bytes blob,
                           const std::shared_ptr<BlobState>& state) {
  const unsigned wordBytes = memory.target().pointerSize;
  const auto classify = [state, wordBytes](const StructureTable& table, std::string_view type) {
    return classifyType(table, type, wordBytes, state->slotBytes);
  };
  auto context =
      std::make_unique<Context>(memory, StructureTable(parseBlob(blob, memory.target()), classify));
  const J9JavaVMPointer vm = J9RASPointer(*context, ras).vm();
  for (const Gap& gap : memory.gapsIn({vm.address(), vm.add(1).address()}))
    if (gap.absence != Absence::unmapped)
      throw Unanswerable("OpenJ9's J9JavaVM is needed, but the memory at {} {}",
                         hex(gap.range.start), memory.explain(gap));
  // J9RAS was found by its eyecatcher. It is the right one if its VM points back to it.
  if (vm.j9ras().address() != ras)
    throw CorruptData(ras, "it does not describe this VM's J9JavaVM");
  context->noteRecognised("J9RAS, which leads to the VM and its description");
  if (wordBytes == 8 && compressesReferences(vm)) {
    constexpr unsigned kMaxShift = 31;
    const Scalar shift = vm.compressedPointersShift().value_or(UDATA(memory.target(), 0));
    if (shift > kMaxShift) throw CorruptData(ras, "it does not describe this VM's references");
    context->objectReferences = {.bytes = 4, .shift = shift.as<unsigned>()};
    context->classReferences = {.bytes = 4};
  }
  state->slotBytes = context->objectReferences.bytes;
  return {std::move(context), vm.address()};
}

Bootstrapped bootstrapFromFile(const AddressSpace& memory, Address ras, const std::string& path) {
  // A real one has about 2 MiB.
  constexpr uintmax_t kMaxFileBytes = 64 << 20;
  const auto refuse = [&](std::string_view cause) {
    return Unanswerable(fmt::format("cannot use {} as the DDR blob: {}", path, cause));
  };
  std::error_code error;
  const uintmax_t bytes = std::filesystem::file_size(path, error);
  if (error) throw refuse(error.message());
  if (bytes > kMaxFileBytes) throw refuse("it is larger than " + humanBytes(kMaxFileBytes));
  const auto state = std::make_shared<BlobState>(BlobState{std::vector<uint8_t>(bytes)});
  if (!std::ifstream(path, std::ios::binary)
           .read(reinterpret_cast<char*>(state->file.data()), static_cast<std::streamsize>(bytes)))
    throw refuse("it cannot be read");
  try {
    return bootstrapFrom(memory, ras, state->file, state);
  } catch (const CorruptData& damage) {
    throw refuse(damage.what());
  }
}

/// The j9ddr.dat that came in the dump's archive, or the one beside the VM's library, if that
/// library is here with the same build-id.
std::optional<std::string> installedBlob(const AddressSpace& memory) {
  for (const PackedFile& packed : memory.dump().packedFiles)
    if (packed.name.ends_with("j9ddr.dat")) return packed.path;
  const Module* library = findVmModule(memory);
  const auto file = library != nullptr ? memory.matchingFile(*library) : std::nullopt;
  if (!file) return std::nullopt;
  const auto path = std::filesystem::path(*file).replace_filename("j9ddr.dat");
  std::error_code ignored;
  return std::filesystem::exists(path, ignored) ? std::optional(path.string()) : std::nullopt;
}

}  // namespace

Bootstrapped bootstrap(const AddressSpace& memory, const RasHeader& ras,
                       const std::string& ddrFile) {
  if (!ddrFile.empty()) return bootstrapFromFile(memory, ras.address, ddrFile);
  std::string cause = "the dump does not have it";
  if (const Bytes blob = memory.bytesFrom(ras.blob); !blob.empty()) {
    try {
      return bootstrapFrom(memory, ras.address, blob, std::make_shared<BlobState>());
    } catch (const CorruptData& damage) {
      cause = damage.what();
    }
  }
  if (const auto path = installedBlob(memory)) return bootstrapFromFile(memory, ras.address, *path);
  throw Unanswerable(
      "OpenJ9's description of its structures (the DDR blob, at {}) is needed, but {}; "
      "give --ddr the j9ddr.dat of the JDK that was running",
      hex(ras.blob), cause);
}

}  // namespace jddr::openj9
