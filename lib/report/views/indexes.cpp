#include "base/text.h"
#include "report/views/views.h"

namespace jddr {

void draw(const Canvas& out, const answers::Indexes& indexes) {
  using enum answers::Indexes::Action;
  const auto row = [](const IndexFile& each) -> Table::Row {
    return {Value::textOrNull(each.dump), each.path, Value::Size{each.bytes}, each.formatVersion};
  };
  out.table("indexes", {"dump", "path", "bytes", "format_version"}, indexes.files, row);
  out->print("{} {} {}.", countOf(indexes.files.size(), "index", "indexes"),
             indexes.action == written   ? "written into"
             : indexes.action == removed ? "removed from"
                                         : "in",
             indexes.folder);
}

}  // namespace jddr
