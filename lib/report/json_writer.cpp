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

  void emit(const Value& value) { std::visit(*this, value.variant()); }

  void operator()(std::nullptr_t) { out_ << "null"; }
  void operator()(bool value) { out_ << (value ? "true" : "false"); }
  void operator()(int64_t value) { out_ << value; }
  void operator()(uint64_t value) { out_ << value; }
  void operator()(Value::Hex value) { out_ << '"' << hex(value.value) << '"'; }
  void operator()(Value::Size value) { out_ << value.bytes; }
  void operator()(Value::Share value) { (*this)(value.fraction); }

  void operator()(const std::string& text) {
    out_ << nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
  }

  void operator()(double value) {
    if (std::isfinite(value)) {
      out_ << nlohmann::json(value);
    } else {  // JSON has no such numbers, so they are strings, spelt as Java spells them.
      out_ << (std::isnan(value) ? "\"NaN\"" : value > 0 ? "\"Infinity\"" : "\"-Infinity\"");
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
      out_ << ':';
      emit(record[index].second);
    });
  }

 private:
  template <class EmitItem>
  void emitSequence(std::string_view brackets, size_t count, const EmitItem& emitItem) {
    out_ << brackets[0];
    for (size_t index = 0; index < count && out_; ++index) {
      if (index != 0) out_ << ',';
      emitItem(index);
    }
    out_ << brackets[1];
  }

  std::ostream& out_;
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
  JsonEmitter{out}(record);
  out << '\n';
}

std::string toJson(const Value& value) {
  std::ostringstream json;
  JsonEmitter(json).emit(value);
  std::string safe;
  for (const char each : json.str()) safe += each == '<' ? "\\u003c" : std::string_view(&each, 1);
  return safe;
}

}  // namespace jddr
