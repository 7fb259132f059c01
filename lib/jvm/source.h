#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/address.h"

namespace jddr {

/// What a kind of dump may record. A source gives some of these, and a command needs some.
enum class Evidence {
  objects,
  fieldValues,
  roots,
  javaStacks,
  locals,
  locks,
  vmSettings,
  nativeStacks,
  rawMemory,
  vmStructures,
  events,
};

/// "field values".
std::string_view nameOf(Evidence evidence);

/// A kind of dump.
struct Source {
  std::string_view name;  ///< With its article: "a small minidump".
  std::vector<Evidence> gives;

  bool has(Evidence evidence) const { return firstLacking({&evidence, 1}) == nullptr; }
  /// The first of `needs` that it does not give, or null.
  const Evidence* firstLacking(std::span<const Evidence> needs) const;
  /// Throws Unanswerable, with the kinds of dump that would do, unless it gives all of `needs`.
  void require(std::span<const Evidence> needs) const;
};

/// A core, or a minidump with all of the process's memory.
const Source& wholeProcess();
const Source& smallMinidump();
const Source& errorLog();
const Source& javacore();
/// Every kind that jddr reads.
std::vector<const Source*> knownSources();

/// The bytes of a heap that is not process memory, as a heap dump's are not. Thread-safe.
///
/// The source chooses the form of these bytes, and describes it as a VM does: by Field::offset and
/// Field::bytes, VmLayout::references and the target's byte order. It need not be the form that the
/// objects had in the VM, so an object's bytes may be more than the distance to the next object.
class HeapStore {
 public:
  virtual ~HeapStore() = default;

  /// `size` bytes at `offset` from `base`, which is an object, a Field::staticAddress, or the start
  /// of a range from ObjectModel::arrayData(). Throws CorruptData if the dump lacks them.
  virtual Bytes bytes(Address base, uint64_t offset, uint64_t size) const = 0;
};

}  // namespace jddr
