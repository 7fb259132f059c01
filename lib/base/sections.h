#pragma once

#include <cstring>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/address.h"
#include "base/large_array.h"
#include "base/output_file.h"
#include "base/work.h"

// The file of a stored index: named sections, each a row of values in the host's own form. Large
// arrays are used where they lie. docs/index.md has the format.
namespace jddr {

constexpr uint32_t kIndexFormatVersion = 1;

/// Stands for all that a section was computed from. A section with another one is not used.
class Fingerprint {
 public:
  template <class... Values>
  Fingerprint& add(const Values&... values) {
    (mix(values), ...);
    return *this;
  }
  uint64_t value() const { return value_; }

 private:
  void mix(uint64_t word) {
    value_ = (value_ ^ word) * 0x9E3779B97F4A7C15U;
    value_ ^= value_ >> 29;
  }
  void mix(std::string_view text);

  uint64_t value_ = 1;
};

/// A hash of many bytes, made on every core.
uint64_t checksumOf(Bytes bytes, unsigned jobs);

/// Ties its members together, in the order in which they are stored.
template <class T>
concept HasStoredParts = requires(T& value) {
  T::partsOf(value);
};

constexpr uint64_t kStoredArrayAlignment = 64;

class SectionReader {
 public:
  explicit SectionReader(Bytes bytes) : bytes_(bytes) {}

  /// Takes the values that SectionWriter was given. Views and LargeArrays point into the file.
  template <class... Parts>
  void operator()(Parts&... parts) {
    (take(parts), ...);
  }

 private:
  /// Throws Unanswerable past the section's end.
  Bytes next(uint64_t count, uint64_t elementBytes, uint64_t alignment = 1);
  uint64_t nextCount() {
    uint64_t count = 0;
    take(count);
    return count;
  }

  template <class T>
  void take(T& value) {
    if constexpr (HasStoredParts<T>) {
      std::apply([this](auto&... parts) { (this->take(parts), ...); }, T::partsOf(value));
    } else {
      static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>);
      std::memcpy(static_cast<void*>(&value), next(1, sizeof value).data(), sizeof value);
    }
  }
  template <class T>
  void take(std::vector<T>& values) {
    values.clear();
    for (uint64_t left = nextCount(); left != 0; --left) take(values.emplace_back());
  }
  template <class T>
  void take(LargeArray<T>& values) {
    const uint64_t count = nextCount();
    values = LargeArray<T>::borrowing(next(count, sizeof(T), kStoredArrayAlignment).data(), count);
  }
  void take(Bytes& bytes) { bytes = next(nextCount(), 1, kStoredArrayAlignment); }
  void take(std::string_view& text);
  void take(std::string& text);
  void take(Diagnostics& diagnostics);

  Bytes bytes_;
  uint64_t used_ = 0;
};

/// Where a section lies, and what it must be.
struct SectionEntry {
  std::string name;
  uint64_t fingerprint = 0;
  uint64_t offset = 0;
  uint64_t bytes = 0;
  uint64_t checksum = 0;

  static auto partsOf(auto& self) {
    return std::tie(self.name, self.fingerprint, self.offset, self.bytes, self.checksum);
  }
};

class SectionWriter {
 public:
  explicit SectionWriter(OutputFile& file);

  template <class... Parts>
  void section(std::string_view name, uint64_t fingerprint, const Parts&... parts) {
    entries_.push_back({std::string(name), fingerprint, file_.size()});
    (put(parts), ...);
    end(entries_.back());
  }
  /// Writes the list of sections, and commits the file.
  void finish();

 private:
  void append(const void* data, uint64_t bytes, uint64_t alignment = 1);
  void flush();
  void end(SectionEntry& entry);

  template <class T>
  void put(const T& value) {
    if constexpr (HasStoredParts<T>) {
      std::apply([this](const auto&... parts) { (this->put(parts), ...); }, T::partsOf(value));
    } else {
      static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>);
      append(&value, sizeof value);
    }
  }
  template <class T>
  void put(const std::vector<T>& values) {
    put(uint64_t{values.size()});
    for (const T& each : values) put(each);
  }
  template <class T>
  void put(const LargeArray<T>& values) {
    put(values.size());
    append(values.begin(), values.size() * sizeof(T), kStoredArrayAlignment);
  }
  void put(Bytes bytes);
  void put(std::string_view text);
  void put(const std::string& text) { put(std::string_view(text)); }
  void put(const Diagnostics& diagnostics);

  OutputFile& file_;
  std::vector<SectionEntry> entries_;
  std::string chunk_;
  Fingerprint checksum_;
};

/// The sections of a mapped index. One that was made with no file has none.
class StoredSections {
 public:
  StoredSections() = default;
  /// Throws Unanswerable, with the reason alone, unless `file` is a whole index of our version.
  StoredSections(Bytes file, std::string path);

  /// Nothing if there is no such section. One that is damaged or stale also earns a warning.
  std::optional<SectionReader> find(std::string_view name, uint64_t fingerprint, Work& work) const;

  /// Reads the section into `parts`, if it can be used.
  template <class... Parts>
  bool load(std::string_view name, uint64_t fingerprint, Work& work, Parts&... parts) const {
    std::optional<SectionReader> section = find(name, fingerprint, work);
    if (section) (*section)(parts...);
    return section.has_value();
  }

  bool empty() const { return entries_.empty(); }

 private:
  Bytes file_;
  std::string path_;
  std::vector<SectionEntry> entries_;
};

/// Nothing if `file` does not begin as an index does.
std::optional<uint32_t> indexFormatVersionOf(Bytes file);

}  // namespace jddr
