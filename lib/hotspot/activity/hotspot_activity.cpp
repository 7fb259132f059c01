#include "hotspot/activity/hotspot_activity.h"

#include "base/text.h"
#include "hotspot/flags.h"
#include "memory/probing.h"
#include "structures/hotspot/activity.h"

namespace jddr::hotspot::activity {
namespace {

std::optional<uint64_t> perfCounter(const Context& context, std::string_view name) {
  const PerfDataProloguePointer prologue = PerfMemoryPointer::_prologue(context);
  if (!context.memory().has(prologue.address())) return std::nullopt;
  auto entry = PerfDataEntryPointer::cast(prologue.addOffset(prologue.entry_offset()));
  for (uint16_t left = prologue.num_entries().as<uint16_t>(); left > 0; --left) {
    if (probeText(context.memory(), entry.addOffset(entry.name_offset()).address()) == name)
      return context.memory().read<uint64_t>(entry.addOffset(entry.data_offset()).address());
    entry = entry.addOffset(entry.entry_length());
  }
  return std::nullopt;
}

// Since JDK 15 the collector notes "Memory: 512M" as it starts, which is a container's limit if
// there is one. The note is in a stream, among whose first words is its buffer.
std::optional<uint64_t> memoryThatCollectorSaw(const AddressSpace& memory, Address stream) {
  constexpr std::string_view kLabel = "Memory: ";
  constexpr uint64_t kStreamWords = 16;
  std::optional<uint64_t> bytes;
  forEachWord(memory, {stream, stream + kStreamWords * memory.target().pointerSize},
              [&](Address, uint64_t word) {
                std::string_view text = probeText(memory, word);
                if (bytes || text.find(kLabel) == std::string_view::npos) return;
                text.remove_prefix(text.find(kLabel) + kLabel.size());
                bytes = parseByteSize(text.substr(0, text.find('\n')));
              });
  return bytes;
}

class HotSpotActivity : public Activity {
 public:
  HotSpotActivity(const Jvm& jvm, const Unwinder& unwinder)
      : jvm_(jvm), unwinder_(unwinder), symbols_(jvm, unwinder) {}

  DumpCause dumpCause(Diagnostics& diagnostics) const override {
    return findCause(jvm_, unwinder_, diagnostics);
  }
  std::vector<Thread> ownThreads() const override { return readOwnThreads(jvm_, symbols_); }
  std::optional<Compilation> compilationOn(const Thread& thread) const override {
    return readCompilation(jvm_.context(), thread);
  }
  Safepoint safepoint() const override { return readSafepoint(jvm_, symbols_); }
  GcLocker gcLocker() const override { return readGcLocker(jvm_, symbols_); }

  std::vector<Event> events(Diagnostics& diagnostics) const override {
    if (jvm_.context().lostItsVariables)
      throw Unanswerable(
          "the VM's events were reached through the variables that the dump lacks; an hs_err file "
          "has them");
    std::vector<Event> all = readEvents(jvm_.context());
    if (flagValue(jvm_.context(), "LogEvents") == 0) {
      diagnostics.warn("the VM ran with -XX:-LogEvents, so it kept none");
    } else if (all.empty() && !jvm_.info().starting) {
      diagnostics.add("the VM's logs of events were not found among its variables");
    }
    return all;
  }

  Surroundings surroundings() const override {
    Surroundings found{.uptimeSeconds = readSampledUptime(jvm_.context())};
    found.uptimeIsLeast = !found.uptimeSeconds;
    for (const Event& event :
         found.uptimeIsLeast ? readEvents(jvm_.context()) : std::vector<Event>())
      found.uptimeSeconds = std::max(found.uptimeSeconds.value_or(0), event.seconds);
    found.processors = symbols_.valueOf({"os::_processor_count"});
    found.usableProcessors = symbols_.valueOf({"os::_initial_active_processor_count"});
    found.memoryBytes = symbols_.valueOf({"os::Linux::_physical_memory"});
    if (const auto stream = symbols_.valueOf({"GCLogPrecious::_lines"}))
      found.usableMemoryBytes = memoryThatCollectorSaw(jvm_.memory(), *stream);
    // The note is rounded down, by less than a hundredth.
    if (found.memoryBytes && found.usableMemoryBytes >= *found.memoryBytes / 100 * 99)
      found.usableMemoryBytes = found.memoryBytes;
    if (const auto contained = symbols_.valueOf({"OSContainer::_is_containerized"}))
      found.inContainer = *contained != 0;
    return found;
  }

 private:
  const Jvm& jvm_;
  const Unwinder& unwinder_;
  VmSymbols symbols_;
};

}  // namespace

std::optional<uint64_t> VmSymbols::valueOf(std::initializer_list<std::string_view> names) const {
  const Module* module = jvm_.memory().moduleAt(jvm_.anchor());
  for (const std::string_view name : names) {
    const auto range =
        module == nullptr ? std::nullopt : unwinder_.findSymbol(*module, name, /*isScalar=*/true);
    if (range && std::has_single_bit(range->size()) && range->size() <= 8)
      return jvm_.memory().readUnsigned(range->start, static_cast<unsigned>(range->size()));
  }
  return std::nullopt;
}

std::string VmSymbols::classOf(Address object) const {
  constexpr std::string_view kPrefix = "vtable for ";
  const std::string symbol = unwinder_.describe(probeWord(jvm_.memory(), object)).symbol;
  return symbol.starts_with(kPrefix) ? symbol.substr(kPrefix.size()) : "";
}

std::optional<double> readSampledUptime(const Context& context) {
  if (!PerfMemoryPointer::exists(context)) return std::nullopt;
  const auto ticks = perfCounter(context, "sun.os.hrt.ticks");  // JDK 25 samples none.
  const auto frequency = perfCounter(context, "sun.os.hrt.frequency");
  if (ticks.value_or(0) == 0 || frequency.value_or(0) == 0) return std::nullopt;
  return static_cast<double>(ticks.value_or(0)) / static_cast<double>(frequency.value_or(1));
}

std::unique_ptr<Activity> readActivity(const Jvm& jvm, const Unwinder& unwinder) {
  return std::make_unique<HotSpotActivity>(jvm, unwinder);
}

}  // namespace jddr::hotspot::activity
