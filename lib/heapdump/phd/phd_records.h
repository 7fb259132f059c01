#pragma once

#include <array>
#include <string>

#include "dump/dump.h"
#include "jvm/java_type.h"

// OpenJ9's portable heap dump, as runtime/rasdump/heapdump.cpp writes it.
namespace jddr::phd {

struct Header {
  uint32_t version = 0;
  unsigned wordBytes = 4;
  bool hashesAll = false;  ///< Every record has 16 bits of hash, as before IBM Java 6.0.1.
  std::string build;
  uint64_t firstRecord = 0;
};

/// Throws Unanswerable for a header that is cut short, damaged, or of another version.
Header readHeader(const Dump& dump);

/// A record gives its address, and often its class, by those before it.
struct Place {
  uint64_t position = 0;
  Address address = 0;
  std::array<Address, 4> recentClasses{};
  uint64_t classesSeen = 0;
};

struct Record {
  enum class Kind { instance, objectArray, primitiveArray, klass, end, cut, damaged };

  bool isObject() const { return kind < Kind::end; }

  Kind kind = Kind::damaged;
  Address address = 0;
  Address classAddress = 0;  ///< An array's element class, or a class's superclass.
  JavaType elementType = JavaType::reference;
  uint32_t length = 0;
  uint64_t bytes = 0;  ///< An array's, from version 6. Of a class, its instances'.
  bool isHashed = false;
  std::string_view name;
  // The references that are not null, each as a distance from the object in units of 4 bytes.
  const uint8_t* references = nullptr;
  uint32_t referenceCount = 0;
  unsigned referenceBytes = 1;
};

/// Moves `place` past it, if it is an object's.
Record readRecord(Bytes file, const Header& header, Place& place);

Address referenceAt(const Header& header, const Record& record, uint32_t index);

}  // namespace jddr::phd
