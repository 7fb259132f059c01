#include "commands/inspect/native_commands.h"

#include <fmt/format.h>

#include "analysis/native/footprint.h"
#include "analysis/threads/thread_set.h"
#include "base/text.h"
#include "commands/inspect/allocation_commands.h"
#include "commands/inspect/structure_names.h"
#include "commands/require_openj9.h"
#include "commands/threads/stack_views.h"
#include "openj9/native_memory/thread_storage.h"

namespace jddr {
namespace {

constexpr std::string_view kTrackingWasOff =
    "HotSpot's own categories need the VM to run with -XX:NativeMemoryTracking=summary";

Value valueOfCategory(const NativeCategory& category) {
  return Value::Record{{"name", category.name},
                       {"bytes", category.bytes},
                       {"allocations", category.allocations},
                       {"children", Value::listOf(category.children, valueOfCategory)}};
}

using CategoryVisitor = std::function<void(const NativeCategory&, size_t depth)>;

/// Parents first, without empty categories. What a parent holds itself is a last child, "Other".
void visitCategory(const NativeCategory& category, size_t depth, const CategoryVisitor& visit) {
  if (category.bytes == 0) return;
  visit(category, depth);
  NativeCategory own{"Other", category.bytes, category.allocations};
  for (const NativeCategory& child : category.children) {
    visitCategory(child, depth + 1, visit);
    own.bytes -= std::min(own.bytes, child.bytes);
    own.allocations -= std::min(own.allocations, child.allocations);
  }
  if (own.bytes != 0 && own.bytes != category.bytes) visit(own, depth + 1);
}

void showFootprint(Report& report, const Footprint& footprint) {
  Value::Record bytesByKey;
  for (const FootprintPart& part : footprint.parts) bytesByKey.emplace_back(part.key, part.bytes);
  report.set("writable_bytes", footprint.writableBytes);
  report.set("parts", std::move(bytesByKey));
  report.line("Writable memory of the process: " + humanBytes(footprint.writableBytes),
              Style::heading);
  const auto total = static_cast<double>(std::max<uint64_t>(footprint.writableBytes, 1));
  report.show(Table::of({"bytes", "share", "part"}, footprint.parts,
                        [total](const FootprintPart& part) -> Table::Row {
                          if (!part.bytes) return {nullptr, nullptr, part.label};
                          return {Value::Size{*part.bytes},
                                  Value::Share{static_cast<double>(*part.bytes) / total},
                                  part.label};
                        }));
  report.line("(unexplained: allocators' spare pages, native libraries' own memory, mapped files)",
              Style::faint);
}

void runNative(Invocation& call) {
  if (call.arguments.has("--sites")) return showCallSites(call);
  const Footprint footprint = measureFootprint(call.jvm(), call.work.diagnostics);
  Report& report = call.report;
  showFootprint(report, footprint);
  report.set("categories", Value::listOf(footprint.categories, valueOfCategory));
  report.line();
  if (footprint.categories.empty()) {
    if (call.jvm().kind() == VmKind::hotspot)
      report.line(fmt::format("({})", kTrackingWasOff), Style::faint);
    return;
  }
  std::vector<Table::Row> rows;
  for (const NativeCategory& root : footprint.categories)
    visitCategory(root, 0, [&](const NativeCategory& category, size_t depth) {
      rows.push_back({Value::Size{category.bytes}, category.allocations,
                      std::string(2 * depth, ' ') + category.name});
    });
  report.line("The VM's own accounts", Style::heading);
  report.show(Table::of({"bytes", "allocations", "category"}, std::move(rows), std::identity()));
}

void runNativeMemInfo(Invocation& call) {
  const NativeMemory memory = call.jvm().nativeMemory(call.work.diagnostics);
  if (memory.categories.empty() && call.jvm().kind() == VmKind::hotspot)
    throw Unanswerable(
        fmt::format("{}; 'native' shows what is known without them", kTrackingWasOff));
  call.report.set("categories", Value::listOf(memory.categories, valueOfCategory));
  for (const NativeCategory& root : memory.categories)
    visitCategory(root, 0, [&](const NativeCategory& category, size_t depth) {
      std::string branches;
      for (size_t level = 1; level <= depth; ++level) branches += level == depth ? "+--" : "|  ";
      call.report.line(fmt::format("{}{}: {} bytes / {} allocation{}", branches, category.name,
                                   withCommas(category.bytes), category.allocations,
                                   category.allocations == 1 ? "" : "s"));
    });
}

void runThreadStorage(Invocation& call) {
  const Jvm& jvm = requireOpenJ9(call);
  std::unordered_map<uint64_t, std::string> names;
  attemptPart(call.work.diagnostics, "the threads' names", [&] {
    for (const Thread& thread : jvm.threads().all()) names[thread.nativeId] = thread.name;
  });
  const Unwinder& unwinder = unwinderOf(call);
  std::vector<Table::Row> rows;
  for (const auto& slot : openj9::readThreadLocalSlots(jvm, call.work.diagnostics)) {
    const NativeFrame owner = unwinder.describe(slot.finalizer);
    rows.push_back({Value::Hex{slot.osThread}, slot.nativeId, slot.key, Value::Hex{slot.value},
                    Value::textOrNull(owner.symbol.empty() ? owner.module : owner.symbol),
                    Value::textOrNull(names[slot.nativeId])});
  }
  call.report.table("slots", call.limited(Table::of(
                                 {"os_thread", "native_id", "key", "value", "finalizer", "thread"},
                                 std::move(rows), std::identity())));
}

}  // namespace

Commands nativeMemoryCommands() {
  Commands commands = {
      {"native",
       "Account for the memory outside the Java heap",
       {{"--sites", "", "Instead, total OpenJ9's native blocks by call site, and check their tags"},
        kLimitOption},
       "native",
       runNative},
      {"tls",
       "List OpenJ9's thread-local storage, by thread",
       {kLimitOption},
       "tls",
       runThreadStorage},
      {"!nativememinfo",
       "Show the VM's tree of native memory categories",
       {},
       "!nativememinfo",
       runNativeMemInfo,
       {"info memory"}},
  };
  std::ranges::copy(allocationCommands(), std::back_inserter(commands));
  return commands;
}

}  // namespace jddr
