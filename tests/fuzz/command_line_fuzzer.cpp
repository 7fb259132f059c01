// A line of the shell, up to where its command would run. None is run, as some write files.

#include <array>

#include "commands/lookup.h"
#include "shell/filters.h"
#include "shell/line.h"
#include "shell/settings.h"

namespace jddr {
namespace {

void parseTypedLine(std::string_view text) {
  Line line = parseLine(text);
  for (const Words& filter : line.filters) makeFilter(filter)("  0x10: a line of some answer");
  Settings().changedBy(line.command);
  if (line.command.empty()) return;
  const Arguments arguments = requireCall(line.command).parse();
  arguments.count("--limit");
  if (!arguments.has("ADDRESS")) return;

  static const std::array<uint8_t, 64> kMemory{8};
  Session session(Dump{.segments = {{{0, kMemory.size()}, kMemory}}},
                  [](const AddressSpace&) { return nullptr; });
  Work work;
  Report report;
  Invocation{session, arguments, work, report}.address("ADDRESS");
}

}  // namespace
}  // namespace jddr

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    jddr::parseTypedLine({reinterpret_cast<const char*>(data), size});
  } catch (const jddr::UsageError&) {
    return 0;
  } catch (const jddr::Unanswerable&) {
    return 0;
  } catch (const jddr::CorruptData&) {
    return 0;
  }
  return 0;
}
