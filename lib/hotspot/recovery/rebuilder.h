#pragma once

#include "hotspot/recovery/library_data.h"
#include "memory/probing.h"
#include "native/unwinder.h"
#include "types/context.h"

// Rebuilds the VM's variables that a dump has lost, from the structures that they pointed to. Only
// a variable whose value was found is put back. The others stay missing, and reading one fails.
namespace jddr::hotspot::recovery {

/// What the steps of a recovery share.
class Rebuilder {
 public:
  Rebuilder(Context& context, const Module& module, const LibraryData& library);

  /// A variable that survived is left as it is.
  void set(Address variable, uint64_t value, unsigned bytes = 8);
  /// Does nothing if this VM has no such option.
  void setFlag(std::string_view name, uint64_t value);
  /// Room outside the process, for what the VM kept among its variables.
  Address keep(std::vector<uint8_t> bytes);
  Address keepWords(const std::vector<uint64_t>& words);

  /// The word that each object of a C++ class starts with; 0 if libjvm's symbols lack it.
  Address virtualTableOf(std::string_view className) const;
  uint64_t word(Address address) const { return probeWord(memory, address); }

  /// Calls `visit(address, word)` for each word of the VM's native memory that is within `values`.
  template <class Visit>
  void scan(AddressRange values, const Visit& visit) const {
    for (const Segment* segment : searched_) {
      // The kernel may have joined the heap to its neighbours in one mapping.
      for (size_t at = 0; at + 8 <= segment->saved.size(); at += 8) {
        if (javaHeap.contains(segment->range.start + at)) {
          at = javaHeap.end - segment->range.start - 8;
          continue;
        }
        const auto value = load<uint64_t>(&segment->saved[at], std::endian::little);
        if (value - values.start < values.size()) visit(segment->range.start + at, value);
      }
    }
  }

  Context& context;
  const AddressSpace& memory;
  const Module& module;
  const LibraryData& library;
  AddressRange javaHeap;  ///< Once it is known, no search reads it.

 private:
  Unwinder unwinder_;
  std::vector<const Segment*> searched_;  ///< Smallest first.
  std::vector<Address> rebuilt_;
  Address nextRoom_;
};

// The steps, in order. Each throws Unanswerable if it does not find its structures.

void rebuildSettings(Rebuilder& rebuilder);
void rebuildHeap(Rebuilder& rebuilder);
/// Returns the JavaThreads.
std::vector<Address> rebuildThreads(Rebuilder& rebuilder);
void rebuildClasses(Rebuilder& rebuilder, const std::vector<Address>& threads);
void rebuildBufferReserve(Rebuilder& rebuilder, const std::vector<Address>& threads);
/// Where it can. Without them, the VM's own roots stay lost.
void rebuildStorages(Rebuilder& rebuilder, Address thread);
void rebuildCodeCache(Rebuilder& rebuilder, const std::vector<Address>& threads);

}  // namespace jddr::hotspot::recovery
