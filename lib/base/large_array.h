#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <memory>
#include <type_traits>
#include <utility>

namespace jddr {

/// How much private memory a family of arrays may take. Copies share one count of what is in use.
struct MemoryBudget {
  uint64_t limitBytes = UINT64_MAX;
  std::shared_ptr<std::atomic<uint64_t>> usedBytes = std::make_shared<std::atomic<uint64_t>>(0);
};

/// Zeroed pages: private if the budget has room for them, else of a nameless temporary file.
class Pages {
 public:
  /// Throws Unanswerable if the system has no room for them.
  Pages(const MemoryBudget& budget, uint64_t bytes);
  /// Another's, which are only read, and never given back.
  explicit Pages(const void* borrowed) : data_(const_cast<void*>(borrowed)) {}
  Pages(Pages&& other) noexcept;
  Pages& operator=(Pages&& other) noexcept;
  ~Pages() { shrink(0); }

  void* data() const { return data_; }
  uint64_t bytes() const { return bytes_; }
  bool inFile() const { return inFile_; }
  const MemoryBudget& budget() const { return budget_; }

  /// Gives back the pages past `bytes`.
  void shrink(uint64_t bytes);
  /// Makes room for at least `bytes`, and keeps the first `usedBytes`.
  void grow(uint64_t bytes, uint64_t usedBytes);
  /// Takes small pages, so that those which are never written cost nothing.
  void expectFewWrites();

 private:
  MemoryBudget budget_;
  void* data_ = nullptr;
  uint64_t bytes_ = 0;
  bool inFile_ = false;
};

/// How many turns ahead a loop asks for memory. Prefetches in a burst of their own are dropped.
constexpr size_t kLookAhead = 16;

/// An array with an element for each object or reference of a heap. It starts as zeros.
template <class T>
class LargeArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  explicit LargeArray(const MemoryBudget& budget, uint64_t size = 0)
      : pages_(budget, size * sizeof(T)), size_(size) {}

  /// A constant view of elements that outlive it.
  static LargeArray borrowing(const void* elements, uint64_t size) {
    LargeArray view(MemoryBudget{});
    view.pages_ = Pages(elements);
    view.size_ = size;
    return view;
  }

  uint64_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  bool inFile() const { return pages_.inFile(); }
  T* begin() { return static_cast<T*>(pages_.data()); }
  const T* begin() const { return static_cast<const T*>(pages_.data()); }
  T* end() { return begin() + size_; }
  const T* end() const { return begin() + size_; }
  T& operator[](uint64_t index) { return begin()[index]; }
  const T& operator[](uint64_t index) const { return begin()[index]; }

  void prefetch(uint64_t index) const { __builtin_prefetch(begin() + index); }

  void append(const T& value) { *extend(1) = value; }
  /// Appends `count` elements, for the caller to set.
  T* extend(uint64_t count) {
    if ((size_ + count) * sizeof(T) > pages_.bytes()) [[unlikely]]
      pages_.grow((size_ + count) * sizeof(T), size_ * sizeof(T));
    return begin() + std::exchange(size_, size_ + count);
  }

  void expectFewWrites() { pages_.expectFewWrites(); }

  /// Keeps the room for append().
  void clear() { size_ = 0; }

  /// Drops the elements past `size`, and the room that append() had set aside.
  void truncate(uint64_t size) {
    size_ = size;
    pages_.shrink(size * sizeof(T));
  }

 private:
  Pages pages_;
  uint64_t size_;
};

}  // namespace jddr
