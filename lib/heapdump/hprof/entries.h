#pragma once

#include <array>

#include "base/address.h"
#include "base/target.h"
#include "jvm/hprof_format.h"

// The entries of a heap segment, read in place. `Id` is uint32_t or uint64_t.
namespace jddr::hprof {

template <class T>
[[gnu::always_inline]] inline T big(const uint8_t* bytes) {
  return load<T>(bytes, std::endian::big);
}

/// 0 for a code that is no type's.
constexpr unsigned bytesOfCode(uint8_t code, unsigned idBytes) {
  constexpr std::array<uint8_t, 12> kBytes{0, 0, 0, 0, 1, 2, 4, 8, 1, 2, 4, 8};
  return code == kReferenceCode ? idBytes : code < kBytes.size() ? kBytes[code] : 0;
}

/// For a code that is a type's.
constexpr JavaType typeOfCode(uint8_t code) {
  return code == kReferenceCode ? JavaType::reference
                                : JavaType{kPrimitiveLetters[code - kFirstPrimitiveCode]};
}

/// Reads values one after another. Past the end it gives zeros, and says so.
class Cursor {
 public:
  Cursor(Bytes file, uint64_t position, unsigned idBytes)
      : file_(file), position_(position), idBytes_(idBytes) {}

  uint64_t position() const { return position_; }
  bool overran() const { return position_ > file_.size(); }
  void skip(uint64_t bytes) { position_ += bytes; }

  uint64_t take(unsigned bytes) {
    position_ += bytes;
    return overran() ? 0 : loadUnsigned(&file_[position_ - bytes], bytes, std::endian::big);
  }
  uint8_t u1() { return static_cast<uint8_t>(take(1)); }
  uint16_t u2() { return static_cast<uint16_t>(take(2)); }
  uint32_t u4() { return static_cast<uint32_t>(take(4)); }
  uint64_t id() { return take(idBytes_); }

 private:
  Bytes file_;
  uint64_t position_;
  unsigned idBytes_;
};

/// Where the parts of an object's entry are. After its tag come its id and a stack trace's number.
template <class Id>
struct EntryForm {
  static constexpr unsigned kBody = 1 + sizeof(Id) + 4;
  static constexpr unsigned kFields = kBody + sizeof(Id) + 4;  ///< Also an object array's elements.
  static constexpr unsigned kPrimitives = kBody + 4 + 1;

  static Address address(const uint8_t* entry) { return big<Id>(entry + 1); }
  static Address classOfInstance(const uint8_t* entry) { return big<Id>(entry + kBody); }
  static uint32_t fieldBytes(const uint8_t* entry) { return big<uint32_t>(entry + kFields - 4); }
  static uint32_t length(const uint8_t* entry) { return big<uint32_t>(entry + kBody); }
  static Address classOfArray(const uint8_t* entry) { return big<Id>(entry + kBody + 4); }
  static uint8_t elementCode(const uint8_t* entry) { return entry[kBody + 4]; }
};

/// As bytesOfEntry(), for all but instances and arrays with their data.
uint64_t bytesOfRareEntry(Bytes rest, unsigned idBytes);

/// 0 if no entry is there, or if it does not end within `available` bytes, of which there is one.
template <class Id>
[[gnu::always_inline]] inline uint64_t bytesOfEntry(const uint8_t* entry, uint64_t available) {
  using Form = EntryForm<Id>;
  uint64_t bytes = 0;
  const Entry tag{*entry};
  if (tag == Entry::instance && available >= Form::kFields) [[likely]] {
    bytes = uint64_t{Form::kFields} + Form::fieldBytes(entry);
  } else if (tag == Entry::primitiveArray && available >= Form::kPrimitives) {
    const unsigned width = bytesOfCode(Form::elementCode(entry), 0);
    bytes = width == 0 ? 0 : Form::kPrimitives + uint64_t{Form::length(entry)} * width;
  } else if (tag == Entry::objectArray && available >= Form::kFields) {
    bytes = Form::kFields + uint64_t{Form::length(entry)} * sizeof(Id);
  } else {
    return bytesOfRareEntry({entry, available}, sizeof(Id));
  }
  return bytes <= available ? bytes : 0;
}

/// Calls `visit(entry)` for the entries that start in `starts` and end by `end`. Returns where the
/// next would start, which is before `starts.end` only if there is none.
template <class Id, class Visit>
[[gnu::always_inline]] inline uint64_t walkEntries(Bytes file, AddressRange starts, uint64_t end,
                                                   const Visit& visit) {
  // Each entry's place depends on the last one's contents, so the CPU cannot look ahead.
  constexpr size_t kPrefetchBytes = 2048;
  const uint8_t* entry = file.data() + starts.start;
  const uint8_t* const stop = file.data() + starts.end;
  const uint8_t* const limit = file.data() + end;
  while (entry < stop) {
    __builtin_prefetch(entry + kPrefetchBytes);
    const uint64_t bytes = bytesOfEntry<Id>(entry, static_cast<uint64_t>(limit - entry));
    if (bytes == 0) [[unlikely]]
      break;
    visit(entry);
    entry += bytes;
  }
  return static_cast<uint64_t>(entry - file.data());
}

/// Calls `use(Id())` with the type of an id of that size.
template <class Use>
auto withIdType(unsigned idBytes, const Use& use) {
  return idBytes == 4 ? use(uint32_t()) : use(uint64_t());
}

/// The first place in `window` from which several objects follow one another, or do until `end`.
std::optional<uint64_t> findPlausibleEntry(Bytes file, AddressRange window, uint64_t end,
                                           unsigned idBytes);

}  // namespace jddr::hprof
