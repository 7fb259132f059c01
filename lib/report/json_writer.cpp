#include <llvm/Support/JSON.h>
#include <llvm/Support/raw_os_ostream.h>

#include <cmath>

#include "base/text.h"
#include "report/writers.h"

namespace jddr {
namespace {

std::string validUtf8(const std::string& text) {
  return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
}

class JsonEmitter {
 public:
  explicit JsonEmitter(llvm::raw_ostream& out) : json_(out) {}

  void emit(const Value& value) { std::visit(*this, value.variant()); }

  void operator()(std::nullptr_t) { json_.value(nullptr); }
  void operator()(bool value) { json_.value(value); }
  void operator()(int64_t value) { json_.value(value); }
  void operator()(uint64_t value) { json_.rawValue(std::to_string(value)); }
  void operator()(Value::Hex value) { json_.value(hex(value.value)); }
  void operator()(Value::Size value) { (*this)(value.bytes); }
  void operator()(Value::Share value) { (*this)(value.fraction); }
  void operator()(const std::string& text) { json_.value(validUtf8(text)); }

  void operator()(double value) {
    if (std::isfinite(value)) return json_.rawValue(Value(value).toText());
    // JSON has no such numbers, so they are strings, spelt as Java spells them.
    json_.value(std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity");
  }

  void operator()(const Value::List& list) {
    json_.array([&] {
      for (const Value& item : list) emit(item);
    });
  }

  void operator()(const Value::LazyList& list) {
    json_.array([&] {
      for (size_t i = 0; i < list.size; ++i) emit(list.item(i));
    });
  }

  void operator()(const Value::Record& record) {
    json_.object([&] {
      for (const auto& [key, value] : record) {
        json_.attributeBegin(validUtf8(key));
        emit(value);
        json_.attributeEnd();
      }
    });
  }

 private:
  llvm::json::OStream json_;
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
  llvm::raw_os_ostream stream(out);
  JsonEmitter{stream}(record);
  stream << '\n';
}

std::string toJson(const Value& value) {
  std::string json;
  llvm::raw_string_ostream stream(json);
  JsonEmitter(stream).emit(value);
  std::string safe;
  for (const char each : stream.str()) {
    if (each == '<') {
      safe += "\\u003c";
    } else {
      safe += each;
    }
  }
  return safe;
}

}  // namespace jddr
