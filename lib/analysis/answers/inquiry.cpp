#include "analysis/answers/inquiry.h"

#include "analysis/class_selection.h"

namespace jddr {

const HeapCensus& censusOf(const Inquiry& inquiry) {
  inquiry.session.source().require(std::array{Evidence::objects});
  const Jvm& jvm = inquiry.jvm();
  return inquiry.session.cached<HeapCensus>(inquiry.work,
                                            [&](Work& work) { return takeCensus(jvm, work); });
}

const ObjectGraph& objectGraphOf(Session& session, Work& work) {
  session.source().require(std::array{Evidence::objects, Evidence::roots});
  return session.cached<ObjectGraph>(
      work, [&](Work&) { return ObjectGraph(session.jvm(), work, session.stored()); });
}

const Marking& markingOf(Session& session, Work& work) {
  const ObjectGraph& graph = objectGraphOf(session, work);
  return session.cached<Marking>(work,
                                 [&](Work&) { return Marking(graph, session.stored(), work); });
}

const Marking* markingIfReadable(const Inquiry& inquiry) {
  const Marking* marking = nullptr;
  const std::string failure =
      reasonForFailure([&] { marking = &markingOf(inquiry.session, inquiry.work); });
  if (marking == nullptr) inquiry.work.diagnostics.add("what is live cannot be told: " + failure);
  return marking;
}

const DominatorTree& dominatorTreeOf(Session& session, Work& work) {
  const Marking& marking = markingOf(session, work);
  return session.cached<DominatorTree>(
      work, [&](Work&) { return DominatorTree(marking, work, session.stored()); });
}

bool wouldGainFromIndex(const Session& session) {
  return session.stored().empty() && session.has<Marking>() &&
         session.dump().path != "standard input";
}

const Unwinder& unwinderOf(const Inquiry& inquiry) {
  Session& session = inquiry.session;
  return session.cached<Unwinder>(inquiry.work, [&](Work&) {
    return Unwinder(session.memory(), session.options().debugFolder);
  });
}

const std::optional<Allocations>& allocationsOf(const Inquiry& inquiry) {
  const Jvm& jvm = inquiry.jvm();
  return inquiry.session.cached<std::optional<Allocations>>(
      inquiry.work, [&](Work& work) { return jvm.allocations(work); });
}

std::vector<Tally> talliesOf(const Inquiry& inquiry, bool live) {
  if (!live) return censusOf(inquiry).byClass;
  const Marking& marking = markingOf(inquiry.session, inquiry.work);
  return tallyByClass(marking.graph(), marking.live());
}

const Jvm* readableJvm(const Inquiry& inquiry) {
  const Jvm* jvm = nullptr;
  const std::string failure = reasonForFailure([&] { jvm = inquiry.session.findJvm(); });
  if (!failure.empty()) inquiry.work.diagnostics.add("the VM cannot be read: " + failure);
  return jvm;
}

std::string reasonForFailure(const std::function<void()>& step) {
  try {
    step();
    return {};
  } catch (const CorruptData& damage) {
    return damage.what();
  } catch (const Unanswerable& refusal) {
    return refusal.what();
  }
}

std::vector<const Class*> classesMatching(const Inquiry& inquiry, std::string_view pattern) {
  std::vector<const Class*> selected = selectClasses(inquiry.jvm().classes(), pattern);
  if (selected.empty()) throw Unanswerable(noSuchClass(inquiry.jvm().classes(), pattern));
  return selected;
}

std::vector<const Class*> classesPassing(const Inquiry& inquiry, std::string_view filter) {
  std::vector<const Class*> selected = selectClasses(inquiry.jvm().classes(), filter);
  if (selected.empty()) inquiry.work.diagnostics.warn(noSuchClass(inquiry.jvm().classes(), filter));
  return selected;
}

}  // namespace jddr
