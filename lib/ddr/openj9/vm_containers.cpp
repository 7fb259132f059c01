#include <fmt/format.h>

#include "base/text.h"
#include "ddr/groups.h"
#include "openj9/containers/containers.h"
#include "openj9/gc/collector.h"
#include "openj9/gc/region_table.h"

namespace jddr {
namespace {

using openj9::J9MemorySegmentListPointer;
using openj9::J9MemorySegmentPointer;

Table tableOfRows(std::vector<std::string> columns, std::vector<Table::Row> rows) {
  return Table::of(std::move(columns), std::move(rows), std::identity());
}

void runDumpAllRegions(Invocation& call) {
  const Jvm& jvm = requireOpenJ9(call);
  const auto view = call.arguments.text("VIEW");
  if (view && !equalsIgnoringCase(*view, "stats"))
    throw UsageError("'{}' is no view; give stats, or nothing", *view);
  std::vector<Table::Row> rows;
  std::map<std::string_view, uint64_t> countByType;
  for (const auto& [range, descriptor, type] :
       openj9::gc::readVmRegions(jvm, call.work.diagnostics)) {
    ++countByType[type];
    rows.push_back({Value::Hex{descriptor.address()}, Value::Hex{range.start},
                    Value::Hex{range.end}, Value::address(descriptor._memorySubSpace().address()),
                    range.size(), type});
  }
  if (!view) {
    call.canvas().table("regions", {"region", "start", "end", "subspace", "bytes", "type"},
                        std::move(rows), std::identity());
    call.report.line();
  }
  std::vector<Table::Row> counts;
  counts.reserve(countByType.size());
  for (const auto& [type, count] : countByType) counts.push_back({count, type});
  call.report.table("types", tableOfRows({"regions", "type"}, std::move(counts)));
}

void showSegments(Invocation& call,
                  const std::vector<std::pair<std::string, J9MemorySegmentListPointer>>& lists) {
  std::vector<Table::Row> rows;
  std::vector<Table::Row> totals;
  for (const auto& named : lists) {
    const size_t before = rows.size();
    uint64_t bytes = 0;
    call.work.diagnostics.attempt(named.first + " ends early", [&] {
      openj9::forEachSegment(named.second, [&](J9MemorySegmentPointer segment) {
        rows.push_back(
            {named.first, Value::Hex{segment.address()}, Value::Hex{segment.heapBase().address()},
             Value::Hex{segment.heapAlloc().address()}, Value::Hex{segment.heapTop().address()},
             Value::Hex{segment.type().value()}, segment.size().value()});
        bytes += segment.size().value();
      });
    });
    totals.push_back(
        {named.first, Value::address(named.second.address()), rows.size() - before, bytes});
  }
  call.canvas().table("segments", {"list", "segment", "start", "alloc", "end", "type", "bytes"},
                      std::move(rows), std::identity());
  call.report.line();
  call.report.table("lists",
                    tableOfRows({"list", "address", "segments", "bytes"}, std::move(totals)));
}

void runDumpAllSegments(Invocation& call) {
  const auto vm = openj9::gc::vmOf(requireOpenJ9(call));
  std::vector<std::pair<std::string, J9MemorySegmentListPointer>> lists{
      {"memorySegments", vm.memorySegments()}, {"classMemorySegments", vm.classMemorySegments()}};
  if (const auto jit = openj9::gc::J9JITConfigPointer::cast(vm.jitConfig()); !jit.isNull()) {
    lists.emplace_back("codeCacheList", jit.codeCacheList());
    lists.emplace_back("dataCacheList", jit.dataCacheList());
  }
  showSegments(call, lists);
}

template <class Pointer>
Pointer containerAt(const Invocation& call) {
  const Pointer container(requireOpenJ9(call).context(), call.address("ADDRESS"));
  if (!container.memory().has(container.address(), container.structureSize()))
    throw Unanswerable("the dump has no {} at {}", Pointer::typeName(container.context()),
                       hex(container.address()));
  return container;
}

void runDumpSegmentsInList(Invocation& call) {
  showSegments(call, {{"J9MemorySegmentList", containerAt<J9MemorySegmentListPointer>(call)}});
}

template <class Pointer>
void showElements(Invocation& call, void (*walk)(Pointer, const openj9::ElementVisitor&)) {
  const auto container = containerAt<Pointer>(call);
  std::vector<Table::Row> rows;
  call.work.diagnostics.attempt(
      fmt::format("this is no {}, or a damaged one", Pointer::typeName(container.context())), [&] {
        walk(container, [&](VoidPointer element) {
          rows.push_back({rows.size(), Value::Hex{element.address()},
                          Value::Hex{element.memory().readWord(element.address())}});
        });
      });
  const size_t count = rows.size();
  call.canvas().table("elements", {"index", "address", "first_word"}, std::move(rows),
                      std::identity());
  call.report.facts("total", {{"elements", count}});
}

Parameter containerParameter(std::string_view help) {
  return {"ADDRESS", "", help, Parameter::Count::required};
}

}  // namespace

Commands vmContainerCommands() {
  return {
      newCommand("!dumpallregions", "List the collector's region descriptors",
                 {{"VIEW", "", "stats: give only the count of each type"}, kLimitOption},
                 "!dumpallregions stats", runDumpAllRegions),
      newCommand("!dumpallsegments",
                 "List the segments of the VM's, the classes' and the JIT's memory", {kLimitOption},
                 "!dumpallsegments", runDumpAllSegments),
      newCommand("!dumpsegmentsinlist", "List the segments of one list",
                 {containerParameter("A J9MemorySegmentList"), kLimitOption},
                 "!dumpsegmentsinlist vm->classMemorySegments", runDumpSegmentsInList),
      newCommand("!walkj9pool", "List the elements of a pool",
                 {containerParameter("A J9Pool"), kLimitOption},
                 "!walkj9pool vm->classLoaderBlocks",
                 [](Invocation& call) { showElements(call, openj9::forEachInPool); }),
      newCommand("!walkj9hashtable", "List the entries of a hash table",
                 {containerParameter("A J9HashTable"), kLimitOption},
                 "!walkj9hashtable vm->systemClassLoader->classHashTable",
                 [](Invocation& call) { showElements(call, openj9::forEachInHashTable); }),
  };
}

}  // namespace jddr
