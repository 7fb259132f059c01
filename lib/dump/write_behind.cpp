#include "dump/write_behind.h"

namespace jddr {

void WriteBehind::write(uint64_t offset, Bytes bytes) {
  constexpr size_t kBatchBytes = 4 << 20;
  ScratchFile::forEachRunOfData(offset, bytes, [&](uint64_t start, Bytes run) {
    if (filling_.places.empty() || filling_.places.back().end != start)
      filling_.places.push_back({start, start});
    filling_.places.back().end += run.size();
    filling_.bytes.insert(filling_.bytes.end(), run.begin(), run.end());
  });
  if (filling_.bytes.size() >= kBatchBytes) handOver();
}

void WriteBehind::handOver() {
  if (written_.valid()) written_.get();
  std::swap(filling_, writing_);
  filling_.bytes.clear();
  filling_.places.clear();
  written_ = std::async(std::launch::async, [this] {
    Bytes rest = writing_.bytes;
    for (const AddressRange& place : writing_.places) {
      file_.writeAll(place.start, rest.first(place.size()));
      rest = rest.subspan(place.size());
    }
  });
}

void WriteBehind::finish() {
  handOver();
  written_.get();
}

}  // namespace jddr
