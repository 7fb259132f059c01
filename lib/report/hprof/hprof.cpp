#include "report/hprof/hprof.h"

#include "report/hprof/hprof_notes.h"

namespace jddr {

uint64_t writeHprof(const Marking& marking, const HprofOptions& options, OutputFile& file,
                    Work& work) {
  using namespace hprof;
  const ObjectGraph& graph = marking.graph();
  const unsigned idBytes = graph.memory().target().pointerSize;
  const auto writeRecord = [&](Record tag, std::string_view body) {
    Buffer header(idBytes);
    header.header(tag, body.size());
    file.write(header.view());
    file.write(body);
  };

  std::vector<ClassPlan> plans = planClasses(graph, idBytes, work.diagnostics);
  if (options.liveOnly) keepLiveClasses(marking, plans);
  Names names(idBytes);
  Buffer records(idBytes);
  Buffer classes(idBytes);
  Buffer roots(idBytes);
  const Bitmap* const only = options.liveOnly ? &marking.live() : nullptr;
  writeClasses(graph, only, plans, names, records, classes, work.diagnostics);
  writeRoots(marking, names, records, roots, work.diagnostics);
  writeNotes(graph, only, plans, options.redact, names);

  Buffer start(idBytes);
  start.append("JAVA PROFILE 1.0.2");
  start.u1(0);
  start.u4(idBytes);
  start.put(options.unixMilliseconds, 8);
  file.write(start.view());
  file.write(names.records().view());
  file.write(records.view());
  writeRecord(Record::heapSegment, classes.view());
  const uint64_t count = writeObjects(graph, plans, {idBytes, only, options.redact}, work,
                                      [&](std::string_view bytes) { file.write(bytes); });
  if (roots.size() != 0) writeRecord(Record::heapSegment, roots.view());
  writeRecord(Record::heapEnd, {});
  return count;
}

}  // namespace jddr
