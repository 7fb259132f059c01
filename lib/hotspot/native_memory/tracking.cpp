#include "hotspot/native_memory/tracking.h"

#include "hotspot/flags.h"
#include "hotspot/stacks/vm_data.h"

// vmStructs exports nothing of Native Memory Tracking. Its three tables are among the VM's
// variables, each with an entry for every category, and are recognised by what they must hold:
// names from "Java Heap" to "Unknown", counts that add up to their total, and reservations that
// match the heap and the code cache. Unless exactly one place fits each, none is used.
namespace jddr::hotspot {
namespace {

using Words = std::span<const uint64_t>;

constexpr size_t kMaxCategories = 64;

/// One table: a run of words, cut into entries.
struct CounterTable {
  Words words;
  size_t stride = 0;

  uint64_t at(size_t entry, size_t word) const { return words[entry * stride + word]; }
};

std::vector<uint64_t> readVmVariables(const Context& context) {
  std::vector<uint64_t> words;
  for (const AddressRange range : execution::vmVariables(context))
    execution::forEachWord(context.memory(), range,
                           [&](Address /*address*/, uint64_t word) { words.push_back(word); });
  return words;
}

/// NMTUtil's names run from "Java Heap" to "Unknown". Since 17 each follows its enumerator's.
std::vector<std::string_view> findCategoryNames(const AddressSpace& memory, Words words) {
  for (size_t first = 1; first < words.size(); ++first) {
    if (words[first] == 0 || shortTextAt(memory, words[first]) != "Java Heap") continue;
    const size_t stride = shortTextAt(memory, words[first - 1]) == "mtJavaHeap" ? 2 : 1;
    std::vector<std::string_view> names;
    for (size_t at = first; at < words.size() && names.size() < kMaxCategories; at += stride) {
      names.push_back(shortTextAt(memory, words[at]));
      if (names.back().empty()) break;
      if (names.back() == "Unknown") return names;
    }
  }
  return {};
}

/// A thread may be between two of the counters.
bool isAboutEqual(uint64_t left, uint64_t right) {
  return std::max(left, right) - std::min(left, right) <= left / 256;
}

/// MallocMemorySnapshot: for each category a counter of blocks and one of arenas, then a counter of
/// all blocks. A counter is a count and a size, and in later releases also their peaks.
bool blockCountsAddUp(const CounterTable& table, size_t categories) {
  constexpr uint64_t kLeastBlocks = 1000;
  const uint64_t total = table.at(categories, 0);
  if (total < kLeastBlocks || total > UINT32_MAX) return false;
  uint64_t blocks = 0;
  // In 8 the category of thread stacks counts threads here, with no size.
  for (size_t index = 0; index < categories; ++index)
    blocks += table.at(index, 1) == 0 ? 0 : table.at(index, 0);
  return isAboutEqual(total, blocks);
}

bool blockSizesAddUp(const CounterTable& table, size_t categories) {
  uint64_t bytes = 0;
  size_t inUse = 0;
  for (size_t index = 0; index < categories; ++index) {
    // The peaks add up nearly as well, but no greater peak follows them.
    if (table.stride > 4 && table.at(index, 3) < table.at(index, 1) / 2) return false;
    bytes += table.at(index, 1);
    inUse += table.at(index, 0) != 0 && table.at(index, 1) >= table.at(index, 0) ? 1U : 0U;
  }
  // In 8 and 11 the last counter sums the blocks' headers, of 8 or 16 bytes.
  const uint64_t blocks = table.at(categories, 0);
  const uint64_t total = table.at(categories, 1);
  return inUse >= categories / 3 &&
         (isAboutEqual(total, bytes) || isAboutEqual(total, blocks * 8) ||
          isAboutEqual(total, blocks * 16));
}

struct Reservations {
  uint64_t heapBytes = 0;
  size_t codeIndex = 0;
  uint64_t codeBytes = 0;
};

/// VirtualMemorySnapshot: for each category what is reserved and committed, and later the peak.
bool isMappingTable(const CounterTable& table, size_t categories, const Reservations& known) {
  constexpr uint64_t kPageBytes = 4096;
  const uint64_t code = table.at(known.codeIndex, 0);
  if (table.at(0, 0) < known.heapBytes || code < known.codeBytes || code > 2 * known.codeBytes)
    return false;
  for (size_t index = 0; index < categories; ++index)
    if (table.at(index, 1) > table.at(index, 0) || table.at(index, 0) % kPageBytes != 0)
      return false;
  return true;
}

template <class Matches>
std::vector<CounterTable> findTables(Words words, size_t entries, std::array<size_t, 2> strides,
                                     const Matches& matches) {
  std::vector<CounterTable> tables;
  for (const size_t stride : strides) {
    for (size_t first = 0; first + entries * stride <= words.size(); ++first) {
      const CounterTable table{words.subspan(first, entries * stride), stride};
      if (matches(table)) tables.push_back(table);
    }
  }
  return tables;
}

/// `jcmd VM.native_memory baseline` keeps an old copy of the two tables, one right after the other.
void dropBaseline(std::vector<CounterTable>& blocks, std::vector<CounterTable>& mappings) {
  for (auto table = blocks.begin(); table != blocks.end() && mappings.size() > 1; ++table) {
    const uint64_t* end = table->words.data() + table->words.size() - table->stride / 2;
    if (std::erase_if(mappings, [&](const auto& each) { return each.words.data() == end; }) == 0)
      continue;
    blocks.erase(table);
    return;
  }
}

NativeCategory summarize(const std::vector<std::string_view>& names, const CounterTable& blocks,
                         const CounterTable& mappings) {
  constexpr uint64_t kBlockHeaderBytes = 16;
  const size_t arena = blocks.stride / 2;
  uint64_t arenaBytes = 0;
  for (size_t index = 0; index < names.size(); ++index) arenaBytes += blocks.at(index, arena + 1);
  NativeCategory total{"Total"};
  for (size_t index = 0; index < names.size(); ++index) {
    uint64_t malloced = blocks.at(index, 1);
    // Arenas are made of chunks; only the spare ones count here.
    if (names[index].find("Chunk") != std::string_view::npos)
      malloced -= std::min(malloced, arenaBytes);
    if (names[index] == "Native Memory Tracking")
      malloced += blocks.at(names.size(), 0) * kBlockHeaderBytes;
    NativeCategory category{std::string(names[index])};
    category.children = {{"malloc", malloced, blocks.at(index, 0)},
                         {"arenas", blocks.at(index, arena + 1), blocks.at(index, arena)},
                         {"mmap", mappings.at(index, 1)}};
    std::erase_if(category.children, [](const NativeCategory& each) { return each.bytes == 0; });
    for (const NativeCategory& child : category.children) {
      category.bytes += child.bytes;
      category.allocations += child.allocations;
    }
    total.bytes += category.bytes;
    total.allocations += category.allocations;
    if (category.bytes != 0) total.children.push_back(std::move(category));
  }
  return total;
}

}  // namespace

std::string_view shortTextAt(const AddressSpace& memory, Address address) {
  constexpr size_t kMaxNameBytes = 64;
  const Bytes bytes = memory.bytesFrom(address);
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()),
                              std::min(bytes.size(), kMaxNameBytes));
  const size_t end = text.find('\0');
  return end == std::string_view::npos ? std::string_view() : text.substr(0, end);
}

std::vector<NativeCategory> readTrackingSummary(const Context& context, uint64_t codeCacheBytes,
                                                Diagnostics& damage) {
  const Address level = flagValue(context, "NativeMemoryTracking").value_or(0);
  if (level == 0 || context.memory().readCString(level) == "off") return {};
  context.noteRecognised("the counters of Native Memory Tracking");
  const std::vector<uint64_t> words = readVmVariables(context);
  const std::vector<std::string_view> names = findCategoryNames(context.memory(), words);
  const auto code = std::ranges::find(names, "Code");
  if (code != names.end()) {
    const Reservations known{flagValue(context, "MaxHeapSize").value_or(0),
                             static_cast<size_t>(code - names.begin()), codeCacheBytes};
    auto blocks = findTables(words, names.size() + 1, {4, 8}, [&](const CounterTable& table) {
      return blockCountsAddUp(table, names.size());
    });
    auto mappings = findTables(words, names.size(), {2, 3}, [&](const CounterTable& table) {
      return isMappingTable(table, names.size(), known);
    });
    dropBaseline(blocks, mappings);
    std::erase_if(blocks, [&](const auto& table) { return !blockSizesAddUp(table, names.size()); });
    if (blocks.size() == 1 && mappings.size() == 1)
      return {summarize(names, blocks[0], mappings[0])};
  }
  damage.add("Native Memory Tracking was on, but its counters cannot be recognised in this VM");
  return {};
}

}  // namespace jddr::hotspot
