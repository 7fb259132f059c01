#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/CRC.h>

#include <filesystem>

#include "dump/elf_image.h"
#include "dump/mapped_file.h"
#include "native/module_debugger.h"

namespace jddr {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> debugFileCandidates(const AddressSpace& memory, const Module& module,
                                          const DebugLink& link, const std::string& debugFolder) {
  std::vector<fs::path> roots;
  if (!debugFolder.empty()) roots.emplace_back(debugFolder);
  if (!memory.sysroot().empty())
    roots.insert(roots.end(), {fs::path(memory.sysroot()) / "usr/lib/debug", memory.sysroot()});
  roots.emplace_back("/usr/lib/debug");

  std::vector<fs::path> paths;
  std::vector<fs::path> folders;
  const std::string& id = module.buildId;
  for (const fs::path& root : roots) {
    if (id.size() > 2)
      paths.push_back(root / ".build-id" / id.substr(0, 2) / (id.substr(2) + ".debug"));
    folders.push_back(root);
    folders.push_back(root /
                      fs::path(module.path).lexically_normal().relative_path().parent_path());
  }
  if (const auto file = memory.matchingFile(module))
    folders.insert(folders.end(),
                   {fs::path(*file).parent_path(), fs::path(*file).parent_path() / ".debug"});

  // The link is in no loaded segment, so with no library at hand the usual names are tried.
  const fs::path name = module.name();
  const std::vector<fs::path> names =
      link.name.empty() ? std::vector<fs::path>{name.string() + ".debug",
                                                fs::path(name).replace_extension(".debuginfo")}
                        : std::vector{fs::path(link.name).filename()};
  for (const fs::path& folder : folders)
    for (const fs::path& each : names) paths.push_back(folder / each);
  return paths;
}

bool isDebugFileOf(const fs::path& path, const Module& module, const DebugLink& link) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return false;
  try {
    const MappedFile file(path);
    const Bytes bytes = file.bytes();
    if (module.buildId.empty())
      return !link.name.empty() &&
             llvm::crc32(llvm::ArrayRef(bytes.data(), bytes.size())) == link.checksum;
    const auto image = ElfImage::read(bytes);
    return image && image->buildId() == module.buildId;
  } catch (const Unanswerable&) {
    return false;
  }
}

}  // namespace

std::string findDebugFile(const AddressSpace& memory, const Module& module, const DebugLink& link,
                          const std::string& debugFolder) {
  for (const fs::path& path : debugFileCandidates(memory, module, link, debugFolder))
    if (isDebugFileOf(path, module, link)) return path;
  return {};
}

}  // namespace jddr
