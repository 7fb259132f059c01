#include "analysis/histogram.h"

#include <algorithm>
#include <unordered_map>

namespace jddr {
namespace {

class TallySink : public ObjectSink {
 public:
  explicit TallySink(std::vector<Tally>& totals) : totals_(totals), tallies_(totals.size()) {}

  void add(std::span<const HeapObject> objects) override {
    for (const HeapObject& object : objects) tallies_[object.classIndex] += {1, object.bytes};
  }

  bool commit() override {
    for (size_t i = 0; i < tallies_.size(); ++i) totals_[i] += tallies_[i];
    return true;
  }

  bool isLastReader() const override { return true; }

 private:
  std::vector<Tally>& totals_;
  std::vector<Tally> tallies_;
};

}  // namespace

HeapCensus takeCensus(const Jvm& jvm, Work& work) {
  if (jvm.store() != nullptr) return {jvm.store()->census(work)};
  HeapCensus census{std::vector<Tally>(jvm.classes().all().size())};
  census.walk = walkHeap(jvm, work, [&] { return std::make_unique<TallySink>(census.byClass); });
  return census;
}

Histogram makeHistogram(const Classes& classes, const std::vector<Tally>& byClass) {
  std::vector<std::string> names(byClass.size());
  for (const Class& klass : classes.all())
    if (byClass[klass.index].instances != 0) names[klass.index] = klass.name;
  return makeHistogram(names, byClass);
}

Histogram makeHistogram(const std::vector<std::string>& names, const std::vector<Tally>& byClass) {
  std::unordered_map<std::string_view, Tally> byName;
  Histogram histogram;
  for (size_t index = 0; index < names.size(); ++index) {
    if (byClass[index].instances == 0) continue;
    byName[names[index]] += byClass[index];
    histogram.total += byClass[index];
  }
  for (const auto& [name, tally] : byName) histogram.rows.push_back({std::string(name), tally});
  std::ranges::sort(histogram.rows, [](const HistogramRow& left, const HistogramRow& right) {
    return std::tie(right.tally.bytes, left.name) < std::tie(left.tally.bytes, right.name);
  });
  return histogram;
}

}  // namespace jddr
