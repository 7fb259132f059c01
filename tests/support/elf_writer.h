#pragma once

#include <map>
#include <vector>

#include "dump/dump.h"
#include "support/byte_writer.h"

namespace jddr::test {

/// Makes the bytes of an ELF core.
class ElfCoreWriter {
 public:
  enum Permission : uint32_t { kExecute = 1, kWrite = 2, kRead = 4 };

  explicit ElfCoreWriter(Target target) : target_(target) {}

  /// A mapping of `size` bytes, by default as many as are `saved`.
  ElfCoreWriter& segment(Address start, std::string saved, uint64_t size = 0,
                         uint32_t permissions = kRead | kWrite);
  /// Register `i` of the CPU's register set holds 0x100 + i.
  ElfCoreWriter& thread(uint32_t id, int signal = 0);
  /// Belongs to the last thread.
  ElfCoreWriter& signalInfo(int signal, int code, Address address);
  ElfCoreWriter& process(uint32_t id, std::string_view arguments);
  ElfCoreWriter& programHeadersAt(Address address);
  ElfCoreWriter& files(const std::vector<FileMapping>& mappings);
  ElfCoreWriter& note(uint32_t type, std::string_view data);

  /// The notes come first, as the kernel puts them, or last, as gcore does.
  std::string write(bool notesLast = false) const;

 private:
  struct Load {
    Address start;
    std::string saved;
    uint64_t size;
    uint32_t permissions;
  };

  Target target_;
  std::vector<Load> loads_;
  std::string notes_;
};

/// A shared library of three pages: headers, symbols and constants, and the dynamic section.
struct LibrarySpec {
  static constexpr uint64_t kPageBytes = 0x1000;
  static constexpr uint64_t kConstantsOffset = 0x1800;
  static constexpr uint64_t kDynamicOffset = 0x2000;

  Target target;
  std::string buildId = "\x01\xab";
  std::string name = "libdemo.so";
  std::map<std::string, uint64_t> exports = {};  ///< Offsets from the base; 0 for an import.
  std::string constants = "constant";
  bool gnuHash = true;
  Address debugRecord = 0;  ///< DT_DEBUG.

  /// The file, which is also its image in memory. glibc adds the base to the dynamic section's
  /// pointers, as `relocation` does here.
  std::string write(Address relocation = 0) const;
};

}  // namespace jddr::test
