#include "session/stored_index.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "base/text.h"
#include "dump/mapped_file.h"
#include "dump/read_dump.h"

namespace jddr {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kIndexExtension = ".jddr-index";
constexpr std::string_view kOriginSection = "dump";
constexpr std::string_view kUnpackedSection = "unpacked";

/// Changes whenever the file is written to or replaced. Nothing unless it is a regular file.
std::optional<uint64_t> stampOf(const std::string& path) {
  struct stat status {};
  if (path == "-" || stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
    return std::nullopt;
  Fingerprint stamp;
  for (const int64_t each : {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                             status.st_ctim.tv_sec, status.st_ctim.tv_nsec})
    stamp.add(static_cast<uint64_t>(each));
  return stamp.add(status.st_dev, status.st_ino).value();
}

/// The dump that an index was made from.
struct IndexOrigin {
  std::string name;
  uint64_t stamp = 0;
  uint64_t bytes = 0;
  uint64_t checksum = 0;

  static auto partsOf(auto& self) {
    return std::tie(self.name, self.stamp, self.bytes, self.checksum);
  }
};

struct StoredMember {
  std::string name;
  bool isLog = false;
  Bytes bytes;

  static auto partsOf(auto& self) { return std::tie(self.name, self.isLog, self.bytes); }
};

IndexOrigin originOf(const StoredSections& sections) {
  IndexOrigin origin;
  Work quiet;
  if (!sections.load(kOriginSection, 0, quiet, origin)) throw Unanswerable("it is damaged");
  return origin;
}

IndexFile describeIndex(const std::string& path) {
  IndexFile index{.path = path};
  try {
    const MappedFile file(path);
    index.bytes = file.bytes().size();
    index.formatVersion = indexFormatVersionOf(file.bytes());
    index.dump = originOf(StoredSections(file.bytes(), path)).name;
  } catch (const Unanswerable&) {
    index.dump.clear();
  }
  return index;
}

void saveUnpacked(const Dump& dump, SectionWriter& index) {
  std::list<MappedFile> files;
  std::vector<StoredMember> members;
  members.reserve(dump.packedFiles.size());
  for (const PackedFile& each : dump.packedFiles)
    members.push_back({each.name, each.isLog, files.emplace_back(each.path).bytes()});
  index.section(kUnpackedSection, 0, dump.container, dump.unpackingDamage, dump.file, members);
}

}  // namespace

DumpName::DumpName(const std::string& name) : file(name) {
  const size_t mark = name.rfind('#');
  std::error_code unreadable;
  if (mark == std::string::npos || fs::exists(name, unreadable)) return;
  number = parseCount(name.substr(mark + 1)).value_or(0);
  if (number != 0) file.resize(mark);
}

std::string DumpName::absolute() const {
  std::error_code unreadable;
  return fs::weakly_canonical(fs::absolute(file, unreadable), unreadable).string() +
         (number > 1 ? fmt::format("#{}", number) : "");
}

IndexFolder::IndexFolder(std::string path) : path_(std::move(path)) {
  llvm::SmallString<128> cache;
  if (path_.empty() && llvm::sys::path::cache_directory(cache)) path_ = cache.str().str() + "/jddr";
}

std::string IndexFolder::pathFor(const DumpName& dump) const {
  return fs::path(path_) /
         fmt::format("{:016x}{}", Fingerprint().add(dump.absolute()).value(), kIndexExtension);
}

std::vector<IndexFile> IndexFolder::list() const {
  std::vector<IndexFile> indexes;
  std::error_code none;
  for (const fs::directory_entry& each : fs::directory_iterator(path_, none))
    if (each.path().filename().string().find(kIndexExtension) != std::string::npos)
      indexes.push_back(describeIndex(each.path()));
  std::ranges::sort(indexes, {},
                    [](const IndexFile& each) { return std::tie(each.dump, each.path); });
  return indexes;
}

IndexFile IndexFolder::write(const DumpName& name, Work& work,
                             const std::function<Dump(SectionWriter&)>& fill) const {
  const std::optional<uint64_t> stamp = stampOf(name.file);
  if (name.file == "-") throw UsageError("only a file can have an index; save the dump first");
  const MappedFile source(name.file);
  if (path_.empty()) throw UsageError("this user has no cache folder; give --index DIR");
  if (const auto error = llvm::sys::fs::create_directories(path_, true, llvm::sys::fs::owner_all))
    throw UsageError("cannot make the folder {}: {}", path_, error.message());

  OutputFile file(pathFor(name), name.file);
  SectionWriter index(file);
  index.section(kOriginSection, 0,
                IndexOrigin{name.absolute(), stamp.value_or(0), source.bytes().size(),
                            checksumOf(source.bytes(), work.jobs)});
  if (const Dump dump = fill(index); !dump.container.empty()) saveUnpacked(dump, index);
  if (stampOf(name.file) != stamp)
    throw Unanswerable("{} changed while it was read; wait until it has been written", name.file);
  index.finish();
  return {name.absolute(), pathFor(name), file.size(), kIndexFormatVersion};
}

StoredIndex::StoredIndex(const IndexFolder& folder, const DumpName& dump, Work& work) {
  const std::optional<uint64_t> stamp = stampOf(dump.file);
  if (!stamp || folder.path().empty()) return;
  const std::string path = folder.pathFor(dump);
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return;
  try {
    // Checksums find damage, but anyone who can write an index can make it say anything.
    if (status.st_uid != geteuid()) throw Unanswerable("it is another user's");
    const auto file = std::make_shared<const MappedFile>(path);
    StoredSections sections(file->bytes(), path);
    if (const IndexOrigin origin = originOf(sections); origin.stamp != *stamp) {
      const MappedFile now(dump.file);
      if (now.bytes().size() != origin.bytes ||
          checksumOf(now.bytes(), work.jobs) != origin.checksum)
        throw Unanswerable("the dump has changed");
    }
    file_ = file;
    sections_ = std::move(sections);
  } catch (const Unanswerable& cause) {
    work.diagnostics.warn(fmt::format(
        "the index {} was ignored, as {}; 'jddr index' writes it anew", path, cause.what()));
  }
}

Dump StoredIndex::open(const DumpName& name, Work& work) const {
  std::string container;
  Diagnostics damage;
  Bytes bytes;
  std::vector<StoredMember> members;
  if (!sections_.load(kUnpackedSection, 0, work, container, damage, bytes, members))
    return openDump(name.file, work);
  Dump dump = readDump(bytes, name.file, damage);
  dump.container = container;
  struct Storage {
    std::shared_ptr<const void> index;
    std::list<ScratchFile> copies;  ///< Libraries are opened by their paths.
  };
  const auto storage = std::make_shared<Storage>();
  storage->index = file_;
  for (const StoredMember& member : members) {
    ScratchFile& copy = storage->copies.emplace_back();
    copy.write(0, member.bytes);
    copy.resize(member.bytes.size());
    dump.packedFiles.push_back({member.name, copy.path(), member.isLog});
  }
  dump.storage = storage;
  return dump;
}

}  // namespace jddr
