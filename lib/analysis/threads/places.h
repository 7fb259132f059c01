#pragma once

#include <string>
#include <vector>

#include "jvm/jvm.h"
#include "native/unwinder.h"

namespace jddr {

/// Something that starts at an address, or holds it.
struct Place {
  /// "object", "heap", "class", "loader", "thread", "stack", "symbol", "module", "mapping", or a
  /// CodeLocation's kind.
  std::string kind;
  std::string name;
  Address start = 0;
  std::string detail;  ///< "field next", "element 3", "its Thread object".
};

/// All that is known of `address`, most particular first. Empty if nothing was mapped there.
/// `jvm` may be null. Inside the heap, it walks the span that holds the address.
std::vector<Place> findPlaces(const AddressSpace& memory, const Jvm* jvm, const Unwinder& unwinder,
                              Address address, Work& work);

/// "object java.lang.String at 0x1000 + 0xc: field value".
std::string describePlace(const Place& place, Address address);

}  // namespace jddr
