#include "support/openj9/j9_trace.h"

#include <utility>

namespace jddr::test {
namespace {

constexpr uint64_t kStartTicks = 0x7'f000'0000, kStartMillis = 1'700'000'000'000;

}  // namespace

J9TraceRing::J9TraceRing(J9Vm& vm, Address thread, uint32_t bytes)
    : vm_(vm), size_(bytes), ticks_(kStartTicks) {
  vm.define("UtTraceRecord",
            "U64 sequence; U64 writePlatform; U64 writeSystem; U64 threadId; I32 firstEntry; I32 "
            "nextEntry");
  vm.define("UtTraceBuffer", "void* globalNext; UtTraceRecord record");
  vm.define("UtGlobalData",
            "U64 startPlatform; U64 startSystem; I32 bufferSize; void* traceGlobal");
  vm.define("RasGlobalStorage", "void* utGlobalData");
  vm.define("J9JavaVM", "void* j9rasGlobalStorage");
  const Record buffer = vm.at("UtTraceBuffer", vm.allocate(vm.sizeOf("UtTraceBuffer") + bytes));
  first_ = last_ = static_cast<uint32_t>(vm.sizeOf("UtTraceRecord"));
  record_ = buffer.embedded("record").set({{"writePlatform", kStartTicks + 100'700'000},
                                           {"writeSystem", kStartMillis + 100},
                                           {"threadId", thread},
                                           {"firstEntry", first_}});
  const Record global = vm.make("UtGlobalData", {{"startPlatform", kStartTicks},
                                                 {"startSystem", kStartMillis},
                                                 {"bufferSize", bytes},
                                                 {"traceGlobal", buffer}});
  vm.javaVm().set("j9rasGlobalStorage", vm.make("RasGlobalStorage", {{"utGlobalData", global}}));
}

void J9TraceRing::add(const std::string& component, uint32_t number, double seconds,
                      const std::string& arguments) {
  const uint64_t before = std::exchange(ticks_, kStartTicks + static_cast<uint64_t>(seconds * 1e9));
  if (before >> 32 != ticks_ >> 32) append(std::string(3, 0) + packed(before >> 32, 4));
  const uint32_t id = number + 257;
  append(std::string{0, static_cast<char>(id >> 8), static_cast<char>(id)} + packed(ticks_, 4) +
         packed(component.size(), 4) + component + arguments);
}

std::string J9TraceRing::packed(uint64_t value, unsigned bytes) const {
  std::string text;
  for (unsigned index = 0; index < bytes; ++index) text += static_cast<char>(value >> 8 * index);
  if (vm_.target().byteOrder == std::endian::big) std::ranges::reverse(text);
  return text;
}

void J9TraceRing::append(const std::string& entry) {
  const size_t length = entry.size() + 1;
  std::string bytes = entry + static_cast<char>(length);
  if (length > 255) bytes += std::string{0, 0, static_cast<char>(length >> 8), 4};
  for (const char each : bytes) {
    last_ = last_ + 1 == size_ ? first_ : last_ + 1;
    vm_.write(record_ + last_, static_cast<uint8_t>(each), 1);
  }
  vm_.at("UtTraceRecord", record_).set({{"sequence", ticks_}, {"nextEntry", last_}});
}

}  // namespace jddr::test
