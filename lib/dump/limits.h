#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace jddr {

constexpr uint64_t kMaxLogBytes = 512 << 20;
// Each is far above real use, and is listed in docs/limits.md.
constexpr size_t kMaxDumpSegments = 4'000'000;
constexpr size_t kMaxDumpThreads = 200'000;
constexpr size_t kMaxDumpModules = 50'000;
constexpr size_t kMaxDumpPathBytes = 4096;
constexpr size_t kMaxMinidumpStreams = 250'000;
constexpr size_t kMaxArchiveMembers = 100'000;
constexpr size_t kMaxPackedFiles = 500;
constexpr unsigned kMaxArchiveNesting = 4;
constexpr uint64_t kMaxUnpackedBytes = uint64_t{4} << 40;

/// Throws Unanswerable if the file at `path` has more than `limit` of `thing`.
void refuseOverLimit(std::string_view path, uint64_t count, uint64_t limit, std::string_view thing);

}  // namespace jddr
