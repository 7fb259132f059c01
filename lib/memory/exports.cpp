#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Support/DJB.h>

#include "dump/mapped_file.h"
#include "memory/address_space.h"
#include "memory/loaded_elf.h"
#include "memory/loaded_pe.h"

namespace jddr {
namespace {

constexpr uint32_t kMaxExports = 1 << 22;

/// Looks a name up as the dynamic loader does, in the tables that it had mapped.
class ElfExports {
 public:
  ElfExports(const AddressSpace& memory, const LoadedElf& elf) : memory_(memory), elf_(elf) {
    const AddressRange section = elf.dynamicSection();
    entries_ = readDynamicEntries(memory.target(), memory.bytes(section.start, section.size()));
  }

  std::optional<Address> find(std::string_view name) const {
    if (!entries_.contains(llvm::ELF::DT_SYMTAB) || !entries_.contains(llvm::ELF::DT_STRTAB))
      return std::nullopt;
    if (entries_.contains(llvm::ELF::DT_GNU_HASH)) return findByGnuHash(name);
    if (entries_.contains(llvm::ELF::DT_HASH)) return findInAllSymbols(name);
    return std::nullopt;
  }

 private:
  Address table(uint64_t tag) const { return elf_.relocated(entries_.at(tag)); }
  bool wide() const { return memory_.target().pointerSize == 8; }
  uint32_t u32At(Address table, uint64_t index) const {
    return memory_.read<uint32_t>(table + 4 * index);
  }

  std::optional<Address> symbolIfNamed(uint64_t index, std::string_view name) const {
    const Address symbol = table(llvm::ELF::DT_SYMTAB) + index * (wide() ? 24 : 16);
    if (memory_.read<uint16_t>(symbol + (wide() ? 6 : 14)) == llvm::ELF::SHN_UNDEF ||
        memory_.readCString(table(llvm::ELF::DT_STRTAB) + u32At(symbol, 0)) != name)
      return std::nullopt;
    return elf_.bias + memory_.readWord(symbol + memory_.target().pointerSize);
  }

  std::optional<Address> findByGnuHash(std::string_view name) const {
    const Address header = table(llvm::ELF::DT_GNU_HASH);
    const uint64_t bucketCount = u32At(header, 0);
    const uint64_t firstSymbol = u32At(header, 1);
    const Address buckets = header + 16 + uint64_t{u32At(header, 2)} * memory_.target().pointerSize;
    if (bucketCount == 0) return std::nullopt;
    const uint32_t hash = llvm::djbHash(name);
    uint64_t index = u32At(buckets, hash % bucketCount);
    for (; index != 0 && index >= firstSymbol && index < kMaxExports; ++index) {
      const uint32_t link = u32At(buckets, bucketCount + index - firstSymbol);
      if ((link | 1) == (hash | 1))
        if (const std::optional<Address> found = symbolIfNamed(index, name)) return found;
      if ((link & 1) != 0) break;
    }
    return std::nullopt;
  }

  // Only old libraries lack the GNU table, and a JVM's export a few hundred names.
  std::optional<Address> findInAllSymbols(std::string_view name) const {
    const unsigned entryBytes =
        wide() && memory_.target().architecture == Architecture::s390x ? 8 : 4;
    const uint64_t count = memory_.readUnsigned(table(llvm::ELF::DT_HASH) + entryBytes, entryBytes);
    for (uint64_t index = 1; index < std::min<uint64_t>(count, kMaxExports); ++index)
      if (const std::optional<Address> found = symbolIfNamed(index, name)) return found;
    return std::nullopt;
  }

  const AddressSpace& memory_;
  const LoadedElf& elf_;
  std::map<uint64_t, uint64_t> entries_;
};

}  // namespace

std::optional<Address> findExport(const AddressSpace& memory, const Module& module,
                                  std::string_view name) {
  const Address base = module.range.start;
  if (bytesAsText(memory.bytes(base, 2)) == "MZ") return LoadedPe(memory, base).findExport(name);
  const std::optional<LoadedElf> elf = LoadedElf::read(memory.bytesFrom(base), base);
  if (!elf) throw CorruptData(base, "{} starts with no ELF or PE header", module.name());
  return ElfExports(memory, *elf).find(name);
}

}  // namespace jddr
