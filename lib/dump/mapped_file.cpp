#include "dump/mapped_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <llvm/ADT/ScopeExit.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/errors.h"

namespace jddr {

MappedFile::MappedFile(const std::string& path) {
  const auto refusal = [&](std::string_view reason) {
    return Unanswerable(fmt::format("cannot read {}: {}", path, reason));
  };
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) throw refusal(std::strerror(errno));
  const auto closer = llvm::make_scope_exit([&] { close(descriptor); });

  struct stat status {};
  if (fstat(descriptor, &status) != 0) throw refusal(std::strerror(errno));
  if (!S_ISREG(status.st_mode)) throw refusal("it is not a regular file");
  const auto size = static_cast<size_t>(status.st_size);
  if (size == 0) return;
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (start == MAP_FAILED) throw refusal(std::strerror(errno));
  bytes_ = {static_cast<const uint8_t*>(start), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<uint8_t*>(bytes_.data()), bytes_.size());
}

}  // namespace jddr
