#include "base/text.h"
#include "report/views/stacks.h"
#include "report/views/views.h"

namespace jddr {

Value hangsValue(const std::vector<Hang>& hangs) {
  return Value::listOf(hangs, [](const Hang& hang) {
    return Value::Record{
        {"kind", nameOf(hang.kind)},
        {"threads", Value::listOf(hang.threads, [](const Thread* each) { return each->name; })},
        {"message", hang.message()},
        {"proved", hang.proved},
        {"summary", hang.summary},
        {"evidence", Value::listOf(hang.evidence)},
        {"advice", hang.advice}};
  });
}

void drawHang(const Canvas& out, const Hang& hang, size_t maxLines) {
  out->print<Style::alert>("{} ({})", hang.summary, hang.proved ? "proved" : "likely");
  for (const std::string& line : firstOf(hang.evidence, maxLines)) out->line("\t" + line);
  if (hang.evidence.size() > maxLines) out->line("\t...", Style::faint);
  out->line("\t" + hang.advice);
}

void draw(const Canvas& out, const answers::Hangs& hangs) {
  out->set("hangs", hangsValue(hangs.findings));
  for (const Hang& hang : hangs.findings) {
    drawHang(out, hang, SIZE_MAX);
    out->line();
  }
  out->print("Found {} among {}.",
             hangs.findings.empty() ? "no hang" : countOf(hangs.findings.size(), "hang"),
             countOf(hangs.threads->all().size(), "thread"));
}

}  // namespace jddr
