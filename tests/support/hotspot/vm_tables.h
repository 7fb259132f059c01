#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/memory_image.h"

namespace jddr::test::hotspot {

/// Lays out C++ types, and describes them in an image as vmStructs.cpp would. Members are named
/// "Type::field".
class VmTables {
 public:
  explicit VmTables(MemoryImage& image);

  /// `members` is like "jint _length; static Klass* _head; hidden void* _next". A hidden member
  /// takes room but is not exported. `name` may be "Type : Supertype".
  void type(const std::string& name, const std::string& members = {});
  void constants(const std::string& scope, const std::map<std::string, int64_t>& values);

  /// Exports `member` under another name too.
  void alias(const std::string& name, const std::string& member) {
    members_[name] = members_.at(member);
  }

  /// Exports it only under that name, as another release does.
  void rename(const std::string& member, const std::string& name) {
    alias(name, member);
    members_.at(member).hidden = true;
  }

  uint64_t sizeOf(const std::string& type) const;
  uint64_t offsetOf(const std::string& member) const { return members_.at(member).place; }

  /// Zeros for one instance, and for what follows it.
  Address make(const std::string& type, uint64_t extraBytes = 0);
  void set(Address instance, const std::string& member, uint64_t value);
  void setStatic(const std::string& member, uint64_t value) { set(0, member, value); }

  /// Writes the four tables. Gives the addresses of the variables that libjvm would export.
  std::map<std::string, Address, std::less<>> publish();

 private:
  struct Type {
    std::string super;
    uint64_t bytes = 0;
    bool isInteger = false;
    bool isUnsigned = false;
  };
  struct Member {
    std::string type;
    uint64_t place = 0;  ///< An offset, or a static member's address.
    bool isStatic = false;
    bool hidden = false;
  };
  using Row = std::vector<uint64_t>;
  struct Column {
    std::string name;
    unsigned bytes;
  };

  void publishTable(const std::string& kind, const std::vector<Column>& columns,
                    const std::vector<Row>& rows);
  uint64_t text(const std::string& value) { return value.empty() ? 0 : image_.allocateText(value); }

  MemoryImage& image_;
  unsigned word_;
  std::map<std::string, Type> types_;
  std::map<std::string, Member> members_;
  std::map<std::string, int64_t> constants_;
  std::map<std::string, Address, std::less<>> exports_;
};

}  // namespace jddr::test::hotspot
