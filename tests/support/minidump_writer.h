#pragma once

#include <map>
#include <vector>

#include "support/byte_writer.h"

namespace jddr::test {

/// Makes the bytes of a minidump.
class MinidumpWriter {
 public:
  enum Platform : uint32_t { kWindows = 2, kMac = 0x8101, kLinux = 0x8201 };
  enum Protection : uint32_t { kReadOnly = 2, kReadWrite = 4, kExecuteRead = 0x20 };

  MinidumpWriter(Target target, Platform platform);

  MinidumpWriter& thread(uint32_t id, Address pc, Address sp);
  MinidumpWriter& module(AddressRange range, std::u16string_view path,
                         std::string_view codeView = {});
  MinidumpWriter& exception(uint32_t threadId, uint32_t code, uint32_t flags, Address address,
                            const std::vector<uint64_t>& parameters, Address pc);
  /// In the MemoryList of a small dump.
  MinidumpWriter& smallMemory(Address start, std::string_view bytes);
  /// In the Memory64List, whose data ends the file.
  MinidumpWriter& memory(Address start, std::string_view bytes);
  MinidumpWriter& region(AddressRange range, Protection protection, bool committed = true);
  MinidumpWriter& stream(uint32_t type, std::string_view data);

  std::string write() const;

 private:
  struct List {
    uint64_t count = 0;
    ByteWriter entries;
  };

  ByteWriter& addEntry(uint32_t type);
  /// Stores `data`, and gives its size and offset.
  std::string locate(std::string_view data);
  std::string contextOf(Address pc, Address sp) const;

  Target target_;
  ByteWriter body_;
  std::vector<std::pair<uint32_t, std::string>> directory_;
  std::map<uint32_t, List> lists_;
  std::string memory_;
};

/// A DLL as it lies in memory, of two pages. An export at offset 0 is forwarded to another DLL.
std::string peImageOf(unsigned pointerSize, const std::map<std::string, uint32_t>& exports);

}  // namespace jddr::test
