#pragma once

#include "support/openj9/j9_heap.h"

namespace jddr::test {

/// Bytes of a ROM class, with the wider numbers in the target's order.
class RomBytes {
 public:
  struct Item {
    Item(int byte) : value(byte) {}
    Item(int64_t number, unsigned width) : value(number), bytes(width) {}

    int64_t value;
    unsigned bytes = 1;
  };

  RomBytes(std::initializer_list<Item> items = {}) : items_(items) {}
  void add(Item item) { items_.push_back(item); }
  uint64_t size() const;
  /// Returns the address after them.
  Address writeTo(MemoryImage& image, Address address) const;

 private:
  std::vector<Item> items_;
};

inline RomBytes::Item u16(int64_t value) { return {value, 2}; }
inline RomBytes::Item u32(int64_t value) { return {value, 4}; }

struct J9VariableSpec {
  RomBytes step;  ///< How it differs from the one before.
  std::string name;
  bool isGeneric = false;
};

/// A method, in a class of its own.
struct J9MethodSpec {
  static constexpr uint32_t kStatic = 8;
  static constexpr uint32_t kSynchronized = 0x20;
  static constexpr uint32_t kNative = 0x100;

  std::string name;  ///< "Demo.run(I)V".
  uint32_t modifiers = kStatic;
  unsigned arguments = 0;
  unsigned temporaries = 0;
  /// If empty, 31 nops and a return; without `lines`, bytecode i is then on line 100 + i.
  RomBytes bytecodes;
  std::vector<RomBytes> lines;
  std::vector<J9VariableSpec> variables;
  std::vector<std::array<uint32_t, 3>> handlers;  ///< Start, end and handler.
  /// Constants 2, 3 and so on: fields and methods as "name descriptor", strings in quotes.
  std::vector<std::string> constants;
  bool withAnnotations = false;
  uint64_t classModifiers = 0;
  Address loader = 0;
};

struct J9Method {
  Record ram;
  Record owner;
  Address constantPool;
  Address bytecodes;
};

/// A place in a compiled method: a bytecode of an inlined site, or with site -1, of the method.
struct J9Position {
  int site = -1;
  int bci = 0;
};

struct J9MapSpec {
  uint32_t offset = 0;
  J9Position position;
  bool hasSlots = true;
  uint8_t references = 0;  ///< The arguments, then the frame's kMappedSlots.
  uint8_t monitors = 0;
  uint32_t registers = 0;
};

struct J9SiteSpec {
  Address method = 0;
  J9Position caller;
  uint8_t monitors = 0;
};

struct J9BodySpec {
  static constexpr unsigned kFrameSlots = 7;
  /// The top of the frame. The prologue saves registers just below them.
  static constexpr unsigned kMappedSlots = 4;
  static constexpr uint64_t kCodeBytes = 0x180;

  Address method = 0;
  unsigned arguments = 0;
  std::vector<J9MapSpec> maps = {{}};
  std::vector<J9SiteSpec> sites;
  uint8_t monitors = 0;
  uint8_t stackObjects = 0;
  std::optional<unsigned> savedRegister;
  bool wideOffsets = false;
};

struct J9Body {
  Record metadata;
  Address start;
};

/// A J9Heap with objects to hand out, methods and a code cache.
class J9Program : public J9Heap {
 public:
  static constexpr Address kCodeCache = 0x3000'0000;
  static constexpr Address kCallInPc = 0x2000'0100;
  static constexpr Address kInterpreterReturnPc = 0x2000'0200;

  explicit J9Program(J9Machine machine = {});

  /// An instance of `ramClass`, or a plain Object.
  Address newObject(Address ramClass = 0, uint64_t bytes = 16);
  /// A class that has one reference field, and then ints.
  Record addSmallClass(const std::string& name, const std::string& reference,
                       const std::vector<std::string>& numbers = {});
  /// A java.lang.Thread without a name.
  Address newThreadObject();
  /// A runnable one. Call it after newThreadObject(), on a machine with compressed references.
  Address newVirtualThreadObject();
  J9Method addMethod(const J9MethodSpec& spec);
  /// Bodies lie one after another, so that some share a bucket of the JIT's table.
  J9Body compile(const J9BodySpec& spec);

 private:
  Address writeDebugInfo(Address address, const J9MethodSpec& spec);
  void writeConstants(const Record& romClass, const std::vector<std::string>& constants);
  RomBytes::Item encode(J9Position position, bool hasNoSlots, bool hasMonitors) const;
  Address makeAtlas(const J9BodySpec& spec);

  Address nextObject_ = kBase;
  Address nextCode_ = kCodeCache;
  Address buckets_ = 0;
  Address threadClass_ = 0;
  Address virtualThreadClass_ = 0;
  std::map<uint64_t, std::vector<uint64_t>> bodiesByBucket_;
};

}  // namespace jddr::test
