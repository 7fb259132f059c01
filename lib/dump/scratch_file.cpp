#include "dump/scratch_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Path.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "base/errors.h"
#include "dump/mapped_file.h"

namespace jddr {

ScratchFile::ScratchFile() {
  llvm::SmallString<64> folder;
  llvm::sys::path::system_temp_directory(/*ErasedOnReboot=*/true, folder);
  folder_ = folder.str();
  std::string name = folder_ + "/jddr-XXXXXX";
  descriptor_ = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor_ < 0) fail();
  unlink(name.c_str());
}

ScratchFile::~ScratchFile() { close(descriptor_); }

void ScratchFile::write(uint64_t offset, Bytes bytes) {
  forEachRunOfData(offset, bytes, [this](uint64_t start, Bytes run) { writeAll(start, run); });
}

void ScratchFile::forEachRunOfData(uint64_t offset, Bytes bytes,
                                   const std::function<void(uint64_t, Bytes)>& visit) {
  static constexpr std::array<uint8_t, 4096> kZeroPage{};
  size_t unwritten = 0;
  for (size_t next = 0; next < bytes.size();) {
    const Bytes page =
        clampedSlice(bytes, next, kZeroPage.size() - (offset + next) % kZeroPage.size());
    if (std::memcmp(page.data(), kZeroPage.data(), page.size()) == 0) {
      if (next != unwritten) visit(offset + unwritten, bytes.subspan(unwritten, next - unwritten));
      unwritten = next + page.size();
    }
    next += page.size();
  }
  if (unwritten != bytes.size()) visit(offset + unwritten, bytes.subspan(unwritten));
}

void ScratchFile::writeAll(uint64_t offset, Bytes bytes) {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t written =
        pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (written < 0) fail();
    done += static_cast<size_t>(written);
  }
}

void ScratchFile::resize(uint64_t bytes) {
  if (ftruncate(descriptor_, static_cast<off_t>(bytes)) != 0) fail();
}

std::string ScratchFile::path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

void ScratchFile::fail() const {
  throw Unanswerable("cannot unpack the dump into {}: {}; set TMPDIR to a folder with room for it",
                     folder_, std::strerror(errno));
}

}  // namespace jddr
