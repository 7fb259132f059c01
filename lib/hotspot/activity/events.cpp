#include <bit>
#include <set>

#include "dump/mapped_file.h"
#include "hotspot/activity/hotspot_activity.h"
#include "hotspot/stacks/vm_data.h"

namespace jddr::hotspot::activity {
namespace {

constexpr uint64_t kMaxLogBytes = 320;
constexpr uint64_t kMaxRecordBytes = 4096;
constexpr uint32_t kMaxRecords = 1 << 20;

/// An EventLogBase (utilities/events.hpp), which vmStructs does not describe. It has virtual
/// functions and a link to the next, and ends in its name, three counts and its records. A record
/// is a time, a thread, and a pointer to the text that follows that pointer: two records in a row
/// that point to themselves so, after counts that agree, are taken for proof.
class EventLog {
 public:
  EventLog(const AddressSpace& memory, Address address)
      : memory_(memory), word_(memory.target().pointerSize) {
    if (address % word_ != 0 || memory.moduleAt(probeWord(memory, address)) == nullptr) return;
    const Bytes bytes = memory.bytesFrom(address);
    for (uint64_t offset = 4 * word_;
         offset < kMaxLogBytes && offset + word_ <= bytes.size() && !isValid(); offset += word_) {
      const auto count = [&](size_t index) {
        return load<uint32_t>(&bytes[offset - alignUp(12, word_) + 4 * index],
                              memory.target().byteOrder);
      };
      if (count(0) <= kMaxRecords && count(1) < count(0) && count(2) <= count(0) &&
          isRecord(probeWord(memory, address + offset)))
        readHeader(address + offset);
    }
  }

  bool isValid() const { return stride_ != 0; }
  Address records() const { return records_; }

  void appendTo(std::vector<Event>& events) const {
    for (uint32_t index = 0; index < count_; ++index) {
      const Address record = records_ + (next_ + length_ - count_ + index) % length_ * stride_;
      if (!isRecord(record)) continue;
      events.push_back({name_, std::bit_cast<double>(memory_.read<uint64_t>(record)),
                        memory_.readWord(record + 8), messageOf(record)});
    }
  }

 private:
  Address textOf(Address record) const { return record + 8 + 2 * word_; }
  bool isRecord(Address record) const {
    return record != 0 && probeWord(memory_, textOf(record) - word_) == textOf(record);
  }

  void readHeader(Address recordsSlot) {
    const Address counts = recordsSlot - alignUp(12, word_);
    records_ = probeWord(memory_, recordsSlot);
    length_ = probeInt(memory_, counts);
    next_ = probeInt(memory_, counts + 4);
    count_ = probeInt(memory_, counts + 8);
    name_ = probeConstantText(memory_, counts - 2 * word_);  // Since JDK 13 a short name follows.
    if (name_.empty()) name_ = probeConstantText(memory_, counts - word_);
    if (name_.empty()) return;
    for (uint64_t stride = word_; stride < kMaxRecordBytes && !isValid(); stride += word_)
      if (isRecord(records_ + stride)) stride_ = stride;
  }

  DumpText messageOf(Address record) const {
    std::string_view text = probeText(memory_, textOf(record), stride_);
    text = text.substr(0, text.find_last_not_of(" \n") + 1);
    if (name_.find("exception") == std::string::npos) return DumpText::plain(text);
    // "Exception <a 'java/io/IOException'{0x...}: its message> ..."
    return {std::string(text),
            std::string(text.substr(0, text.find_first_of("{:"))) + " (redacted)"};
  }

  const AddressSpace& memory_;
  uint64_t word_;
  std::string name_;
  Address records_ = 0;
  uint64_t stride_ = 0;
  uint32_t length_ = 0;
  uint32_t next_ = 0;
  uint32_t count_ = 0;
};

}  // namespace

std::vector<Event> readEvents(const Context& context) {
  const AddressSpace& memory = context.memory();
  std::vector<Event> events;
  std::set<Address> seen;
  const Segment* segment = nullptr;
  // Asked of some 100,000 words, most of which lead to the same few segments.
  const auto startsWithPointerInto = [&](AddressRange vm, Address address) {
    if (segment == nullptr || !segment->range.contains(address))
      segment = findByAddress(memory.dump().segments, address);
    if (segment == nullptr || !segment->writable) return false;
    const Bytes bytes = clampedSlice(segment->saved, address - segment->range.start);
    return bytes.size() >= context.wordSize() &&
           vm.contains(loadUnsigned(bytes.data(), context.wordSize(), context.target().byteOrder));
  };
  for (const AddressRange& range : execution::vmVariables(context)) {
    const Module* module = memory.moduleAt(range.start);
    const AddressRange vm = module == nullptr ? range : module->range;
    forEachWord(memory, range, [&](Address, Address address) {
      // The logs are on the C heap.
      for (; address > UINT16_MAX && address % context.wordSize() == 0 &&
             address - vm.start >= vm.size() &&
             startsWithPointerInto(module == nullptr ? AddressRange{1, UINT64_MAX} : vm, address);
           address = probeWord(memory, address + context.wordSize())) {
        const EventLog log(memory, address);
        if (!log.isValid() || !seen.insert(log.records()).second) return;
        log.appendTo(events);
      }
    });
  }
  if (!seen.empty()) context.noteRecognised("the VM's logs of events, by their records");
  return events;
}

}  // namespace jddr::hotspot::activity
