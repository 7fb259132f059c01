#include "report/html/page_data.h"

#include "report/excerpts.h"
#include "report/writers.h"

namespace jddr {

Value PageData::text(std::string_view content) {
  constexpr size_t kMaxBytes = 400;
  const auto [entry, isNew] = indexes_.try_emplace(cutAt(content, kMaxBytes), texts_.size());
  if (isNew) textBytes_ += toJson(texts_.emplace_back(entry->first)).size();
  return entry->second;
}

Value PageData::lines(const std::function<void(const Canvas&)>& draw) {
  constexpr size_t kMaxLines = 400;
  Report report;
  draw(out_.on(report));
  return Value::listOf(foldedLinesOf(report, kMaxLines),
                       [this](const std::string& line) { return text(line); });
}

Value PageData::list(size_t kibibytes, size_t count, const std::function<Value(size_t)>& item) {
  Value::List items;
  const size_t earlierTextBytes = textBytes_;
  for (size_t bytes = 0;
       items.size() < count && bytes + textBytes_ - earlierTextBytes < kibibytes * 1024;)
    bytes += toJson(items.emplace_back(item(items.size()))).size() + 1;
  const size_t leftOut = count - items.size();
  return Value::Record{{"items", std::move(items)}, {"left_out", leftOut}};
}

}  // namespace jddr
