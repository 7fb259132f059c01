#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/byte_writer.h"

namespace jddr::test {

/// Makes the parts of an HPROF file, for a test to put together.
class HprofWriter {
 public:
  struct Value {
    std::string name;
    char type = 'L';
    uint64_t bits = 0;
  };
  using Values = std::vector<Value>;

  explicit HprofWriter(unsigned idBytes, std::string version = "1.0.2")
      : idBytes_(idBytes), version_(std::move(version)) {}

  /// The header, and the strings, classes and stacks that the entries so far refer to.
  std::string start() const;
  /// A record with that body. `statedBytes` stands in for its true length.
  static std::string record(uint8_t tag, const std::string& body,
                            std::optional<uint64_t> statedBytes = {});
  /// start(), one segment for each of `segments`, and the end.
  std::string file(const std::vector<std::string>& segments) const;

  std::string klass(Address id, const std::string& name, Address super, const Values& fields = {},
                    const Values& statics = {}, Address loader = 0, uint32_t statedBytes = 0);
  /// With its own class's values first.
  std::string instance(Address id, Address klass, const Values& values = {}) const;
  std::string objectArray(Address id, Address klass, const std::vector<Address>& elements) const;
  /// `length` is taken from `data` unless it is given.
  std::string primitiveArray(Address id, char type, const std::string& data,
                             std::optional<uint64_t> length = {}) const;
  /// Each of `numbers` has 4 bytes.
  std::string root(uint8_t tag, Address id, const std::vector<uint32_t>& numbers = {}) const;

  struct Frame {
    Address klass = 0;
    std::string method;
    int line = -1;
  };
  /// The root of a thread with that stack.
  std::string thread(Address id, uint32_t serial, const std::vector<Frame>& frames);

 private:
  ByteWriter writer() const {
    return ByteWriter({.pointerSize = idBytes_, .byteOrder = std::endian::big});
  }
  uint64_t idOfText(const std::string& text);
  unsigned widthOf(char type) const;

  unsigned idBytes_;
  std::string version_;
  std::string records_;
  uint64_t lastId_ = 0;
  std::map<Address, uint32_t> serials_;
};

/// A small shop on a VM with compressed references, or a 32-bit one. Its static `Shop.orders` holds
/// three orders; a fourth is held weakly, and a fifth by a local of the thread "clerk".
struct HprofShop {
  explicit HprofShop(unsigned idBytes, bool ranOutOfMemory = false);

  std::string file() const { return writer.file({classes, objects, roots}); }

  static constexpr Address kOrderClass = 0x10500, kShopClass = 0x10600;
  static constexpr Address kOrders = 0x20000, kFirstOrder = 0x20020, kThread = 0x21000;
  static constexpr uint64_t kOrderBytes = 24;

  HprofWriter writer;
  std::string classes;
  std::string objects;
  std::string roots;
};

/// Writes a PHD, each record in the shortest form that holds it, as OpenJ9 does.
class PhdWriter {
 public:
  using References = std::vector<Address>;

  /// With `hashesAll`, as IBM Java 5 and 6 wrote it.
  PhdWriter(uint32_t version, unsigned wordBytes, bool hashesAll = false);

  void instance(Address address, Address klass, const References& references = {},
                bool isHashed = false);
  void objectArray(Address address, Address elementClass, uint32_t length, uint64_t bytes,
                   const References& references);
  void primitiveArray(Address address, char type, uint32_t length, uint64_t bytes,
                      bool isHashed = false);
  void klass(Address address, const std::string& name, Address super, uint32_t instanceBytes,
             const References& references);

  std::string file() const { return out_.data + '\3'; }

 private:
  /// Moves on to `address`, and returns how far that was, in units of 4 bytes.
  int64_t step(Address address);
  unsigned widthCodeOf(const References& references) const;
  void putReferences(const References& references);
  void putHash(bool isHashed);

  uint32_t version_;
  unsigned wordBytes_;
  bool hashesAll_;
  ByteWriter out_;
  Address last_ = 0;
  std::vector<Address> recentClasses_ = std::vector<Address>(4);
  size_t classesSeen_ = 0;
};

/// The same shop on OpenJ9, where `kHeldByLocal` and a ring of two orders have no referrer.
struct PhdShop {
  static constexpr Address kOrders = 0x20000, kFirstOrder = 0x20060, kHeldWeakly = 0x20098;
  static constexpr Address kHeldByLocal = 0x200B0, kRing = 0x200C8, kThread = 0x21000;

  static std::string file(uint32_t version, unsigned wordBytes, bool hashesAll = false);
};

}  // namespace jddr::test
