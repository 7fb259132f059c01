#pragma once

#include <functional>

#include "base/sections.h"
#include "dump/dump.h"

namespace jddr {

/// What a user calls a dump: a file, or FILE#2 for the second heap dump in it.
struct DumpName {
  explicit DumpName(const std::string& name);

  /// The same from any folder.
  std::string absolute() const;

  std::string file;
  uint64_t number = 0;
};

struct IndexFile {
  std::string dump;  ///< Empty if the index cannot be read.
  std::string path;
  uint64_t bytes = 0;
  std::optional<uint32_t> formatVersion;
};

/// The indexes of dumps, each in one file that is named after the dump's path.
class IndexFolder {
 public:
  /// An empty `path` stands for "jddr" in the user's cache folder.
  explicit IndexFolder(std::string path);

  const std::string& path() const { return path_; }
  std::string pathFor(const DumpName& dump) const;
  /// By their dumps. With those that a killed run left half written.
  std::vector<IndexFile> list() const;

  /// Writes the index of `name`, whole or not at all. `fill` opens that dump, adds its sections,
  /// and returns it.
  IndexFile write(const DumpName& name, Work& work,
                  const std::function<Dump(SectionWriter&)>& fill) const;

 private:
  std::string path_;
};

/// The index of one dump. It has no sections unless it was made from the same bytes.
class StoredIndex {
 public:
  StoredIndex() = default;
  /// One that is there but cannot be used earns a warning.
  StoredIndex(const IndexFolder& folder, const DumpName& dump, Work& work);

  const StoredSections& sections() const { return sections_; }

  /// As openDump(), but a packed dump is not unpacked again.
  Dump open(const DumpName& dump, Work& work) const;

 private:
  std::shared_ptr<const void> file_;
  StoredSections sections_;
};

}  // namespace jddr
