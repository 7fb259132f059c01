#include <cmath>

#include "openj9/activity/trace.h"
#include "openj9/containers/containers.h"
#include "structures/openj9/activity.h"

// The entries' layout is that of traceV() in runtime/rastrace/trclog.c.
namespace jddr::openj9::activity {
namespace {

constexpr size_t kIdBytes = 3, kTimeBytes = 4, kHeaderBytes = 11;
constexpr uint32_t kFirstId = 257;
constexpr size_t kLongEntryMark = 4, kControlEntryBytes = 8;

uint64_t numberAt(std::string_view bytes, size_t offset, unsigned size, std::endian order) {
  return loadUnsigned(reinterpret_cast<const uint8_t*>(bytes.data()) + offset, size, order);
}

/// The VM does not keep its clock's rate, but notes both clocks each time that it starts a ring.
/// The usual rates are powers of ten, which the other clock's whole milliseconds only come near.
double ticksPerSecond(const UtGlobalDataPointer& global,
                      const std::vector<UtTraceRecordPointer>& rings) {
  const auto latest = std::ranges::max(
      rings, {}, [](const UtTraceRecordPointer& ring) { return ring.writeSystem().value(); });
  const auto millis = static_cast<double>((latest.writeSystem() - global.startSystem()).value());
  const auto ticks = static_cast<double>((latest.writePlatform() - global.startPlatform()).value());
  const double measured = std::max(ticks, 1.0) * 1000 / std::max(millis, 1.0);
  const double round = std::pow(10, std::round(std::log10(measured)));
  return std::abs(measured - round) * millis <= 2 * round || millis == 0 ? round : measured;
}

/// Oldest byte first, and so ending in the newest entry's length.
std::string unrolled(const UtTraceRecordPointer& ring, uint32_t size) {
  const int32_t first = ring.firstEntry().value(), last = ring.nextEntry().value();
  if (last == -1) return {};  // Its thread was going round the end.
  if (first <= 0 || last < first || static_cast<uint32_t>(last) >= size)
    throw CorruptData(ring.address(), "its entries are outside it");
  const Bytes bytes = ring.memory().bytes(ring.address(), size);
  std::string text(bytes.begin() + first, bytes.end());
  std::rotate(text.begin(), text.begin() + (last + 1 - first), text.end());
  return text;
}

/// Takes the newest entry off, without its length. Empty once there is no whole one.
std::string_view takeEntry(std::string_view& ring) {
  if (ring.empty()) return {};
  size_t length = static_cast<uint8_t>(ring.back());
  if (length == kLongEntryMark && ring.size() > kLongEntryMark) {
    const size_t high = static_cast<uint8_t>(ring[ring.size() - 2]);
    ring.remove_suffix(kLongEntryMark);
    length = high << 8 | static_cast<uint8_t>(ring.back());
  }
  if (length < kControlEntryBytes || length > ring.size()) return {};
  const std::string_view entry = ring.substr(ring.size() - length, length - 1);
  ring.remove_suffix(length);
  return entry;
}

void readRing(const UtGlobalDataPointer& global, const UtTraceRecordPointer& ring, double rate,
              std::vector<Tracepoint>& points) {
  const std::endian order = ring.context().target().byteOrder;
  const std::string bytes = unrolled(ring, global.bufferSize().as<uint32_t>());
  std::string_view rest = bytes;
  uint64_t highTime = ring.sequence().value() >> 32;
  for (std::string_view entry; !(entry = takeEntry(rest)).empty();) {
    const auto id = static_cast<uint32_t>(numberAt(entry, 1, 2, std::endian::big) & 0x3fff);
    const uint64_t time = numberAt(entry, kIdBytes, kTimeBytes, order);
    if (entry.size() < kHeaderBytes) {
      if (id == 0) highTime = time;  // The clock's high half, as it was before here.
      continue;
    }
    const uint64_t nameBytes = numberAt(entry, kIdBytes + kTimeBytes, 4, order);
    if (nameBytes == 0 || nameBytes > entry.size() - kHeaderBytes) return;
    const std::string_view name = entry.substr(kHeaderBytes, nameBytes);
    if (id < kFirstId || name == "INTERNALTRACECOMPONENT") continue;
    const auto ticks =
        static_cast<int64_t>((highTime << 32 | time) - global.startPlatform().value());
    points.push_back({std::string(name.substr(0, name.find('('))), id - kFirstId,
                      std::max(static_cast<double>(ticks) / rate, 0.0), ring.threadId().value(),
                      std::string(entry.substr(kHeaderBytes + nameBytes))});
  }
}

}  // namespace

std::vector<Tracepoint> readTrace(const Jvm& jvm, Diagnostics& diagnostics) {
  const auto storage = J9JavaVMPointer(jvm.context(), jvm.anchor()).j9rasGlobalStorage();
  if (storage.isNull() || storage.utGlobalData().isNull()) return {};
  const UtGlobalDataPointer global = storage.utGlobalData();
  std::vector<UtTraceRecordPointer> rings;
  diagnostics.attempt("the list of trace buffers stops early", [&] {
    forEachLinked(global.traceGlobal(), &UtTraceBufferPointer::globalNext,
                  [&](const UtTraceBufferPointer& buffer) { rings.push_back(buffer.record()); });
  });
  if (rings.empty()) return {};
  const double rate = ticksPerSecond(global, rings);
  std::vector<Tracepoint> points;
  for (const UtTraceRecordPointer& ring : rings)
    diagnostics.attempt("a trace buffer", [&] { readRing(global, ring, rate, points); });
  return points;
}

// Only the format files say which tracepoints are assertions. But all those have the same
// arguments, a source file, a line and a condition in brackets, which no other has.
void readFailedAssertion(const Jvm& jvm, Address thread, DumpCause& cause) {
  if (!UtTraceBufferPointer::exists(jvm.context())) return;
  Diagnostics ofOtherThreads;
  for (const Tracepoint& point : readTrace(jvm, ofOtherThreads)) {
    const std::string_view all = point.arguments;
    const std::string_view file = all.substr(0, all.find('\0'));
    if (point.thread != thread || all.size() < file.size() + 7 || all.back() != '\0' ||
        !(file.ends_with("pp") || file.ends_with(".c") || file.ends_with(".h")))
      continue;
    const std::string_view condition = all.substr(file.size() + 5, all.size() - file.size() - 6);
    if (!condition.starts_with('(') || condition.find('\0') != std::string_view::npos) continue;
    cause.message = DumpText::format("** ASSERTION FAILED ** {}.{}: {}", point.component,
                                     point.number, condition);
    cause.sourceFile = file.substr(file.find_last_of("/\\") + 1);
    cause.sourceLine =
        static_cast<int>(numberAt(all, file.size() + 1, 4, jvm.context().target().byteOrder));
    jvm.context().noteRecognised("a failed assertion, among its thread's tracepoints");
    return;
  }
}

}  // namespace jddr::openj9::activity
