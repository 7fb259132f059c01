#include "report/report.h"

#include <cctype>

namespace jddr {

Value Table::toValue() const {
  return Value::LazyList{rowCount, [columns = columns, row = row](size_t index) -> Value {
                           Row cells = row(index);
                           Value::Record record;
                           record.reserve(columns.size());
                           for (size_t i = 0; i < columns.size(); ++i)
                             record.emplace_back(columns[i], std::move(cells.at(i)));
                           return record;
                         }};
}

void Report::facts(std::string key, const Value::Record& record) {
  for (const auto& [name, value] : record) fact(labelOfKey(name), value);
  set(std::move(key), record);
}

std::string labelOfKey(std::string_view key) {
  std::string label(key);
  std::ranges::replace(label, '_', ' ');
  if (!label.empty()) label[0] = static_cast<char>(std::toupper(static_cast<uint8_t>(label[0])));
  return label;
}

}  // namespace jddr
