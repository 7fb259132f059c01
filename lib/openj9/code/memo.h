#pragma once

#include <map>
#include <mutex>

namespace jddr::openj9::code {

/// Values that are computed once for each key, and then never move. Thread-safe.
template <class Key, class Value>
class Memo {
 public:
  template <class Compute>
  const Value& get(const Key& key, const Compute& compute) const {
    const std::scoped_lock lock(mutex_);
    return entries_.try_emplace(key, compute).first->second.value;
  }

 private:
  struct Entry {
    template <class Compute>
    explicit Entry(const Compute& compute) : value(compute()) {}

    Value value;
  };

  mutable std::mutex mutex_;
  mutable std::map<Key, Entry> entries_;
};

}  // namespace jddr::openj9::code
