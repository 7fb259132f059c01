#pragma once

#include "analysis/answers/classes.h"
#include "analysis/answers/events.h"
#include "analysis/answers/gates.h"
#include "analysis/answers/indexes.h"
#include "analysis/answers/overview.h"
#include "analysis/answers/statistics.h"
#include "report/canvas.h"
#include "sql/sql.h"

namespace jddr {

// Each draws one answer in every format. A view asks nothing of the dump.

void draw(const Canvas& out, answers::Histo histo);
void draw(const Canvas& out, const answers::Objects& objects);
void draw(const Canvas& out, const answers::Regions& regions);
void draw(const Canvas& out, answers::FreeList list);
void draw(const Canvas& out, Verification verification);
void draw(const Canvas& out, const answers::ObjectDetail& object);
void draw(const Canvas& out, std::vector<const Class*> classes);
void draw(const Canvas& out, const std::vector<answers::ClassDetail>& classes);
void draw(const Canvas& out, answers::Loaders loaders);
void draw(const Canvas& out, const answers::Layout& layout);
void draw(const Canvas& out, answers::RootList roots);
void draw(const Canvas& out, const answers::Referrers& referrers);
void draw(const Canvas& out, const answers::Paths& paths);
void draw(const Canvas& out, const answers::Dominators& dominators);
void draw(const Canvas& out, answers::DominatorGroups groups);
void draw(const Canvas& out, answers::OfSet<MergedStep> paths);
void draw(const Canvas& out, answers::OfSet<ReferrerGroup> referrers);
void draw(const Canvas& out, answers::OfSet<DominatorGroup> dominators);
void draw(const Canvas& out, std::vector<answers::LargeCollection> collections);
void draw(const Canvas& out, answers::References references);
void draw(const Canvas& out, answers::SqlResult result);
void draw(const Canvas& out, answers::Leaks leaks);
void draw(const Canvas& out, answers::Waste waste);
void draw(const Canvas& out, const std::vector<Tile>& treemap);
void draw(const Canvas& out, answers::ThreadDump threads);
void draw(const Canvas& out, const answers::Frames& frames);
void draw(const Canvas& out, const answers::Locks& locks);
void draw(const Canvas& out, const answers::Deadlocks& deadlocks);
void draw(const Canvas& out, const answers::Hangs& hangs);
void draw(const Canvas& out, answers::Events events);
void draw(const Canvas& out, const answers::Crash& crash);
void draw(const Canvas& out, const answers::WhatIs& whatis);
void draw(const Canvas& out, const answers::Triage& triage);
void draw(const Canvas& out, const answers::Fleet& fleet);
void draw(const Canvas& out, const answers::Info& info);
void draw(const Canvas& out, std::vector<answers::ModuleDetail> modules);
void draw(const Canvas& out, std::vector<answers::Mapping> maps);
void draw(const Canvas& out, answers::Flags flags);
void draw(const Canvas& out, answers::Properties properties);
void draw(const Canvas& out, const answers::Native& native);
void draw(const Canvas& out, answers::CallSites sites);
void draw(const Canvas& out, answers::Diff diff);
void draw(const Canvas& out, std::vector<answers::HolderGrowth> holders);
void draw(const Canvas& out, const answers::Indexes& indexes);
void draw(const Canvas& out, const std::vector<Outcome>& outcomes);

struct WrittenFile {
  std::string path;
  uint64_t bytes = 0;
  std::optional<uint64_t> objects;
};
void draw(const Canvas& out, const WrittenFile& file);

/// Null where the source does not record it.
Value offsetValue(const Field& field);
/// "+12  ", or nothing.
std::string offsetLabel(const Field& field);

/// The JSON keys of an answer, for another to hold.
template <class Answer>
Value::Record keysOf(const Canvas& out, Answer answer) {
  Report report;
  draw(out.on(report), std::move(answer));
  return report.data();
}

/// The pages of `jddr report` and of `jddr triage -o`.
std::string toHtmlPage(const Canvas& out, const answers::Overview& overview);
std::string toHtmlPage(const Canvas& out, const answers::Fleet& fleet);
/// A summary for a pull request or a CI job's page, a line at a time.
std::vector<std::string> toMarkdown(const Canvas& out, const answers::Digest& digest);

// The parts that several views share.

/// A reference is an address or null, and a char is its code.
Value valueOf(const JavaValue& value);
/// {kind, address, thread, frame, conservative}.
Value rootValue(const Root& root);
/// [{address, class, field, static}], with `weak` and `folded_steps` where they apply.
Value stepsValue(std::vector<PathStep> steps);
/// A step a line, with long chains folded.
void drawPath(const Canvas& out, const std::string& root, RootPath path);

struct InfoFact {
  std::string label;
  std::string text;
  bool isMain = false;  ///< `triage` repeats it.
};
std::vector<InfoFact> factsOf(const Canvas& out, const answers::Info& info);

Value categoryValue(const NativeCategory& category);
/// Parents first, without empty categories. What a parent holds itself is a last child, "Other".
void visitCategory(const NativeCategory& category, size_t depth,
                   const std::function<void(const NativeCategory&, size_t depth)>& visit);
Value allocationValue(const Allocation& block);
Table callSiteTable(std::vector<CallSiteTotal> sites);

}  // namespace jddr
