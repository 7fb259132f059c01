#include <filesystem>

#include "base/text.h"
#include "dump/mapped_file.h"
#include "dump/read_dump.h"

namespace jddr {
namespace {

namespace fs = std::filesystem;

/// One that cannot be opened is kept, so that it is reported.
bool mayBeDump(const fs::path& path) {
  const std::string extension = toLower(path.extension().string());
  for (const std::string_view packed :
       {".gz", ".tgz", ".zst", ".xz", ".lz4", ".bz2", ".tar", ".zip"})
    if (extension == packed) return true;
  try {
    const FileKind kind = kindOfFile(MappedFile(path).bytes());
    return kind == FileKind::dump || kind == FileKind::heapDump || kind == FileKind::log;
  } catch (const Unanswerable&) {
    return true;
  }
}

}  // namespace

std::vector<std::string> dumpsAmong(const std::vector<std::string>& paths) {
  std::vector<std::string> found;
  for (const std::string& path : paths) {
    std::error_code error;
    if (!fs::is_directory(path, error)) {
      found.push_back(path);
      continue;
    }
    const size_t first = found.size();
    for (fs::recursive_directory_iterator
             each(path, fs::directory_options::skip_permission_denied, error),
         end;
         each != end; each.increment(error))
      if (each->is_regular_file(error) && mayBeDump(each->path())) found.push_back(each->path());
    if (found.size() == first)
      throw Unanswerable("the folder {} holds no dump and no crash log", path);
    std::sort(found.begin() + static_cast<ptrdiff_t>(first), found.end());
  }
  return found;
}

}  // namespace jddr
