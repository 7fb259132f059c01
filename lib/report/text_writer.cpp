#include <fmt/format.h>
#include <llvm/Support/ConvertUTF.h>

#include <ostream>

#include "base/text.h"
#include "report/writers.h"

namespace jddr {
namespace {

// A table's widths come from its first rows, so that a long one can be streamed.
constexpr size_t kRowsMeasured = 10'000;
// One long cell is left to stick out rather than to widen every row.
constexpr size_t kMaxColumnWidth = 72;

// C0, DEL and C1 controls, and the marks that reorder the text around them.
bool isObeyed(llvm::UTF32 code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

class TextEmitter {
 public:
  TextEmitter(std::ostream& out, bool colour, const std::vector<Report::Block>& blocks)
      : out_(out), colour_(colour) {
    for (const Report::Block& block : blocks)
      if (const auto* fact = std::get_if<Report::Fact>(&block))
        labelWidth_ = std::max(labelWidth_, fact->label.size());
  }

  void operator()(const Report::Line& line) {
    // A leading tab is our own indentation: thread-dump viewers expect it.
    const size_t indent = std::min(line.text.find_first_not_of('\t'), line.text.size());
    write(line.text.substr(0, indent) + printable(line.text.substr(indent)), line.style);
  }

  void operator()(const Report::Fact& fact) {
    write(printable(fmt::format("{:{}}  {}", fact.label, labelWidth_, fact.value.toText())));
  }

  void operator()(const Table& table) {
    if (table.rowCount == 0 && table.quietIfEmpty) return;
    if (table.rowCount == 0) return write("(none)", Style::faint);
    const size_t shown = std::min(table.rowCount, table.textRows);
    std::vector<Column> columns;
    std::vector<Value> headings;
    for (const std::string& key : table.columns) {
      headings.emplace_back(table.hasOwnHeadings ? key : labelOfKey(key));
      columns.push_back({key.size()});
    }
    for (size_t index = 0; index < std::min(shown, kRowsMeasured); ++index) {
      const Table::Row row = table.row(index);
      for (size_t i = 0; i < columns.size(); ++i) {
        const size_t width = std::min(printable(row.at(i).toText()).size(), kMaxColumnWidth);
        columns[i] = {std::max(columns[i].width, width), columns[i].numeric || row[i].isNumber()};
      }
    }
    write(formatRow(columns, headings), Style::heading);
    for (size_t index = 0; index < shown && out_; ++index)
      write(formatRow(columns, table.row(index)));
    if (shown < table.rowCount) {
      write(fmt::format("({} of {} rows; --limit N shows more, --limit 0 all)", withCommas(shown),
                        withCommas(table.rowCount)),
            Style::faint);
    }
  }

 private:
  struct Column {
    size_t width = 0;
    bool numeric = false;
  };

  static std::string formatRow(const std::vector<Column>& columns, const Table::Row& row) {
    std::string text;
    for (size_t i = 0; i < columns.size(); ++i) {
      const std::string cell = printable(row.at(i).toText());
      text += columns[i].numeric ? fmt::format("{:>{}}  ", cell, columns[i].width)
                                 : fmt::format("{:<{}}  ", cell, columns[i].width);
    }
    return text.erase(text.find_last_not_of(' ') + 1);
  }

  void write(const std::string& text, Style style = Style::plain) {
    if (!colour_ || style == Style::plain) {
      out_ << text << '\n';
      return;
    }
    const char* code = style == Style::heading ? "1" : style == Style::faint ? "2" : "1;31";
    out_ << "\x1b[" << code << 'm' << text << "\x1b[0m\n";
  }

  std::ostream& out_;
  bool colour_;
  size_t labelWidth_ = 1;
};

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  const auto* next = reinterpret_cast<const llvm::UTF8*>(text.data());
  const auto* const end = next + text.size();
  while (next != end) {
    const auto* const first = next;
    llvm::UTF32 code = 0;
    if (llvm::convertUTF8Sequence(&next, end, &code, llvm::strictConversion) !=
        llvm::conversionOK) {
      shown += fmt::format("\\x{:02x}", *first);
      next = first + 1;
    } else if (code == '\n' || code == '\r' || code == '\t') {
      shown += code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t";
    } else if (isObeyed(code)) {
      shown += fmt::format("\\u{:04x}", code);
    } else {
      shown.append(first, next);
    }
  }
  return shown;
}

void writeText(std::ostream& out, const Report& report, bool colour) {
  TextEmitter emitter(out, colour, report.blocks());
  for (const Report::Block& block : report.blocks()) std::visit(emitter, block);
}

}  // namespace jddr
