#include "heapdump/phd/phd_survey.h"

#include <unordered_map>

#include "base/text.h"

namespace jddr::phd {
namespace {

constexpr uint64_t kRecordBytesPerPiece = 1 << 20;
constexpr size_t kMaxUsedClasses = 1 << 22;
// In a shorter array, the header and the padding would hide how wide the elements are.
constexpr uint32_t kTellingLength = 16;
constexpr unsigned kLongestArrayHeader = 32;

class UsedClasses {
 public:
  explicit UsedClasses(std::vector<UsedClass>& all) : all_(all) {}

  /// Valid until the next call.
  UsedClass& at(Address address) {
    uint32_t& recent = recent_[address * 0x9E3779B97F4A7C15U >> 54];
    if (recent < all_.size() && all_[recent].address == address) [[likely]]
      return all_[recent];
    recent = indexes_.try_emplace(address, all_.size()).first->second;
    if (recent == kMaxUsedClasses)
      throw Unanswerable(
          "the file has objects of more than {} classes, which is the limit; it is "
          "likely damaged",
          withCommas(kMaxUsedClasses));
    return recent == all_.size() ? all_.emplace_back(UsedClass{address}) : all_[recent];
  }

 private:
  std::vector<UsedClass>& all_;
  std::unordered_map<Address, uint32_t> indexes_;
  std::array<uint32_t, 1024> recent_{};
};

}  // namespace

Survey surveyHeap(Bytes file, const Header& header, Work& work) {
  work.progress.begin("Reading the heap dump", file.size());
  Survey survey{.referenceBytes = header.wordBytes, .arrayHeaderBytes = kLongestArrayHeader};
  UsedClasses used(survey.used);
  Place place{header.firstRecord};
  survey.pieces.push_back(place);
  for (Record previous; true;) {
    const Place before = place;
    const Record record = readRecord(file, header, place);
    const uint64_t gap = record.isObject() ? record.address - previous.address : UINT64_MAX;
    if (previous.kind == Record::Kind::instance) {
      UsedClass& klass = used.at(previous.classAddress);
      klass.hasInstances = true;
      klass.leastGap = std::min(klass.leastGap, gap);
    } else if (previous.kind == Record::Kind::objectArray) {
      used.at(previous.classAddress).hasArrays = true;
      const uint64_t bytes = previous.bytes != 0 ? previous.bytes : gap;
      if (previous.length >= kTellingLength && bytes / previous.length < 8)
        survey.referenceBytes = 4;
    } else if (previous.kind == Record::Kind::primitiveArray && previous.length != 0) {
      const uint64_t data = uint64_t{previous.length} * bytesOf(previous.elementType, 0);
      survey.arrayHeaderBytes = static_cast<unsigned>(
          std::min<uint64_t>(survey.arrayHeaderBytes,
                             alignUp((previous.bytes != 0 ? previous.bytes : gap) - data, 4)));
    }
    if (!record.isObject()) {
      survey.last = record.kind;
      break;
    }
    if (record.kind == Record::Kind::klass) survey.classes.push_back(before);
    survey.spread.add(record.address);
    if (place.position - survey.pieces.back().position >= kRecordBytesPerPiece) {
      work.progress.advance(place.position - survey.pieces.back().position);
      survey.pieces.push_back(place);
    }
    previous = record;
  }
  survey.pieces.push_back(place);
  survey.spread.tidy();
  return survey;
}

}  // namespace jddr::phd
