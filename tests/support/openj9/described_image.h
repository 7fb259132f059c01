#pragma once

#include <map>
#include <string>

#include "support/memory_image.h"

namespace jddr::test {

class DescribedImage;

using FieldValues = std::vector<std::pair<std::string, uint64_t>>;

/// One structure in a DescribedImage. It converts to its address.
class Record {
 public:
  Record(DescribedImage& image, std::string type, Address address)
      : image_(&image), type_(std::move(type)), address_(address) {}

  operator Address() const { return address_; }
  Address address() const { return address_; }
  Address addressOf(const std::string& field) const;
  Record embedded(const std::string& field) const;
  /// Element `index` of an array of these.
  Record operator[](uint64_t index) const;

  /// A self-relative field takes the address that it is to point to.
  const Record& set(const std::string& field, uint64_t value) const;
  const Record& set(const FieldValues& values) const;

 private:
  DescribedImage* image_;
  std::string type_;
  Address address_;
};

/// Memory that describes its own structures in a DDR blob. It lays them out as a C compiler would.
class DescribedImage : public MemoryImage {
 public:
  using MemoryImage::MemoryImage;

  /// Adds fields, as "UDATA size; J9UTF8* name; J9SRP next; U8[16] data; U32:3 bits; J9Pool pool",
  /// to a new structure or to the end of a known one.
  void define(const std::string& type, std::string_view fields, const std::string& super = {});
  void defineConstants(const std::string& type, const FieldValues& constants);
  /// Leaves a field or a constant out of the blob, as in a release that lacks it.
  void hide(const std::string& type, const std::string& member);
  void hide(const std::string& type) { types_.erase(type); }

  uint64_t sizeOf(const std::string& type) const;
  /// Zeros, with room for the fields that may yet be defined.
  Record make(const std::string& type, const FieldValues& values = {}, uint64_t count = 1);
  Record at(const std::string& type, Address address) { return {*this, type, address}; }
  Address makeWords(const std::vector<uint64_t>& words);
  void writeSelfRelative(Address address, Address target, unsigned bytes = 4);

  std::string blob() const;

 private:
  friend class Record;

  struct Member {
    std::string name;
    std::string type;
    uint64_t offset = 0;
    uint64_t bytes = 0;
    bool hidden = false;
  };
  struct Type {
    std::string super;
    uint64_t end = 0;
    uint64_t alignment = 1;
    std::vector<Member> fields;
    FieldValues constants;
  };

  /// Its size and its alignment.
  std::pair<uint64_t, uint64_t> measure(const std::string& type) const;
  const Member& member(const std::string& type, const std::string& field) const;

  std::map<std::string, Type> types_;
};

}  // namespace jddr::test
