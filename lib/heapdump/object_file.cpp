#include "heapdump/object_file.h"

#include <bit>

#include "base/parallel.h"
#include "base/text.h"

namespace jddr::heapdump {
namespace {

constexpr std::string_view kRecordSection = "records";
// 16 TiB, which is the largest heap. An address further from the rest is damaged.
constexpr uint64_t kMaxPagesFromMedian = uint64_t{1} << (44 - ObjectIndex::kPageBits);
// A few scattered addresses must not be able to ask for much memory.
constexpr uint64_t kLeastPositionLimit = uint64_t{1} << 30;
constexpr uint64_t kMaxPositionsPerFileByte = 32;

std::vector<uint64_t> plausiblePages(std::vector<uint64_t> pages) {
  if (pages.empty()) return pages;
  const uint64_t median = pages[(pages.size() - 1) / 2];
  std::erase_if(pages, [&](uint64_t page) {
    return std::max(page, median) - std::min(page, median) > kMaxPagesFromMedian;
  });
  return pages;
}

}  // namespace

void AddressSpread::addPage(uint64_t page) {
  constexpr size_t kFewPages = 1024;
  pages.push_back(lastPage = page);
  // Some collectors list objects as they trace them, and so turn the page at nearly every one.
  if (pages.size() > 2 * tidied + kFewPages) tidy();
}

void AddressSpread::tidy() {
  const auto middle = pages.begin() + static_cast<ptrdiff_t>(tidied);
  const auto isKnown = [&](uint64_t page) {
    return std::binary_search(pages.begin(), middle, page);
  };
  const auto end = std::remove_if(middle, pages.end(), isKnown);
  std::sort(middle, end);
  std::inplace_merge(pages.begin(), middle, end);
  pages.erase(std::unique(pages.begin(), end), pages.end());
  tidied = pages.size();
}

void AddressSpread::merge(const AddressSpread& other) {
  allBits |= other.allBits;
  for (const uint64_t page : other.pages) addPage(page);
}

ObjectFile::ObjectFile(Bytes file, const Options& options, const Work& work)
    : file_(file),
      stored_(options.stored),
      fingerprint_(std::max<uint64_t>(options.number, 1)),
      jobs_(work.jobs),
      budget_{work.memoryLimitBytes} {}

uint32_t ObjectFile::addClass(Class klass) {
  klass.index = static_cast<uint32_t>(classes_.size());
  // No class of a VM has so high an address.
  if (klass.address == 0) klass.address = UINT64_MAX - klass.index;
  return classes_.emplace_back(std::move(klass)).index;
}

void ObjectFile::forEachBatch(Work& work, unsigned jobs, const Take& take) const {
  parallelFor(jobs, pieceCount(), [&](size_t piece) {
    Batches batches(take);
    list(piece, batches);
    batches.flush();
    work.progress.advance(1);
  });
}

RecordTable ObjectFile::makeTable(Work& work) const {
  RecordTable table(budget_, 1U << std::min(std::countr_zero(spread_.allBits), 8));
  ObjectIndex& index = table.index;
  index.setPages(plausiblePages(spread_.pages));
  if (index.positionCount() >
      std::max(kLeastPositionLimit, kMaxPositionsPerFileByte * file_.size()))
    throw Unanswerable(
        "the file's objects are scattered over more addresses than a heap's could "
        "be; it is damaged, and only 'histo' and 'classes' can read it");

  work.progress.begin("Numbering objects", 2 * pieceCount());
  std::atomic<uint64_t> listed = 0;
  {
    Bitmap starts(budget_, index.positionCount() + 1);
    const uint64_t astray = index.positionCount();
    forEachBatch(work, work.jobs, [&](std::span<const Listed> records) {
      starts.addEach(records, [&](const Listed& each) {
        return std::min(index.positionOf(each.address), astray);
      });
      listed += records.size();
    });
    starts.removeAlone(astray);
    index.setStarts(starts);
  }
  if (listed != index.size())
    table.damage.add(fmt::format("{} an address that is another's, or far from all others",
                                 countOf(listed - index.size(), "object has", "objects have")));

  table.low = LargeArray<uint32_t>(budget_, index.size());
  if (file_.size() > UINT32_MAX) table.high = LargeArray<uint16_t>(budget_, index.size());
  if (needsShapes_) table.shapes = LargeArray<uint32_t>(budget_, index.size());
  // Of two records with one address, the same must win on every run.
  forEachBatch(work, listed == index.size() ? work.jobs : 1, [&](std::span<const Listed> records) {
    for (const Listed& each : records) {
      const ObjectId id = index.find(each.address);
      if (id == kNoObject) continue;
      table.low[id] = static_cast<uint32_t>(each.position);
      if (!table.high.empty()) table.high[id] = static_cast<uint16_t>(each.position >> 32);
      if (needsShapes_) table.shapes[id] = each.shape;
    }
  });
  return table;
}

const RecordTable& ObjectFile::records(Work& work) const {
  const std::scoped_lock lock(mutex_);
  if (!table_) {
    RecordTable stored(budget_);
    bool isStored = false;
    ofIndex_ = diagnosticsOf(
        work, [&] { isStored = stored_.load(kRecordSection, fingerprint_, work, stored); });
    table_.emplace(isStored ? std::move(stored) : makeTable(work));
    hasTable_ = true;
  }
  work.diagnostics.merge(ofIndex_);
  work.diagnostics.merge(table_->damage);
  return *table_;
}

const RecordTable& ObjectFile::table() const {
  if (hasTable_) return *table_;
  Work work{.jobs = jobs_};
  return records(work);
}

void ObjectFile::save(SectionWriter& index, Work& work) const {
  index.section(kRecordSection, fingerprint_, records(work));
}

Listed ObjectFile::recordAt(Address address) const {
  const RecordTable& records = table();
  const ObjectId id = records.index.find(address);
  if (id == kNoObject) throw CorruptData(address, "the file has no object at {:#x}", address);
  return {address, records.positionOf(id), needsShapes_ ? records.shapes[id] : 0};
}

HeapObject ObjectFile::objectAt(Address address) const {
  const Listed record = recordAt(address);
  HeapObject object{};
  sizeUp({&record, 1}, &object);
  return object;
}

void ObjectFile::describe(ObjectId first, std::span<HeapObject> objects) const {
  const RecordTable& records = table();
  RankedSet::Cursor starts(records.index.starts());
  std::array<Listed, 64> batch;
  for (size_t done = 0; done < objects.size(); done += batch.size()) {
    const std::span some(batch.data(), std::min(batch.size(), objects.size() - done));
    for (Listed& each : some) {
      each = {records.index.addressAt(starts.member(first)), records.positionOf(first),
              needsShapes_ ? records.shapes[first] : 0};
      __builtin_prefetch(&file_[each.position]);
      ++first;
    }
    sizeUp(some, &objects[done]);
  }
}

std::vector<Tally> ObjectFile::census(Work& work) const {
  work.progress.begin("Counting objects", pieceCount());
  std::vector<Tally> totals(classes_.size());
  std::mutex mutex;
  parallelFor(work.jobs, pieceCount(), [&](size_t piece) {
    std::vector<Tally> tallies(totals.size());
    std::vector<HeapObject> objects;
    const Take count = [&](std::span<const Listed> records) {
      objects.resize(records.size());
      sizeUp(records, objects.data());
      for (const HeapObject& each : objects) tallies[each.classIndex] += {1, each.bytes};
    };
    Batches batches(count);
    list(piece, batches);
    batches.flush();
    work.progress.advance(1);
    const std::scoped_lock lock(mutex);
    for (size_t index = 0; index < totals.size(); ++index) totals[index] += tallies[index];
  });
  return totals;
}

AddressRange ObjectFile::addresses() const {
  if (spread_.pages.empty()) return {};
  const uint64_t lastPage = spread_.pages.back() << ObjectIndex::kPageBits;
  return {spread_.pages.front() << ObjectIndex::kPageBits,
          lastPage | ((uint64_t{1} << ObjectIndex::kPageBits) - 1)};
}

}  // namespace jddr::heapdump
