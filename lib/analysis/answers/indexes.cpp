#include "analysis/answers/indexes.h"

#include <filesystem>

#include "analysis/graph/leaks.h"

namespace jddr::answers {

Indexes writeIndex(const std::string& dump, OpenOptions options, Work& work) {
  const IndexFolder folder(options.indexFolder);
  options.usesIndex = false;
  const auto fill = [&](SectionWriter& index) {
    Session session(dump, options, work);
    const DominatorTree& tree = dominatorTreeOf(session, work);
    if (const HeapStore* store = session.jvm().store()) store->save(index, work);
    tree.graph().save(index);
    tree.marking().save(index);
    tree.save(index);
    saveLeakSuspects(tree, index, work);
    session.collectDamage(work.diagnostics);
    return session.dump();
  };
  return {Indexes::Action::written, folder.path(), {folder.write(DumpName(dump), work, fill)}};
}

Indexes listIndexes(const std::string& dump, const OpenOptions& options) {
  const IndexFolder folder(options.indexFolder);
  std::vector<IndexFile> files = folder.list();
  if (!dump.empty()) {
    const std::string own = folder.pathFor(DumpName(dump));
    std::erase_if(files, [&](const IndexFile& each) { return !each.path.starts_with(own); });
  }
  return {Indexes::Action::listed, folder.path(), std::move(files)};
}

Indexes removeIndex(const std::string& dump, const OpenOptions& options) {
  Indexes answer = listIndexes(dump, options);
  answer.action = Indexes::Action::removed;
  for (const IndexFile& each : answer.files)
    if (std::error_code error; !std::filesystem::remove(each.path, error) && error)
      throw Unanswerable("cannot remove {}: {}", each.path, error.message());
  return answer;
}

}  // namespace jddr::answers
