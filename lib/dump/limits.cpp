#include "dump/limits.h"

#include "base/errors.h"
#include "base/text.h"

namespace jddr {

void refuseOverLimit(std::string_view path, uint64_t count, uint64_t limit,
                     std::string_view thing) {
  if (count > limit)
    throw Unanswerable("{} has more than {}, which is the limit; it is likely damaged", path,
                       countOf(limit, thing));
}

}  // namespace jddr
