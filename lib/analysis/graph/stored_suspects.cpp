#include "analysis/graph/leaks.h"

namespace jddr {
namespace {

constexpr std::string_view kSuspectSection = "suspects";
// Raise it when findLeakSuspects() would give another answer.
constexpr uint64_t kSuspectRules = 1;
constexpr uint32_t kNoDeclarer = UINT32_MAX;

struct StoredStep {
  ObjectId object = kNoObject;
  uint64_t foldedSteps = 0;
  bool hasLink = false;
  uint32_t declarer = kNoDeclarer;  ///< Of the link's field.
  bool isStatic = false;
  std::string_view name;  ///< The field's, or the label.
  uint32_t element = 0;
  std::string_view note;

  static auto partsOf(auto& self) {
    return std::tie(self.object, self.foldedSteps, self.hasLink, self.declarer, self.isStatic,
                    self.name, self.element, self.note);
  }
};

struct StoredSuspect {
  LeakSuspect suspect;  ///< But for its object and its path.
  uint64_t root = 0;    ///< An index into ObjectGraph::roots().
  std::vector<StoredStep> steps;
  ObjectId object = kNoObject;

  static auto partsOf(auto& self) {
    auto& own = self.suspect;
    return std::tie(own.kind, own.instances, own.retainedBytes, own.share, own.summary,
                    own.holds.rows, own.holds.total, self.root, self.steps, self.object);
  }
};

uint64_t fingerprintOfSuspects(const ObjectGraph& graph) {
  return Fingerprint().add(graph.fingerprint(), kSuspectRules).value();
}

StoredStep storedStepOf(const ObjectGraph& graph, const PathStep& step) {
  StoredStep stored{graph.find(step.object.address), step.foldedSteps, step.link.has_value()};
  stored.note = step.note;
  if (!step.link) return stored;
  const Field* field = step.link->field;
  if (field != nullptr) stored.declarer = field->declarer->index;
  stored.isStatic = step.link->isStatic();
  stored.name = field != nullptr ? field->name : step.link->label;
  stored.element = step.link->element;
  return stored;
}

PathStep stepOf(const ObjectGraph& graph, const StoredStep& stored) {
  PathStep step{
      graph.object(stored.object), graph.mirroredBy(stored.object), {}, stored.foldedSteps};
  step.note = stored.note;
  if (!stored.hasLink) return step;
  step.link = {.label = stored.name, .element = stored.element};
  if (stored.declarer == kNoDeclarer) return step;
  const Classes& classes = graph.jvm().classes();
  const Class& declarer = classes.all()[stored.declarer];
  step.link = {stored.isStatic ? classes.staticField(declarer, stored.name)
                               : classes.instanceField(declarer, stored.name)};
  return step;
}

}  // namespace

void saveLeakSuspects(const DominatorTree& tree, SectionWriter& index, Work& work) {
  const ObjectGraph& graph = tree.graph();
  std::vector<LeakSuspect> suspects;
  Diagnostics diagnostics = tree.marking().damage();
  diagnostics.merge(diagnosticsOf(work, [&] { suspects = findLeakSuspects(tree, work); }));
  std::vector<StoredSuspect> stored;
  for (const LeakSuspect& suspect : suspects) {
    const GraphRoot& root = suspect.path.root;
    const auto found = std::ranges::find_if(graph.roots(), [&](const GraphRoot& each) {
      return each.id == root.id && each.isLasting() == root.isLasting();
    });
    StoredSuspect& each = stored.emplace_back(
        StoredSuspect{suspect, static_cast<uint64_t>(found - graph.roots().begin())});
    for (const PathStep& step : suspect.path.steps) each.steps.push_back(storedStepOf(graph, step));
    each.object = graph.find(suspect.object.address);
  }
  index.section(kSuspectSection, fingerprintOfSuspects(graph), tree.liveHeap(), stored,
                diagnostics);
}

std::optional<std::vector<LeakSuspect>> loadLeakSuspects(const ObjectGraph& graph,
                                                         const StoredSections& index,
                                                         Tally& liveHeap, Work& work) {
  std::vector<StoredSuspect> stored;
  if (!index.load(kSuspectSection, fingerprintOfSuspects(graph), work, liveHeap, stored,
                  work.diagnostics))
    return std::nullopt;
  std::vector<LeakSuspect> suspects;
  for (StoredSuspect& each : stored) {
    LeakSuspect& suspect = suspects.emplace_back(std::move(each.suspect));
    suspect.object = graph.object(each.object);
    suspect.path.root = graph.roots()[each.root];
    for (const StoredStep& step : each.steps) suspect.path.steps.push_back(stepOf(graph, step));
  }
  return suspects;
}

}  // namespace jddr
