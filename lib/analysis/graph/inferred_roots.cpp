#include "analysis/graph/edge_reader.h"
#include "analysis/graph/marking.h"

namespace jddr {
namespace {

/// Adds to a set all that can be reached from an object without passing through the set.
class Flood {
 public:
  Flood(const ObjectGraph& graph, const Bitmap& known, Work& work)
      : work_(work),
        reached_(graph.objects().budget(work), known),
        reader_(graph, SlotFilter::all, [this](std::span<Edge> edges) {
          for (const Edge& edge : edges) reach(edge.to);
        }) {}

  /// Returns false if it had been reached already.
  bool from(ObjectId start) {
    if (reached_.has(start)) return false;
    for (reach(start); !next_.empty();) {
      wave_.swap(next_);
      next_.clear();
      reader_.read(wave_);
      work_.progress.advance(wave_.size());
    }
    return true;
  }

 private:
  void reach(ObjectId object) {
    if (reached_.has(object)) return;
    reached_.addAlone(object);
    next_.push_back(object);
  }

  Work& work_;
  Bitmap reached_;
  std::vector<ObjectId> wave_;
  std::vector<ObjectId> next_;
  EdgeReader reader_;
};

}  // namespace

// An object that starts a flood may be reached from a later one, but not from an earlier one. So
// when the floods are run again from the last, only those remain that nothing else leads to.
std::vector<ObjectId> inferRoots(const ObjectGraph& graph, Work& work) {
  const Diagnostics reportedByTheMarking = work.diagnostics;
  const Marking known(graph, work, {.filter = SlotFilter::all});
  work.diagnostics = reportedByTheMarking;

  work.progress.begin("Inferring roots", 2 * (graph.objects().size() + 1 - known.nodeCount()));
  std::vector<ObjectId> starts;
  Flood forward(graph, known.live(), work);
  for (ObjectId object = 0; object < graph.objects().size(); ++object)
    if (forward.from(object)) starts.push_back(object);

  std::vector<ObjectId> roots;
  Flood backward(graph, known.live(), work);
  for (; !starts.empty(); starts.pop_back())
    if (backward.from(starts.back())) roots.push_back(starts.back());
  std::reverse(roots.begin(), roots.end());
  return roots;
}

}  // namespace jddr
