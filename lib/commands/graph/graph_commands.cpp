#include "commands/graph/graph_commands.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include "base/text.h"
#include "commands/graph/cached_graph.h"
#include "commands/graph/reference_commands.h"
#include "commands/graph/retention_commands.h"
#include "commands/graph/waste_command.h"
#include "report/hprof/hprof.h"

namespace jddr {
namespace {

uint64_t modificationMilliseconds(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? static_cast<uint64_t>(status.st_mtime) * 1000 : 0;
}

void exportHeap(Invocation& call) {
  const std::string path = call.arguments.text("--hprof").value_or("");
  const std::string& dumpPath = call.session.dump().path;
  OutputFile file(path, dumpPath);
  const HprofOptions options{call.arguments.has("--live"), call.redact,
                             modificationMilliseconds(dumpPath)};
  const uint64_t objects = writeHprof(markingOf(call.session, call.work), options, file, call.work);
  file.commit();
  call.report.set("file", path);
  call.report.set("objects", objects);
  call.report.set("bytes", file.size());
  call.report.line(fmt::format("Wrote {} to {} ({}).", countOf(objects, "object"), path,
                               humanBytes(file.size())));
}

}  // namespace

Commands graphCommands() {
  Commands commands = referenceCommands();
  for (Command& command : retentionCommands()) commands.push_back(std::move(command));
  commands.push_back(wasteCommand());
  commands.push_back({"export",
                      "Write the heap as an HPROF file, for Eclipse MAT or VisualVM",
                      {{"--hprof", "FILE", "The file to write", Parameter::Count::required},
                       {"--live", "", "Leave out dead objects"}},
                      "export --hprof heap.hprof",
                      exportHeap});
  return commands;
}

}  // namespace jddr
