#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "report/views/views.h"

namespace jddr {

void draw(const Canvas& out, answers::Events events) {
  for (const answers::NamedEvent& event : events.events) {
    std::string heading =
        fmt::format("{:9.3f}  {}{}: ", event.seconds, event.log,
                    event.threadName.empty() ? "" : " [" + event.threadName + "]");
    const std::string message = out.shown(event.message);
    for (const llvm::StringRef line : llvm::split(message, '\n'))
      out->line(std::exchange(heading, std::string(13, ' ')) + line.str());
  }
  if (events.events.empty()) out->line("No events.");
  const auto row = [out](const answers::NamedEvent& event) {
    return Table::Row{event.log, event.seconds, Value::textOrNull(event.threadName),
                      out.shown(event.message)};
  };
  out->set(
      "events",
      Table::of({"log", "seconds", "thread", "message"}, std::move(events.events), row).toValue());
}

}  // namespace jddr
