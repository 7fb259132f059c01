#include "hotspot/hotspot.h"

#include "base/text.h"
#include "hotspot/activity/hotspot_activity.h"
#include "hotspot/flags.h"
#include "hotspot/objects/object_model.h"
#include "hotspot/parts.h"
#include "hotspot/recovery/recovery.h"
#include "memory/loaded_elf.h"
#include "memory/probing.h"
#include "structures/hotspot/vm.h"

namespace jddr::hotspot {
namespace {

constexpr VmDriver kDriver{VmKind::hotspot,
                           readVmInfo,
                           readFlags,
                           readClasses,
                           readObjectModel,
                           readHeap,
                           readThreads,
                           readRoots,
                           readNativeMemory,
                           nullptr,
                           activity::readActivity,
                           readMetadataBytesByLoader};

SlotEncoding narrowEncoding(const VoidPointer& base, I32 shift) {
  constexpr int kMaxShift = 16;
  if (shift < 0 || shift > kMaxShift)
    throw CorruptData(0, "compressed pointers have a shift of {}", shift.value());
  return {sizeof(uint32_t), base.address(), shift.as<unsigned>()};
}

void readCompression(Context& context) {
  if (context.wordSize() == sizeof(uint32_t)) return;
  const auto compresses = flagValue(context, "UseCompressedOops");
  if (!compresses) throw Unanswerable("the VM's table of flags lacks UseCompressedOops");
  if (*compresses != 0) {
    context.objectReferences =
        narrowEncoding(CompressionPointer::oopBase(context), CompressionPointer::oopShift(context));
  }
  // The flag is deprecated in 25; a VM without it always compresses.
  if (flagValue(context, "UseCompressedClassPointers").value_or(1) != 0) {
    if (CompressionPointer::klassShift(context) < 0 && !hasMadeHeap(context))
      return;  // Not yet chosen.
    context.classReferences = narrowEncoding(CompressionPointer::klassBase(context),
                                             CompressionPointer::klassShift(context));
  }
}

/// 21 describes both kinds of ZGC. This leaves the older one's types, named X*, to be bound.
StructureTable withoutGenerationalZ(const StructureTable& table) {
  std::vector<Structure> structures = table.all();
  std::erase_if(structures, [&](const Structure& each) {
    return each.name.starts_with('Z') && table.find("X" + std::string(each.name.substr(1)));
  });
  return {std::move(structures), [table](const StructureTable& /*kept*/, std::string_view type) {
            return table.classify(type);
          }};
}

bool isNamedLikeTheVm(const Module& module) {
  const std::string name = toLower(module.name());
  return name.starts_with("libjvm.") || name == "jvm.dll";
}

/// OpenJ9 ships a libjvm too, which only forwards to this library.
bool isAnotherVm(const Module& module) {
  const std::string name = toLower(module.name());
  return name.starts_with("libj9vm") || name.starts_with("j9vm");
}

/// They were left out, or zeroed: its dynamic section or its table of structures is empty.
bool lacksVariables(const AddressSpace& memory, const Module& module) {
  if (memory.dump().format != DumpFormat::elf) return false;
  if (lostVariablesToCut(memory, module)) return true;
  try {
    const auto structures = findExport(memory, module, kStructsExport);
    if (structures) return probeWord(memory, probeWord(memory, *structures)) == 0;
    const auto elf = LoadedElf::read(memory.bytesFrom(module.range.start), module.range.start);
    return elf && probeWord(memory, elf->dynamicSection().start) == 0;
  } catch (const CorruptData& damage) {
    const Segment* segment = findByAddress(memory.dump().segments, damage.address());
    return memory.matchingFile(module) && (segment == nullptr || segment->saved.empty());
  }
}

std::unique_ptr<Jvm> openModule(const AddressSpace& memory, const Module& module) {
  bool isTheVm = isNamedLikeTheVm(module);
  try {
    const bool isLost = isTheVm && lacksVariables(memory, module);
    if (!isLost && !findExport(memory, module, kStructsExport)) return nullptr;
    isTheVm = true;
    fillFromArchives(memory);
    const auto exports = [&](std::string_view name) { return findExport(memory, module, name); };
    auto context = isLost ? recoverContext(memory, module) : readContext(memory, exports);
    if (isLost) readCompression(*context);
    return std::make_unique<Jvm>(kDriver, std::move(context), module.range.start);
  } catch (const CorruptData& damage) {
    if (!isTheVm) return nullptr;
    throw Unanswerable("HotSpot's description of itself, in {}, cannot be read: {}", module.path,
                       damage.what());
  }
}

}  // namespace

const VmDriver& driver() { return kDriver; }

std::unique_ptr<Context> readContext(const AddressSpace& memory, const ExportLookup& exports) {
  auto context = std::make_unique<Context>(memory, readVmStructs(memory, exports));
  if (flagIsOn(*context, "UseZGC") && flagValue(*context, "ZGenerational") == 0)
    context = std::make_unique<Context>(memory, withoutGenerationalZ(context->structures()));
  readCompression(*context);
  return context;
}

std::unique_ptr<Jvm> findJvm(const AddressSpace& memory) {
  if (std::ranges::any_of(memory.modules(), isAnotherVm)) return nullptr;
  // A program that embeds the VM may have renamed the library, or linked it statically.
  for (const bool byName : {true, false}) {
    for (const Module& module : memory.modules()) {
      if (isNamedLikeTheVm(module) != byName) continue;
      if (auto jvm = openModule(memory, module)) return jvm;
    }
  }
  return nullptr;
}

}  // namespace jddr::hotspot
