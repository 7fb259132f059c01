#include "analysis/answers/overview.h"

#include <fmt/format.h>

namespace jddr::answers {

Overview overview(const Inquiry& inquiry) {
  Diagnostics& diagnostics = inquiry.work.diagnostics;
  const auto part = [&](std::string_view name, const auto& ask) {
    Part<decltype(ask())> read;
    read.error = reasonForFailure([&] { read.answer = ask(); });
    // No heap dump has these, so one that lacks them lacks nothing.
    if (inquiry.session.dump().isHeapDump() && (name == "regions" || name == "threads"))
      return read;
    if (!read.answer) diagnostics.add(fmt::format("the report lacks '{}': {}", name, read.error));
    return read;
  };
  Overview answer{
      triage(inquiry),
      part("histo", [&] { return histo(inquiry); }),
      part("regions", [&] { return regions(inquiry); }),
      part("histo", [&] { return histo(inquiry, {.retained = true}); }),
      part("leaks", [&] { return leaks(inquiry); }),
      part("dominators", [&] { return tilesOf(dominatorTreeOf(inquiry.session, inquiry.work)); }),
      part("threads", [&] {
        const Inquiry ofStacks = inquiry.needing(Evidence::javaStacks);
        ofStacks.session.source().require(std::array{Evidence::javaStacks});
        return threads(ofStacks,
                       {.withVirtual = usesVirtualThreads(ofStacks.jvm()), .grouped = true});
      })};
  inquiry.session.collectDamage(diagnostics);
  answer.diagnostics = diagnostics;
  return answer;
}

}  // namespace jddr::answers
