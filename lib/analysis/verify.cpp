#include "analysis/verify.h"

#include <fmt/format.h>

#include "base/text.h"
#include "jdk/object_reader.h"

namespace jddr {
namespace {

constexpr size_t kSlotsPerCheck = 1024;

/// Knows where objects start, and where nobody can know.
class Targets {
 public:
  Targets(const Jvm& jvm, const ObjectTable& objects)
      : jvm_(jvm),
        regions_(jvm.heap().regions()),
        objects_(objects),
        isCollecting_(jvm.info().collecting) {
    for (const SkippedBytes& skipped : objects.walk().skipped) excused_.push_back({skipped.range});
    // A running thread may have made an object and not yet moved its buffer's top past it.
    for (const AddressRange& buffer : jvm.heap().openBuffers()) excused_.push_back({buffer});
    std::erase_if(excused_, [](const Excused& each) { return each.range.empty(); });
    std::ranges::sort(excused_, {}, &Excused::range);
  }

  const ObjectIndex& index() const { return objects_.index(); }

  /// A reference to an object that is damaged or missing is not a second problem.
  bool isAcceptable(Address target) const {
    return target == 0 || index().contains(target) || findByAddress(excused_, target) != nullptr ||
           (spanAt(target) != nullptr && !jvm_.memory().has(target, kHeaderBytes));
  }

  /// No collector leaves such a reference, even while it moves objects.
  bool isWild(Address target) const {
    return isCollecting_ && !regions_.empty() &&
           !AddressRange{regions_.front().range.start, regions_.back().range.end}.contains(target);
  }

  Problem danglingProblem(Address holder, Address slot, const std::string& subject,
                          Address target) const {
    const char* place = findByAddress(regions_, target) == nullptr ? "outside the heap"
                        : spanAt(target) == nullptr                ? "in free space"
                                                                   : "not the start of an object";
    return {holder, "reference",
            fmt::format("{} is {}, which is {}; expected null or an object", subject, hex(target),
                        place),
            slot};
  }

 private:
  static constexpr uint64_t kHeaderBytes = 16;

  struct Excused {
    AddressRange range;
  };

  const Span* spanAt(Address address) const {
    const Region* region = findByAddress(regions_, address);
    return region == nullptr ? nullptr : findByAddress(region->spans, address);
  }

  const Jvm& jvm_;
  const std::vector<Region>& regions_;
  const ObjectTable& objects_;
  const bool isCollecting_;
  std::vector<Excused> excused_;
};

struct Findings {
  std::vector<Problem> problems;
  std::vector<Problem> dangling;  ///< Problems only if their holders are alive.
  Diagnostics damage;
  bool overflowed = false;
};

/// What the checks share.
struct Verifier {
  const Classes& classes;
  const ObjectModel& model;
  const HeapChecker& checker;
  const Targets& targets;
  const ReferenceSlots& slots;
  Findings findings;
};

class VerifyingSink : public ObjectSink {
 public:
  explicit VerifyingSink(Verifier& verifier) : verifier_(verifier), reader_(verifier.slots) {}

  void add(std::span<const HeapObject> objects) override {
    found_.damage.attempt("some objects are unchecked",
                          [&] { verifier_.checker.checkObjects(objects, found_.problems); });
    for (const HeapObject& object : objects) {
      if (!verifier_.slots.hasSlots(object.classIndex)) continue;
      found_.damage.attempt("an object's references are unchecked", [&] {
        reader_.forEach(object, SlotFilter::all,
                        [&](Address slot, uint64_t contents, uint32_t place) {
                          pending_[count_] = {&object, slot, place};
                          contents_[count_] = contents;
                          if (++count_ == kSlotsPerCheck) checkPending();
                        });
      });
    }
    checkPending();
  }

  bool commit() override {
    Findings& all = verifier_.findings;
    all.damage.merge(found_.damage);
    for (const auto list : {&Findings::problems, &Findings::dangling}) {
      for (Problem& problem : found_.*list) {
        all.overflowed = all.overflowed || (all.*list).size() == kMaxProblems;
        if ((all.*list).size() < kMaxProblems) (all.*list).push_back(std::move(problem));
      }
    }
    return true;
  }

 private:
  struct PendingSlot {
    const HeapObject* holder;
    Address address;
    uint32_t place;
  };

  // In a batch, so that the cache misses of the lookups overlap.
  void checkPending() {
    const size_t count = std::exchange(count_, 0);
    verifier_.model.decodeSlots({contents_.data(), count});
    for (size_t i = 0; i < count; ++i) verifier_.targets.index().prefetchPosition(contents_[i]);
    for (size_t i = 0; i < count; ++i) {
      const auto& [holder, slot, place] = pending_[i];
      if (verifier_.targets.isAcceptable(contents_[i]) ||
          (verifier_.checker.mayDangle(*holder) && !verifier_.targets.isWild(contents_[i])))
        continue;
      if (found_.dangling.size() > kMaxProblems) return;
      found_.dangling.push_back(verifier_.targets.danglingProblem(
          holder->address, slot, nameOfSlot(*holder, place), contents_[i]));
    }
  }

  std::string nameOfSlot(const HeapObject& holder, uint32_t place) const {
    const Class& klass = verifier_.classes.all()[holder.classIndex];
    if (klass.isArray()) return fmt::format("element {} of a {}", place, klass.name);
    const std::vector<Field>& fields = verifier_.classes.fields(klass).instance;
    return klass.name + "." + std::ranges::find(fields, place, &Field::offset)->name;
  }

  Verifier& verifier_;
  SlotReader reader_;
  Findings found_;
  std::array<PendingSlot, kSlotsPerCheck> pending_;
  std::array<uint64_t, kSlotsPerCheck> contents_;
  size_t count_ = 0;
};

void checkStatics(const Jvm& jvm, const Targets& targets, Findings& findings) {
  const ObjectReader reader(jvm);
  for (const Class& klass : jvm.classes().all()) {
    if (klass.state != ClassState::loaded || !targets.index().contains(klass.mirror)) continue;
    findings.damage.attempt("the static fields of " + klass.name, [&] {
      for (const Field& field : jvm.classes().fields(klass).statics) {
        if (field.type != JavaType::reference) continue;
        const Address target = reader.read(0, field).address();
        if (!targets.isAcceptable(target)) {
          findings.dangling.push_back(targets.danglingProblem(
              klass.mirror, field.staticAddress, klass.name + "." + field.name, target));
        }
      }
    });
  }
}

void checkRoots(const Jvm& jvm, Work& work, const Targets& targets, Findings& findings) {
  try {
    for (const Root& root : jvm.roots().strongRoots(work)) {
      if (root.conservative || targets.isAcceptable(root.object)) continue;
      findings.problems.push_back(targets.danglingProblem(
          root.slot, root.slot, fmt::format("a root of kind {}", nameOf(root.kind)), root.object));
    }
  } catch (const Unanswerable& refusal) {
    findings.damage.add(std::string("the roots are unchecked: ") + refusal.what());
  }
}

void keepLiveDangling(Findings& findings, const std::function<const Marking&()>& marking) {
  if (findings.dangling.empty()) return;
  const Marking& live = marking();
  uint64_t dead = 0;
  for (Problem& problem : findings.dangling) {
    if (live.isLive(live.graph().find(problem.address))) {
      findings.problems.push_back(std::move(problem));
    } else {
      ++dead;
    }
  }
  if (dead != 0)
    findings.damage.warn(countOf(dead, "reference") +
                         " in dead objects lead to no object, as the collector allows");
}

}  // namespace

Verification verifyHeap(const Jvm& jvm, Work& work,
                        const std::function<const Marking&()>& marking) {
  const ObjectTable objects(jvm, work);
  const Targets targets(jvm, objects);
  const ReferenceSlots slots(jvm);
  Verifier verifier{jvm.classes(), jvm.objects(), jvm.heap().checker(), targets, slots};
  Findings& findings = verifier.findings;
  for (const SkippedBytes& skipped : objects.walk().skipped)
    if (findings.problems.size() < kMaxProblems)
      findings.problems.push_back(explainSkipped(jvm.heap(), skipped));

  walkHeap(jvm, work, [&] { return std::make_unique<VerifyingSink>(verifier); });
  checkStatics(jvm, targets, findings);
  checkRoots(jvm, work, targets, findings);
  findings.damage.attempt("the collector's tables are unchecked", [&] {
    verifier.checker.checkTables(
        [&](Address address) { return address != 0 && targets.isAcceptable(address); },
        findings.problems);
  });
  keepLiveDangling(findings, marking);

  for (Problem& problem : findings.problems) {
    const ObjectId id = objects.index().find(problem.address);
    if (!problem.previousObject && id != kNoObject && id > 0)
      problem.previousObject = objects.index().addressOf(id - 1);
  }
  std::ranges::stable_sort(findings.problems, {}, &Problem::address);
  if (findings.overflowed)
    findings.damage.add(
        fmt::format("only the first {} problems are listed", withCommas(kMaxProblems)));
  work.diagnostics.merge(findings.damage);
  return {objects.size(), std::move(findings.problems)};
}

}  // namespace jddr
