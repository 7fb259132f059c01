#include "base/output_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <utility>

#include "base/errors.h"
#include "base/fatal_signals.h"

namespace jddr {
namespace {

std::string cannotWrite(const std::string& path, std::string_view cause) {
  return fmt::format("cannot write {}: {}", path, cause);
}

}  // namespace

OutputFile::OutputFile(std::string path, std::span<const std::string> dumpPaths)
    : path_(std::move(path)) {
  std::error_code error;
  if (path_.empty()) throw UsageError("the name of the file to write is empty");
  for (const std::string& dump : dumpPaths)
    if (std::filesystem::equivalent(path_, dump, error))
      throw UsageError(cannotWrite(path_, "it is the dump; choose another name"));

  const auto status = std::filesystem::status(path_, error);
  if (std::filesystem::exists(status) && !std::filesystem::is_regular_file(status)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    destination_ = std::filesystem::weakly_canonical(path_, error);
    if (error) throw UsageError(cannotWrite(path_, error.message()));
    temporary_ = destination_ + ".part-XXXXXX";
    descriptor_ = mkostemp(temporary_.data(), O_CLOEXEC);
    if (descriptor_ >= 0) setPartFile(temporary_.c_str());
  }
  if (descriptor_ < 0) throw UsageError(cannotWrite(path_, std::strerror(errno)));
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
  setPartFile(nullptr);
}

void OutputFile::write(std::string_view bytes) {
  size_ += bytes.size();
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) throw Interrupted();
    if (written < 0) throw Unanswerable(cannotWrite(path_, std::strerror(errno)));
    bytes.remove_prefix(static_cast<size_t>(written));
  }
}

void OutputFile::skip(uint64_t bytes) {
  size_ += bytes;
  if (lseek(descriptor_, static_cast<off_t>(bytes), SEEK_CUR) < 0)
    throw Unanswerable(cannotWrite(path_, std::strerror(errno)));
}

void OutputFile::commit() {
  if (close(std::exchange(descriptor_, -1)) != 0 ||
      (!temporary_.empty() && rename(temporary_.c_str(), destination_.c_str()) != 0))
    throw Unanswerable(cannotWrite(path_, std::strerror(errno)));
  setPartFile(nullptr);
  temporary_.clear();
}

}  // namespace jddr
