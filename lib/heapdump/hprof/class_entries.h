#pragma once

#include "heapdump/hprof/outline.h"
#include "jvm/classes.h"

namespace jddr::hprof {

/// A field, or a reference that a class holds in another way, whose name is in angle brackets.
struct Member {
  std::string_view name;
  JavaType type = JavaType::reference;
  uint64_t position = 0;  ///< Of a static's value.
  uint64_t value = 0;

  bool isField() const { return !name.starts_with('<'); }
};

struct ClassEntry {
  const Member* staticNamed(std::string_view name) const;
  bool hasField(std::string_view name) const;

  uint64_t position = 0;
  Address id = 0;
  Address superId = 0;
  Address loader = 0;
  std::string name;          ///< As in Java source.
  uint32_t statedBytes = 0;  ///< Only Android's is what an instance took.
  std::vector<Member> statics;
  std::vector<Member> fields;

  const ClassEntry* super = nullptr;
  /// What an instance's record holds. Nothing if a superclass is lost.
  std::optional<uint32_t> fieldBytes;
};

/// The entries at those positions, each after its superclass's, without repeats. They refer to one
/// another, so the list must not be copied.
std::vector<ClassEntry> readClassEntries(const Outline& outline,
                                         const std::vector<uint64_t>& positions,
                                         Diagnostics& damage);

/// Null if there is none. For the JDK's own classes.
const ClassEntry* findEntry(const std::vector<ClassEntry>& classes, std::string_view name);

/// As in Java source, from a name in any of the spellings that VMs have used.
std::string nameOfLoaded(std::string_view name);

/// With the kind and the element type that its name tells.
Class classNamed(std::string name);

}  // namespace jddr::hprof
