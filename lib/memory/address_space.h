#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "dump/dump.h"

namespace jddr {

/// Why the dump has no bytes at an address.
enum class Absence { unmapped, filtered, truncated, fileNotAtHand };

struct Gap {
  AddressRange range;
  Absence absence = Absence::unmapped;
};

/// The dumped process's memory: bytes at an address, or the reason why not. Thread-safe.
class AddressSpace {
 public:
  /// Libraries on disk fill gaps if their build-ids match; `sysroot` is searched first.
  explicit AddressSpace(const Dump& dump, std::string sysroot = {});
  ~AddressSpace();

  const Dump& dump() const { return dump_; }
  const Target& target() const { return dump_.target; }

  /// The bytes from `address` to the next gap, in place. Empty if `address` is in a gap. Inside a
  /// library they also end where the dump's bytes meet those of the file on disk.
  Bytes bytesFrom(Address address) const;
  /// Exactly `size` bytes, in place. Throws CorruptData, with the cause, if any is missing.
  Bytes bytes(Address address, uint64_t size) const;
  bool has(Address address, uint64_t size = 1) const;

  template <std::integral T>
  T read(Address address) const {
    return load<T>(bytes(address, sizeof(T)).data(), target().byteOrder);
  }
  /// An unsigned integer of 1, 2, 4 or 8 bytes.
  uint64_t readUnsigned(Address address, unsigned size) const {
    return loadUnsigned(bytes(address, size).data(), size, target().byteOrder);
  }
  uint64_t readWord(Address address) const { return readUnsigned(address, target().pointerSize); }
  /// For probing, where a gap is no damage.
  std::optional<uint64_t> tryReadWord(Address address) const;
  /// Throws CorruptData if no NUL comes within `maxBytes`.
  std::string_view readCString(Address address, size_t maxBytes = kMaxStringBytes) const;

  /// The missing parts of `range`, in order.
  std::vector<Gap> gapsIn(AddressRange range) const;
  /// Completes "the memory ...": the cause and the way out, as in "is past the end of the file;
  /// ...".
  std::string explain(const Gap& gap) const;

  /// Sorted by address.
  const std::vector<Module>& modules() const;
  const Module* moduleAt(Address address) const;
  /// The module's file on this machine, if there is one whose build-id matches.
  std::optional<std::string> matchingFile(const Module& module) const;
  const std::string& sysroot() const;
  /// Libraries that were found but refused, so far, and what note() was told.
  Diagnostics warnings() const;

  // For mending a dump while its VM is looked for. These are not thread-safe.

  /// Makes `bytes` the memory at `address`. `owner` keeps them alive.
  void supply(Address address, Bytes bytes, std::shared_ptr<const void> owner) const;
  /// Makes a gap of memory that is known to be wrong.
  void discard(AddressRange range) const;
  void note(const Diagnostics& diagnostics) const;

  static constexpr size_t kMaxStringBytes = 1 << 20;

 private:
  struct State;

  const Dump& dump_;
  std::unique_ptr<State> state_;
};

/// The address of a symbol that a loaded ELF or PE module exports, or nothing if it exports none
/// of that name. Throws CorruptData if the dump lacks the module's tables.
std::optional<Address> findExport(const AddressSpace& memory, const Module& module,
                                  std::string_view name);

/// Visits each place in the dump file's own memory where `pattern` starts within `range`, at a
/// multiple of `alignment`, in address order, until `visit` returns false.
void searchMemory(const AddressSpace& memory, std::string_view pattern, AddressRange range,
                  uint64_t alignment, Progress& progress,
                  const std::function<bool(Address)>& visit);

}  // namespace jddr
