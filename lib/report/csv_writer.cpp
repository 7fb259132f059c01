#include <ostream>

#include "report/writers.h"

namespace jddr {
namespace {

std::string csvCell(const Value& value) {
  if (value.isNull()) return {};
  if (value.isNumber() || std::holds_alternative<bool>(value.variant())) {
    std::string number = toJson(value);
    std::erase(number, '"');
    return number;
  }
  std::string text = printable(value.toText());
  // A spreadsheet would run it as a formula.
  const size_t first = text.find_first_not_of(' ');
  if (first != std::string::npos && text.find_first_of("=+-@") == first) text.insert(0, "'");
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char each : text) quoted.append(each == '"' ? 2 : 1, each);
  return quoted + '"';
}

template <class Cells>
void writeCsvRow(std::ostream& out, const Cells& cells) {
  for (size_t i = 0; i < cells.size(); ++i) out << (i == 0 ? "" : ",") << csvCell(cells[i]);
  out << '\n';
}

}  // namespace

void writeCsv(std::ostream& out, const Report& report) {
  for (const Report::Block& block : report.blocks()) {
    const auto* table = std::get_if<Table>(&block);
    if (table == nullptr) continue;
    writeCsvRow(out, table->columns);
    for (size_t index = 0; index < table->rowCount && out; ++index)
      writeCsvRow(out, table->row(index));
    return;
  }
  throw UsageError("this answer is not a table, so --csv cannot show it; use --json");
}

}  // namespace jddr
