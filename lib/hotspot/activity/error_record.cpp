#include "hotspot/activity/hotspot_activity.h"
#include "hotspot/stacks/vm_data.h"
#include "structures/hotspot/java_threads.h"

namespace jddr::hotspot::activity {
namespace {

// VMErrorType, in utilities/debug.hpp. A signal's number stands in their place.
constexpr uint32_t kInternalError = 0xe0000000, kMallocError = 0xe0000001;
constexpr uint32_t kMmapError = 0xe0000002, kMprotectError = 0xe0000003;
constexpr uint32_t kJavaHeapError = 0xe0000004;

bool isErrorId(uint32_t id) { return id >= kInternalError && id <= kJavaHeapError; }

// Of VMError's variables, vmStructs has only _thread. utilities/vmError.hpp declares _id, _message,
// the buffer _detail_msg and _thread, then a few words, then _filename, _lineno and _size.
// Compilers keep that order or reverse it, and may align the buffer, so each way is tried. It
// counts only if _id is one of five numbers that no other variable there holds.
std::optional<ErrorRecord> readVariables(const AddressSpace& memory, Address thread) {
  constexpr uint64_t kDetailBytes = 1024, kMaxPadding = 64, kMaxWordsToFile = 6;
  const uint64_t word = memory.target().pointerSize;
  for (uint64_t gap = 0; gap < kMaxPadding; gap += word) {
    for (const bool isReversed : {true, false}) {
      const uint64_t onward = isReversed ? -word : word;
      const Address detail = isReversed ? thread + word + gap : thread - gap - kDetailBytes;
      const Address message = isReversed ? detail + kDetailBytes : detail - word;
      ErrorRecord record{probeInt(memory, message - onward), probeConstantText(memory, message),
                         probeText(memory, detail, kDetailBytes)};
      if (!isErrorId(record.id)) continue;
      record.thread = probeWord(memory, thread);
      for (Address slot = thread, left = kMaxWordsToFile; left > 0 && record.file.empty(); --left) {
        slot += onward;
        const std::string_view file = probeConstantText(memory, slot);
        if (!file.ends_with("pp")) continue;
        record.file = file;
        record.line = static_cast<int>(probeInt(memory, slot + onward));
        record.bytes = probeWord(memory, slot + 2 * onward);
      }
      return record;
    }
  }
  return std::nullopt;
}

// JDK 8 keeps the same in an object on the reporting thread's stack, which the variable first_error
// points to. It is known by that _id, followed by a message or a source file.
std::optional<ErrorRecord> readObject(const AddressSpace& memory, Address object) {
  const uint64_t word = memory.target().pointerSize;
  if (object % word != 0 || !isErrorId(probeInt(memory, object))) return std::nullopt;
  ErrorRecord record{.id = probeInt(memory, object),
                     .message = probeText(memory, probeWord(memory, object + word)),
                     .detail = probeText(memory, probeWord(memory, object + 2 * word)),
                     .file = probeConstantText(memory, object + 7 * word),
                     .line = static_cast<int>(probeInt(memory, object + 8 * word)),
                     .bytes = probeWord(memory, object + 10 * word + 8),
                     .thread = probeWord(memory, object + 3 * word)};
  if (!record.failedCall().empty()) std::swap(record.message, record.detail);
  return record.file.ends_with("pp") ? std::optional(record) : std::nullopt;
}

}  // namespace

std::string_view ErrorRecord::failedCall() const {
  return id == kMallocError     ? "malloc"
         : id == kMmapError     ? "mmap"
         : id == kMprotectError ? "mprotect"
                                : "";
}

std::optional<ErrorRecord> readErrorRecord(const Context& context) {
  const AddressSpace& memory = context.memory();
  std::optional<ErrorRecord> record;
  if (const auto thread = execution::VMErrorPointer::_threadEA(context)) {
    record = readVariables(memory, thread->address());
  } else {
    for (const AddressRange& range : execution::vmVariables(context))
      forEachWord(memory, range, [&](Address, uint64_t word) {
        if (!record && word != 0 && !range.contains(word)) record = readObject(memory, word);
      });
  }
  if (record) context.noteRecognised("the fatal error's message, among VMError's variables");
  return record;
}

}  // namespace jddr::hotspot::activity
