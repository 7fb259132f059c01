#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

#include "base/text.h"
#include "report/writers.h"

namespace jddr {
namespace {

// Streams a Value: a document of the library's own would hold every row in memory.
class JsonEmitter {
 public:
  explicit JsonEmitter(std::ostream& out) : out_(out) {}

  void emitWhole(const Value& value) {
    emit(value);
    flush();
  }

  void operator()(std::nullptr_t) { text_ += "null"; }
  void operator()(bool value) { text_ += value ? "true" : "false"; }
  void operator()(int64_t value) { text_ += fmt::format_int(value).c_str(); }
  void operator()(uint64_t value) { text_ += fmt::format_int(value).c_str(); }
  void operator()(Value::Hex value) { quote(hex(value.value)); }
  void operator()(Value::Size value) { (*this)(value.bytes); }
  void operator()(Value::Share value) { (*this)(value.fraction); }

  void operator()(const std::string& text) {
    const auto isPlain = [](char each) {
      return each >= ' ' && each <= '~' && each != '"' && each != '\\';
    };
    if (std::ranges::all_of(text, isPlain)) return quote(text);
    text_ += nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
  }

  void operator()(double value) {
    if (std::isfinite(value)) {
      text_ += nlohmann::json(value).dump();
    } else {  // JSON has no such numbers, so they are strings, spelt as Java spells them.
      quote(std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity");
    }
  }

  void operator()(const Value::List& list) {
    emitSequence("[]", list.size(), [&](size_t index) { emit(list[index]); });
  }

  void operator()(const Value::LazyList& list) {
    emitSequence("[]", list.size, [&](size_t index) { emit(list.item(index)); });
  }

  void operator()(const Value::Record& record) {
    emitSequence("{}", record.size(), [&](size_t index) {
      (*this)(record[index].first);
      text_ += ':';
      emit(record[index].second);
    });
  }

 private:
  static constexpr size_t kFlushBytes = 64 << 10;

  void emit(const Value& value) { std::visit(*this, value.variant()); }
  void quote(std::string_view text) { text_.append(1, '"').append(text).push_back('"'); }
  void flush() {
    out_ << text_;
    text_.clear();
  }

  template <class EmitItem>
  void emitSequence(std::string_view brackets, size_t count, const EmitItem& emitItem) {
    text_ += brackets[0];
    for (size_t index = 0; index < count && out_; ++index) {
      if (index != 0) text_ += ',';
      emitItem(index);
      if (text_.size() >= kFlushBytes) flush();
    }
    text_ += brackets[1];
  }

  std::ostream& out_;
  std::string text_;
};

Value describeDiagnostics(const Diagnostics& diagnostics) {
  Value::List list;
  for (const Diagnostic& diagnostic : diagnostics) {
    Value::Record record{{"message", diagnostic.message}};
    if (diagnostic.address) record.emplace_back("address", Value::Hex{*diagnostic.address});
    list.emplace_back(std::move(record));
  }
  if (diagnostics.unlisted() != 0)
    list.emplace_back(
        Value::Record{{"message", "and " + withCommas(diagnostics.unlisted()) + " more"}});
  return list;
}

}  // namespace

void writeJson(std::ostream& out, const Report& report, const Diagnostics& diagnostics) {
  Value::Record record{{"schema_version", kSchemaVersion},
                       {"complete", diagnostics.complete()},
                       {"diagnostics", describeDiagnostics(diagnostics)}};
  record.insert(record.end(), report.data().begin(), report.data().end());
  JsonEmitter(out).emitWhole(std::move(record));
  out << '\n';
}

std::string toJson(const Value& value) {
  std::ostringstream json;
  JsonEmitter(json).emitWhole(value);
  std::string safe;
  for (const char each : json.str()) safe += each == '<' ? "\\u003c" : std::string_view(&each, 1);
  return safe;
}

}  // namespace jddr
