#include "base/text.h"
#include "report/excerpts.h"
#include "report/views/stacks.h"
#include "report/views/views.h"
#include "report/writers.h"

namespace jddr {
namespace {

constexpr size_t kMarkdownLineBytes = 300, kMarkdownBlockLines = 16, kMarkdownFrames = 8;
constexpr size_t kMarkdownFindings = 3, kMarkdownRows = 5;

/// A dump's text is only ever inside a code span or a fenced block, where nothing is markup, a link
/// or a mention.
class MarkdownWriter {
 public:
  explicit MarkdownWriter(const Canvas& out) : out_(out) {}

  std::vector<std::string> write(const answers::Digest& digest) {
    constexpr std::array kTitles = {"a crash", "a hang", "out of memory", "no crash or hang"};
    const answers::Triage& triage = digest.triage;
    const bool isUnsure =
        digest.topic == answers::Topic::none &&
        (!triage.damage.complete() || !triage.deadlocks || !triage.incident.cause.isRecorded);
    const bool isOnlyFull = digest.topic == answers::Topic::fullHeap && triage.wasRequested();
    lines_ = {
        fmt::format("## jddr: {}", isUnsure     ? "no cause found"
                                   : isOnlyFull ? "a full heap"
                                                : kTitles.at(static_cast<size_t>(digest.topic))),
        "", span(out_.shown(triage.verdict.text)), ""};
    addFacts(triage);
    if (!triage.wasRequested())
      addBlock("The guilty thread", [&](const Canvas& view) {
        drawGuiltyThread(view, triage.incident, kMarkdownFrames);
      });
    if (triage.deadlocks) addHangs(triage.deadlocks->findings);
    if (digest.growth) addGrowth(*digest.growth);
    if (digest.leaks.answer) addSuspects(*digest.leaks.answer);
    addBlock("What this answer lacks", [&](const Canvas& view) {
      for (const CountedDiagnostic& each : foldedDiagnostics(digest.diagnostics))
        if (each.partial) view->line(each.message);
    });
    return std::move(lines_);
  }

 private:
  static std::string oneLine(std::string_view text) {
    std::string line = printable(cutAt(text, kMarkdownLineBytes));
    std::ranges::replace(line, '\t', ' ');
    return line;
  }

  /// More backticks than the text has in a row.
  static std::string fenceFor(std::string_view text, size_t fewest) {
    std::string fence(fewest, '`');
    while (text.find(fence) != std::string_view::npos) fence += '`';
    return fence;
  }

  static std::string span(std::string_view text) {
    const std::string line = oneLine(text);
    return fmt::format("{0} {1} {0}", fenceFor(line, 1), line);
  }

  void addFacts(const answers::Triage& triage) {
    Report view;
    drawTriageFacts(out_.on(view), triage);
    for (const Report::Block& block : view.blocks())
      if (const auto* fact = std::get_if<Report::Fact>(&block))
        lines_.push_back(fmt::format("- {}: {}", fact->label, span(fact->value.toText())));
  }

  void addBlock(const std::string& title, const std::function<void(const Canvas&)>& draw) {
    Report view;
    draw(out_.on(view));
    std::vector<std::string> body = foldedLinesOf(view, kMarkdownBlockLines);
    if (body.empty()) return;
    for (std::string& line : body) line = oneLine(line);
    const std::string fence = fenceFor(fmt::to_string(fmt::join(body, " ")), 3);
    lines_.insert(lines_.end(), {"", "### " + title, "", fence + "text"});
    std::ranges::move(body, std::back_inserter(lines_));
    lines_.push_back(fence);
  }

  void addLeftOut(size_t count, std::string_view noun) {
    if (count > kMarkdownFindings)
      lines_.insert(lines_.end(), {"", "And " + countOf(count - kMarkdownFindings, noun) + "."});
  }

  void addHangs(const std::vector<Hang>& hangs) {
    for (const Hang& hang : firstOf(hangs, kMarkdownFindings))
      addBlock(labelOfKey(nameOf(hang.kind)),
               [&](const Canvas& view) { drawHang(view, hang, SIZE_MAX); });
    addLeftOut(hangs.size(), "more hang");
  }

  void addGrowth(const answers::Growth& growth) {
    const ClassGrowth& total = growth.classes.total;
    addBlock(fmt::format("{} since the baseline: {}", growth.live ? "Live objects" : "All objects",
                         signedBytes(total.bytesDelta())),
             [&](const Canvas& view) {
               view->print("from {} to {}", humanBytes(total.before.bytes),
                           humanBytes(total.after.bytes));
               for (const ClassGrowth& each : firstOf(growth.classes.classes, kMarkdownRows))
                 view->print("{:12} {}", signedBytes(each.bytesDelta()), each.name);
             });
    if (!growth.holders) return;
    addBlock("Holders that grew", [&](const Canvas& view) {
      for (const answers::HolderGrowth& each : firstOf(*growth.holders, kMarkdownRows))
        if (each.delta() > 0) view->print("{:12} {}", signedBytes(each.delta()), each.path);
    });
  }

  void addSuspects(const answers::Leaks& leaks) {
    for (size_t index = 0; index < std::min(leaks.suspects.size(), kMarkdownFindings); ++index) {
      const LeakSuspect& suspect = leaks.suspects[index];
      addBlock(fmt::format("Leak suspect: {}, {:.0f}% of the live heap",
                           humanBytes(suspect.retainedBytes), suspect.share * 100),
               [&](const Canvas& view) {
                 view->line(suspect.summary);
                 drawPath(view, leaks.rootDescriptions[index], suspect.path);
               });
    }
    addLeftOut(leaks.suspects.size(), "more suspect");
  }

  Canvas out_;
  std::vector<std::string> lines_;
};

}  // namespace

std::vector<std::string> toMarkdown(const Canvas& out, const answers::Digest& digest) {
  return MarkdownWriter(out).write(digest);
}

}  // namespace jddr
