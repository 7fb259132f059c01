#pragma once

#include <array>
#include <bit>
#include <tuple>

#include "base/cpu.h"
#include "base/large_array.h"

namespace jddr {

namespace bits {

constexpr uint64_t kEachByte = 0x0101'0101'0101'0101;

/// Byte k of the result counts the ones in bytes 0 to k. Unlike std::popcount, this is no
/// library call on baseline x86-64.
constexpr uint64_t runningCounts(uint64_t word) {
  word -= word >> 1 & 0x55 * kEachByte;
  word = (word & 0x33 * kEachByte) + (word >> 2 & 0x33 * kEachByte);
  return ((word + (word >> 4)) & 0x0F * kEachByte) * kEachByte;
}

#if defined(__x86_64__)
// As assembly, since an intrinsic cannot be inlined into a function built for the baseline.
inline uint32_t popcnt(uint64_t word) {
  asm volatile("popcnt %0, %0" : "+r"(word) : : "cc");
  return static_cast<uint32_t>(word);
}
inline uint64_t pdep(uint64_t value, uint64_t mask) {
  asm volatile("pdep %1, %0, %0" : "+r"(value) : "r"(mask));
  return value;
}
#endif

constexpr uint32_t countOnes(uint64_t word) {
#if defined(__x86_64__)
  if (!std::is_constant_evaluated() && cpu::kHasBitInstructions) return popcnt(word);
#endif
  return static_cast<uint32_t>(runningCounts(word) >> 56);
}

inline constexpr auto kNthOneOfByte = [] {
  std::array<std::array<uint8_t, 8>, 256> table{};
  for (unsigned byte = 0; byte < 256; ++byte)
    for (unsigned rest = byte, n = 0; rest != 0; rest &= rest - 1)
      table[byte][n++] = static_cast<uint8_t>(std::countr_zero(rest));
  return table;
}();

/// Where the one that has `n` ones below it is.
constexpr uint32_t nthOne(uint64_t word, uint32_t n) {
#if defined(__x86_64__)
  if (!std::is_constant_evaluated() && cpu::kHasBitInstructions)
    return static_cast<uint32_t>(__builtin_ctzll(pdep(uint64_t{1} << n, word)));
#endif
  const uint64_t counts = runningCounts(word);
  const uint64_t passed = ((n * kEachByte | 0x80 * kEachByte) - counts) >> 7 & kEachByte;
  const auto shift = static_cast<uint32_t>(passed * kEachByte >> 56) * 8;
  return shift + kNthOneOfByte[word >> shift & 0xFF][n - (counts << 8 >> shift & 0xFF)];
}

}  // namespace bits

/// A set of small numbers. Any thread may read and change it.
class Bitmap {
 public:
  Bitmap(const MemoryBudget& budget, uint64_t size) : words_(budget, (size + 63) / 64) {}
  Bitmap(const MemoryBudget& budget, const Bitmap& other) : words_(budget, other.words_.size()) {
    std::ranges::copy(other.words_, words_.begin());
  }

  /// For a set that often has few members.
  static Bitmap sparse(const MemoryBudget& budget, uint64_t size) {
    Bitmap bitmap(budget, size);
    bitmap.words_.expectFewWrites();
    return bitmap;
  }

  [[gnu::always_inline]] bool has(uint64_t index) const {
    return (word(index / 64) & maskOf(index)) != 0;
  }

  void add(uint64_t index) {
    if (!has(index)) __atomic_fetch_or(&words_[index / 64], maskOf(index), __ATOMIC_RELAXED);
  }
  /// add() for `indexOf(item)` of each item. It is quick if they rise slowly.
  template <class Items, class IndexOf>
  void addEach(const Items& items, const IndexOf& indexOf) {
    for (auto item = items.begin(); item != items.end();) {
      const uint64_t wordIndex = indexOf(*item) / 64;
      uint64_t mask = 0;
      for (; item != items.end() && indexOf(*item) / 64 == wordIndex; ++item)
        mask |= maskOf(indexOf(*item));
      __atomic_fetch_or(&words_[wordIndex], mask, __ATOMIC_RELAXED);
    }
  }
  /// Faster than add(), while no other thread changes the same 64 numbers.
  void addAlone(uint64_t index) { setWord(index / 64, word(index / 64) | maskOf(index)); }
  void removeAlone(uint64_t index) { setWord(index / 64, word(index / 64) & ~maskOf(index)); }
  void clear() { std::ranges::fill(words_, 0); }

  uint64_t count() const {
    uint64_t total = 0;
    for (const uint64_t each : words_) total += bits::countOnes(each);
    return total;
  }

  /// Visits the members in [first, end) in order. Both are multiples of 64, or past the last.
  template <class Visit>
  void forEach(uint64_t first, uint64_t end, const Visit& visit) const {
    for (uint64_t index = first / 64; index < words_.size() && index * 64 < end; ++index)
      for (uint64_t rest = word(index); rest != 0; rest &= rest - 1)
        visit(static_cast<uint32_t>(index * 64 + static_cast<unsigned>(std::countr_zero(rest))));
  }
  template <class Visit>
  void forEach(const Visit& visit) const {
    forEach(0, UINT64_MAX, visit);
  }

  static auto partsOf(auto& self) { return std::tie(self.words_); }

 private:
  friend class RankedSet;

  static uint64_t maskOf(uint64_t index) { return uint64_t{1} << index % 64; }
  uint64_t word(uint64_t index) const { return __atomic_load_n(&words_[index], __ATOMIC_RELAXED); }
  void setWord(uint64_t index, uint64_t value) {
    __atomic_store_n(&words_[index], value, __ATOMIC_RELAXED);
  }

  LargeArray<uint64_t> words_;
};

/// A set that numbers its members in order, at 1.5 bits for each possible member. A member's
/// number is its rank.
class RankedSet {
 public:
  static constexpr uint32_t kAbsent = UINT32_MAX;

  explicit RankedSet(const MemoryBudget& budget) : blocks_(budget), samples_(budget) {}
  /// Of fewer than kAbsent members.
  RankedSet(const MemoryBudget& budget, const Bitmap& members)
      : blocks_(budget, members.words_.size()),
        samples_(budget, (members.count() + kSampleEvery - 1) / kSampleEvery) {
    uint64_t sampled = 0;
    for (uint64_t index = 0; index < blocks_.size(); ++index) {
      blocks_[index] = {members.words_[index], size_};
      size_ += bits::countOnes(members.words_[index]);
      while (sampled * kSampleEvery < size_) samples_[sampled++] = index;
    }
  }

  static auto partsOf(auto& self) { return std::tie(self.blocks_, self.samples_, self.size_); }

  uint32_t size() const { return size_; }

  /// In rising order.
  [[gnu::always_inline]] void append(uint64_t member) {
    appendWord(member / 64, uint64_t{1} << member % 64, 1);
  }
  /// Appends 64 * `index` + k for each bit k, of which there are `count`.
  [[gnu::always_inline]] void appendWord(uint64_t index, uint64_t word, uint32_t count) {
    while (blocks_.size() <= index) blocks_.append({0, size_});
    blocks_[index].bits |= word;
    size_ += count;
    while (samples_.size() * kSampleEvery < size_) samples_.append(index);
  }
  void shrinkToFit() {
    blocks_.truncate(blocks_.size());
    samples_.truncate(samples_.size());
  }

  /// How many members are below `value`.
  [[gnu::always_inline]] uint32_t countBelow(uint64_t value) const {
    if (value / 64 >= blocks_.size()) return size_;
    const Block& block = blocks_[value / 64];
    return block.firstRank + bits::countOnes(block.bits & ((uint64_t{1} << value % 64) - 1));
  }
  bool has(uint64_t value) const {
    return value / 64 < blocks_.size() && (blocks_[value / 64].bits >> value % 64 & 1) != 0;
  }
  [[gnu::always_inline]] uint32_t rankOf(uint64_t value) const {
    return has(value) ? countBelow(value) : kAbsent;
  }

  [[gnu::always_inline]] uint64_t member(uint32_t rank) const {
    const auto isPast = [&](uint64_t index) {
      return rank - blocks_[index].firstRank >= bits::countOnes(blocks_[index].bits);
    };
    // In a dense set it is within two blocks of its sample, and that takes no branch.
    uint64_t index = samples_[rank / kSampleEvery];
    index += isPast(index) ? 1U : 0U;
    index += isPast(index) ? 1U : 0U;
    if (isPast(index)) [[unlikely]]
      index = searchBlocks(rank, index);
    return index * 64 + bits::nthOne(blocks_[index].bits, rank - blocks_[index].firstRank);
  }

  /// member() for ranks that often follow each other, when it is much faster.
  class Cursor {
   public:
    explicit Cursor(const RankedSet& set) : set_(set) {}

    bool isNext(uint32_t rank) const { return rank == nextRank_ && rest_ != 0; }
    [[gnu::always_inline]] uint64_t member(uint32_t rank) {
      if (!isNext(rank)) {
        const uint64_t found = set_.member(rank);
        blockStart_ = found - found % 64;
        rest_ = set_.blocks_[found / 64].bits >> found % 64 << found % 64;
      }
      nextRank_ = rank + 1;
      return blockStart_ +
             static_cast<unsigned>(std::countr_zero(std::exchange(rest_, rest_ & (rest_ - 1))));
    }

   private:
    const RankedSet& set_;
    uint32_t nextRank_ = 0;
    uint64_t blockStart_ = 0;
    uint64_t rest_ = 0;  ///< The block's members from `nextRank_` on.
  };

  void prefetchValue(uint64_t value) const {
    if (value / 64 < blocks_.size()) blocks_.prefetch(value / 64);
  }
  void prefetchRank(uint32_t rank) const { blocks_.prefetch(samples_[rank / kSampleEvery]); }

 private:
  static constexpr uint32_t kSampleEvery = 32;

  struct [[gnu::packed]] Block {
    uint64_t bits;
    uint32_t firstRank;
  };

  uint64_t searchBlocks(uint32_t rank, uint64_t first) const {
    const uint64_t sample = rank / kSampleEvery;
    const uint64_t end = sample + 1 < samples_.size() ? samples_[sample + 1] + 1 : blocks_.size();
    for (uint64_t count = end - first; count > 1; count -= count / 2)
      first += blocks_[first + count / 2].firstRank <= rank ? count / 2 : 0;
    return first;
  }

  LargeArray<Block> blocks_;
  LargeArray<uint64_t> samples_;  ///< The block of every kSampleEvery-th member.
  uint32_t size_ = 0;
};

}  // namespace jddr
