#pragma once

#include <string>

#include "base/address.h"

namespace jddr {

enum class FileKind { dump, library, other };

/// How many of a file's first bytes the functions below look at.
constexpr size_t kFileKindBytes = 4096;

FileKind kindOfFile(Bytes start);

/// Completes "FILE is ..." for a file that is no dump that we read, with the tool to use instead.
std::string describeOtherFile(Bytes start);

}  // namespace jddr
