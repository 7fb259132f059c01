#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/errors.h"

namespace jddr {

struct Diagnostic {
  std::optional<Address> address;
  std::string message;
  bool partial = true;  ///< False for a warning, which leaves the answer complete.

  bool operator==(const Diagnostic&) const = default;
};

/// What an answer is missing. Not thread-safe: parallel tasks keep one each and merge them in
/// order, so the output does not depend on --jobs. Repeats are dropped.
class Diagnostics {
 public:
  /// Further entries are only counted.
  static constexpr size_t kMaxEntries = 1000;

  void add(std::string message) { record({std::nullopt, std::move(message)}); }
  void add(Address address, std::string message) { record({address, std::move(message)}); }
  void warn(std::string message) { record({std::nullopt, std::move(message), false}); }
  void record(Diagnostic diagnostic);
  void merge(const Diagnostics& other);

  /// Runs `step`. If it meets damage, records "`subject`: cause" and returns false.
  template <class Step>
  bool attempt(std::string_view subject, Step&& step) {
    try {
      step();
      return true;
    } catch (const CorruptData& damage) {
      addDamage(subject, damage);
      return false;
    }
  }

  /// Where more than a few are of memory that is missing for one reason, keeps the first and a
  /// count. Warnings that differ only in a last name, after a colon, become one.
  void foldByCause();

  bool complete() const { return complete_; }
  bool empty() const { return entries_.empty(); }
  size_t size() const { return entries_.size(); }
  size_t unlisted() const { return unlisted_; }
  const Diagnostic& operator[](size_t index) const { return entries_[index]; }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

 private:
  void addDamage(std::string_view subject, const CorruptData& damage);

  std::vector<Diagnostic> entries_;
  size_t unlisted_ = 0;
  bool complete_ = true;
};

}  // namespace jddr
