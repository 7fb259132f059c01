#pragma once

#include "openj9/gc/header_parser.h"
#include "openj9/gc/mark_map.h"

namespace jddr::openj9::gc {

/// Span::method.
enum WalkMethod : uint32_t {
  kLinear,  ///< Objects and holes follow one another.
  kMarked,  ///< Only marked objects count. The parameter is an index into the mark bits.
  kCells,   ///< Each object takes one cell. The parameter is the size of a cell.
};

/// Heap::scan().
void scanSpan(const HeaderParser& parser, std::span<const MarkBits> markBits, Scan& scan);

}  // namespace jddr::openj9::gc
