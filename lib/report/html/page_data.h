#pragma once

#include <unordered_map>

#include "report/views/views.h"

namespace jddr {

/// Makes what a page's script draws, which types.d.ts describes. Each list has an allowance of
/// bytes, and together they keep the page under 5 MB.
class PageData {
 public:
  explicit PageData(const Canvas& out) : out_(out) {}

  const Canvas& out() const { return out_; }

  /// Its index in `texts()`. A long one is cut.
  Value text(std::string_view content);
  Value texts() const { return texts_; }
  /// The lines of a text view, as such indexes.
  Value lines(const std::function<void(const Canvas&)>& draw);

  /// {items, left_out}: as many of the first `count` as fit.
  Value list(size_t kibibytes, size_t count, const std::function<Value(size_t)>& item);
  template <class Item, class Convert>
  Value list(size_t kibibytes, const std::vector<Item>& items, const Convert& convert) {
    return list(kibibytes, items.size(), [&](size_t index) { return convert(items[index]); });
  }

  /// {answer, error}.
  template <class Answer, class Convert>
  Value part(const answers::Part<Answer>& read, const Convert& convert) {
    return Value::Record{{"answer", read.answer ? Value(convert(*read.answer)) : Value()},
                         {"error", Value::textOrNull(read.error)}};
  }

 private:
  Canvas out_;
  Value::List texts_;
  std::unordered_map<std::string, size_t> indexes_;
  size_t textBytes_ = 0;
};

/// `hangs` and `threads`.
Value::Record threadKeys(PageData& page, const answers::Overview& overview);
/// `leaks`, `growth`, `treemap`, `groups`, `portraits`, `regions` and `native`.
Value::Record memoryKeys(PageData& page, const answers::Overview& overview);

}  // namespace jddr
