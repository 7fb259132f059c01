// The least that any heap walk must do: fault in the bytes of the heap's objects and load one word
// from each cache line, on every core. Prints the seconds that this took; finding them is not
// counted. Of a heap dump, those bytes are the whole file.

#include <fmt/format.h>

#include <chrono>

#include "base/parallel.h"
#include "dump/mapped_file.h"
#include "jvm/heap_walk.h"
#include "session/session.h"

using namespace jddr;

namespace {

constexpr uint64_t kLineBytes = 64;
constexpr uint64_t kPageBytes = 4096;
constexpr uint64_t kTaskBytes = 4 << 20;

/// Gathers the stretches that hold objects, leaving out long holes.
class ExtentSink : public ObjectSink {
 public:
  explicit ExtentSink(std::vector<AddressRange>& all) : all_(all) {}

  void add(std::span<const HeapObject> objects) override {
    for (const HeapObject& object : objects) {
      if (own_.empty() || object.address > own_.back().end + kPageBytes)
        own_.push_back({object.address, object.address});
      own_.back().end = object.address + object.bytes;
    }
  }
  bool commit() override {
    all_.insert(all_.end(), own_.begin(), own_.end());
    return true;
  }

 private:
  std::vector<AddressRange>& all_;
  std::vector<AddressRange> own_;
};

/// In a session of its own, so that the timed one starts with no page mapped.
std::vector<AddressRange> objectExtents(const char* path, Work& work) {
  Session session(path, {}, work);
  std::vector<AddressRange> extents;
  if (session.dump().isHeapDump()) return extents;
  walkHeap(session.jvm(), work, [&] { return std::make_unique<ExtentSink>(extents); });
  return extents;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw UsageError("usage: jddr_floor DUMP");
  Work work;
  work.jobs = availableCores();
  const std::vector<AddressRange> extents = objectExtents(argv[1], work);
  Session session(argv[1], {}, work);
  std::vector<Bytes> tasks;
  for (const AddressRange& extent : extents) {
    const Bytes bytes = session.jvm().memory().bytesFrom(extent.start);
    tasks.push_back(bytes.first(std::min<uint64_t>(bytes.size(), extent.size())));
  }

  const MappedFile file(argv[1]);  // The session has touched its own mapping.
  if (session.dump().isHeapDump())
    for (uint64_t offset = 0; offset < file.bytes().size(); offset += kTaskBytes)
      tasks.push_back(clampedSlice(file.bytes(), offset, kTaskBytes));

  const auto start = std::chrono::steady_clock::now();
  std::atomic<uint64_t> total = 0;
  parallelFor(availableCores(), tasks.size(), [&](size_t index) {
    uint64_t sum = 0;
    for (size_t offset = 0; offset + sizeof sum <= tasks[index].size(); offset += kLineBytes)
      sum += load<uint64_t>(&tasks[index][offset], std::endian::native);
    total += sum;
  });
  fmt::print("{}\n",
             std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 3;
}
