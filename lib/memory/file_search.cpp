#include "memory/file_search.h"

#include <filesystem>

namespace jddr {

std::vector<PackedFile> placesOfFile(const Dump& dump, const std::string& path,
                                     const std::string& sysroot, bool onlyGiven) {
  namespace fs = std::filesystem;
  const fs::path name = path.substr(path.find_last_of("/\\") + 1);
  std::vector<PackedFile> candidates;
  for (const PackedFile& packed : dump.packedFiles)
    if (fs::path(packed.name).filename() == name) candidates.push_back(packed);
  const auto add = [&](const fs::path& place) { candidates.push_back({place, place}); };
  // The sysroot may mirror the whole machine, or be the JDK's folder, or hold just the file.
  const fs::path relative = fs::path(path).lexically_normal().relative_path();
  for (auto first = relative.begin(); !sysroot.empty() && first != relative.end(); ++first) {
    fs::path place = sysroot;
    std::for_each(first, relative.end(), [&](const fs::path& part) { place /= part; });
    add(place);
  }
  if (onlyGiven) return candidates;
  add(path);
  add(fs::path(dump.path).replace_filename(name));
  return candidates;
}

std::unique_ptr<MappedFile> tryMapFile(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return nullptr;
  try {
    return std::make_unique<MappedFile>(path);
  } catch (const Unanswerable&) {
    return nullptr;
  }
}

}  // namespace jddr
