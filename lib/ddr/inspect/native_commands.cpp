#include "analysis/answers/inquiry.h"
#include "analysis/threads/thread_set.h"
#include "base/text.h"
#include "commands/groups.h"
#include "ddr/groups.h"
#include "ddr/inspect/field_text.h"
#include "openj9/native_memory/allocations.h"
#include "report/views/views.h"

namespace jddr {
namespace {

void runNativeMemInfo(Invocation& call) {
  const NativeMemory memory = call.jvm().nativeMemory(call.work.diagnostics);
  const std::string_view advice = call.jvm().traits().categoriesAdvice;
  if (memory.categories.empty() && !advice.empty())
    throw Unanswerable("{}; 'native' shows what is known without them", advice);
  call.report.list("categories", memory.categories, categoryValue);
  for (const NativeCategory& root : memory.categories)
    visitCategory(root, 0, [&](const NativeCategory& category, size_t depth) {
      std::string branches;
      for (size_t level = 1; level <= depth; ++level) branches += level == depth ? "+--" : "|  ";
      call.report.print("{}{}: {} bytes / {} allocation{}", branches, category.name,
                        withCommas(category.bytes), category.allocations,
                        category.allocations == 1 ? "" : "s");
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
  call.canvas().table("slots", {"os_thread", "native_id", "key", "value", "finalizer", "thread"},
                      std::move(rows), std::identity());
}

}  // namespace

Commands nativeMemoryCommands() {
  Commands commands = {
      nativeCommand(),
      newCommand("tls", "List OpenJ9's thread-local storage, by thread", {kLimitOption}, "tls",
                 runThreadStorage),
      newCommand("!nativememinfo", "Show the VM's tree of native memory categories", {},
                 "!nativememinfo", runNativeMemInfo, {}, {"info memory"}),
  };
  std::ranges::copy(allocationCommands(), std::back_inserter(commands));
  return commands;
}

}  // namespace jddr
