#include "base/large_array.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/errors.h"
#include "base/text.h"

namespace jddr {
namespace {

uint64_t wholePages(uint64_t bytes) { return alignUp(bytes, static_cast<uint64_t>(getpagesize())); }

Unanswerable noMemoryFor(uint64_t bytes) {
  return Unanswerable("there is no memory for {} more of working data; set a lower --memory-limit",
                      humanBytes(bytes));
}

void* mapPrivate(uint64_t bytes) {
  void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) throw noMemoryFor(bytes);
  // These arrays are read at random, so with small pages most reads would miss the TLB.
  madvise(data, bytes, MADV_HUGEPAGE);
  return data;
}

void* mapTemporaryFile(uint64_t bytes) {
  const auto refusal = [&](int error) {
    return Unanswerable(fmt::format(
        "cannot keep {} of working data in a temporary file: {}; set TMPDIR to a folder with "
        "room",
        humanBytes(bytes), std::strerror(error)));
  };
  int file = -1;
  llvm::SmallString<128> path;
  if (const auto error = llvm::sys::fs::createTemporaryFile("jddr", "tmp", file, path))
    throw refusal(error.value());
  unlink(path.c_str());
  const auto closer = llvm::make_scope_exit([&] { close(file); });
  // Claim the blocks now: a full disk would otherwise be a SIGBUS later.
  if (const int error = posix_fallocate(file, 0, static_cast<off_t>(bytes))) throw refusal(error);
  void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (data == MAP_FAILED) throw refusal(errno);
  return data;
}

}  // namespace

Pages::Pages(const MemoryBudget& budget, uint64_t bytes)
    : budget_(budget), bytes_(wholePages(bytes)) {
  if (bytes_ == 0) return;
  inFile_ = *budget.usedBytes + bytes_ > budget.limitBytes;
  data_ = inFile_ ? mapTemporaryFile(bytes_) : mapPrivate(bytes_);
  if (!inFile_) *budget.usedBytes += bytes_;
}

Pages::Pages(Pages&& other) noexcept
    : budget_(std::move(other.budget_)),
      data_(other.data_),
      bytes_(std::exchange(other.bytes_, 0)),
      inFile_(other.inFile_) {}

Pages& Pages::operator=(Pages&& other) noexcept {
  std::swap(budget_, other.budget_);
  std::swap(data_, other.data_);
  std::swap(bytes_, other.bytes_);
  std::swap(inFile_, other.inFile_);
  return *this;
}

void Pages::grow(uint64_t bytes, uint64_t usedBytes) {
  constexpr uint64_t kHugePageBytes = 2 << 20;
  // Private pages move without being copied, so they can grow in small steps.
  const uint64_t wanted = alignUp(std::max(bytes, bytes_ + bytes_ / 4), kHugePageBytes);
  if (!inFile_ && bytes_ >= kHugePageBytes &&
      *budget_.usedBytes + wanted - bytes_ <= budget_.limitBytes) {
    void* const moved = mremap(data_, bytes_, wanted, MREMAP_MAYMOVE);
    if (moved == MAP_FAILED) throw noMemoryFor(wanted - bytes_);
    *budget_.usedBytes += wanted - std::exchange(bytes_, wanted);
    data_ = moved;
    return;
  }
  Pages larger(budget_, std::max(bytes, bytes_ * 2));
  if (usedBytes != 0) std::memcpy(larger.data_, data_, usedBytes);
  *this = std::move(larger);
}

void Pages::expectFewWrites() {
  if (bytes_ != 0) madvise(data_, bytes_, MADV_NOHUGEPAGE);
}

void Pages::shrink(uint64_t bytes) {
  const uint64_t kept = wholePages(bytes);
  if (kept >= bytes_) return;
  munmap(static_cast<uint8_t*>(data_) + kept, bytes_ - kept);
  if (!inFile_) *budget_.usedBytes -= bytes_ - kept;
  bytes_ = kept;
}

}  // namespace jddr
