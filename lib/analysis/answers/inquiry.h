#pragma once

#include "analysis/graph/dominator_tree.h"
#include "native/unwinder.h"
#include "session/session.h"

namespace jddr {

/// What a question is asked with. Whatever an answer lacks is added to `work.diagnostics`.
struct Inquiry {
  Session& session;
  Work& work;

  const Jvm& jvm() const { return session.jvm(); }
  /// As Session::answering().
  Inquiry needing(Evidence need) const { return {session.answering({&need, 1}), work}; }
};

// Each of these is computed once for a session.

const HeapCensus& censusOf(const Inquiry& inquiry);
const ObjectGraph& objectGraphOf(Session& session, Work& work);
const Marking& markingOf(Session& session, Work& work);
/// Null, with a diagnostic, for an answer that stands without it.
const Marking* markingIfReadable(const Inquiry& inquiry);
const DominatorTree& dominatorTreeOf(Session& session, Work& work);
const Unwinder& unwinderOf(const Inquiry& inquiry);
/// Nothing where the VM does not tag its native blocks.
const std::optional<Allocations>& allocationsOf(const Inquiry& inquiry);

/// Whether the session has computed what an index would have had.
bool wouldGainFromIndex(const Session& session);

/// By Class::index, as `histo` counts with and without --live.
std::vector<Tally> talliesOf(const Inquiry& inquiry, bool live);

/// Null, with a diagnostic, if the dump has a VM that cannot be read.
const Jvm* readableJvm(const Inquiry& inquiry);

/// Runs `step`. Empty if it succeeds, else why the dump cannot answer it.
std::string reasonForFailure(const std::function<void()>& step);

/// The classes that a name or a pattern stands for. Throws Unanswerable if there is none.
std::vector<const Class*> classesMatching(const Inquiry& inquiry, std::string_view pattern);
/// The same for a filter, where a name that matches nothing only earns a warning.
std::vector<const Class*> classesPassing(const Inquiry& inquiry, std::string_view filter);

/// Rows that are made as they are read, so that millions cost no memory. They read the session.
template <class Row>
struct Rows {
  struct Iterator {
    Row operator*() const { return rows->at(index); }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;

    const Rows* rows;
    size_t index;
  };

  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, count}; }

  size_t count = 0;
  std::function<Row(size_t)> at;
};

/// For the rows of one answer. Past this they wait in a temporary file.
inline MemoryBudget budgetForRows(const Work& work) {
  return {std::min<uint64_t>(work.memoryLimitBytes, 64 << 20)};
}

}  // namespace jddr
