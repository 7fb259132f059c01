#include "analysis/answers/heap.h"

#include <bit>

#include "analysis/class_selection.h"
#include "analysis/field_query.h"
#include "analysis/threads/thread_set.h"
#include "base/text.h"

namespace jddr::answers {
namespace {

// A misspelt field must not look like a search that found nothing.
void requireField(const Classes& classes, const std::vector<const Class*>& selected,
                  const FieldPath& path) {
  const auto hasIt = [&](const Class* klass) { return path.startsIn(classes, *klass); };
  if (selected.empty() || std::ranges::any_of(selected, hasIt)) return;
  path.refuse(classes, *selected.front());
}

FieldValue fieldValueOf(const ObjectReader& reader, const Summarizer& contents,
                        const std::optional<JavaValue>& value) {
  if (!value) return {};
  if (value->type != JavaType::reference || value->address() == 0) return *value;
  const Object object = reader.at(value->address());
  if (const auto primitive = contents.unboxed(object)) return *primitive;
  if (const auto text = contents.textOf(object)) return text->orElse(hex(value->address()));
  return *value;
}

void addTo(FreeTotal& total, const FreeEntry& entry) {
  total = {total.entries + 1, total.bytes + entry.bytes, std::max(total.largest, entry.bytes)};
}

}  // namespace

Histo histo(const Inquiry& inquiry, HistoQuery query) {
  query.live |= query.retained || query.retainedBy != nullptr;
  const Classes& classes = inquiry.jvm().classes();
  std::vector<Tally> tallies;
  if (query.retainedBy != nullptr) {
    const Marking& marking = markingOf(inquiry.session, inquiry.work);
    tallies = tallyByClass(marking.graph(),
                           retainedSetOf(marking, query.retainedBy->members, inquiry.work));
  } else {
    tallies = talliesOf(inquiry, query.live);
  }
  if (query.classPattern) {
    const std::vector<bool> kept = maskOf(classes, classesPassing(inquiry, *query.classPattern));
    for (size_t index = 0; index < tallies.size(); ++index)
      if (!kept[index]) tallies[index] = {};
  }
  std::vector<std::string> names =
      groupNamesOf(inquiry.jvm(), query.groupBy, inquiry.work.diagnostics);
  Histo answer{makeHistogram(names, tallies), query};
  if (!query.retained) return answer;
  // A class that was filtered out must not count in its group, nor hide what is below it.
  for (size_t index = 0; index < names.size(); ++index)
    if (tallies[index].instances == 0) names[index].clear();
  answer.names = std::make_shared<const std::vector<std::string>>(std::move(names));
  const std::vector<uint64_t> retained =
      dominatorTreeOf(inquiry.session, inquiry.work).retainedByGroup(*answer.names, inquiry.work);
  for (size_t index = 0; index < retained.size(); ++index)
    answer.retainedBytesByName[(*answer.names)[index]] += retained[index];
  std::ranges::stable_sort(answer.rows, std::greater(), [&](const HistogramRow& row) {
    return answer.retainedBytesByName.at(row.name);
  });
  return answer;
}

Objects objects(const Inquiry& inquiry, const ObjectsQuery& query) {
  if (!query.conditions.empty() || !query.fields.empty())
    inquiry.session.source().require(std::array{Evidence::fieldValues});
  const Jvm& jvm = inquiry.jvm();
  const Classes& classes = jvm.classes();
  std::vector<const Class*> selected = classesPassing(inquiry, query.classPattern);
  if (query.subclasses && jvm.store() != nullptr)
    inquiry.work.diagnostics.warn("a heap dump does not say which classes implement an interface");
  if (query.subclasses) selected = withSubclasses(classes, selected);
  std::vector<FieldCondition> conditions;
  for (const std::string& text : query.conditions)
    requireField(classes, selected, conditions.emplace_back(text).path());
  Objects answer;
  std::vector<FieldPath> paths;
  for (const std::string& text : query.fields) {
    requireField(classes, selected, paths.emplace_back(text));
    answer.fields.push_back(paths.back().text());
  }

  const ObjectReader reader(jvm);
  const Summarizer contents(jvm);
  const Marking* marking =
      query.liveOnly ? &markingOf(inquiry.session, inquiry.work) : markingIfReadable(inquiry);
  // In a damaged dump, what seems dead may be held by what was lost.
  const bool isWhole = inquiry.work.diagnostics.complete();
  const auto describe = [&classes, marking, isWhole](const HeapObject& each) {
    FoundObject object{{each.address, &classes.all()[each.classIndex], each.bytes, each.length}};
    const ObjectId id = marking != nullptr ? marking->graph().find(each.address) : kNoObject;
    if (id != kNoObject && (isWhole || marking->isLive(id))) object.live = marking->isLive(id);
    return object;
  };
  // The fields are read here for their damage, and again when their row is written.
  const auto kept = std::make_shared<LargeArray<HeapObject>>(budgetForRows(inquiry.work));
  forEachObject(jvm, inquiry.work, maskOf(classes, selected), [&](const HeapObject& each) {
    const FoundObject object = describe(each);
    if (query.liveOnly && object.live != true) return true;
    inquiry.work.diagnostics.attempt("an object is left out", [&] {
      for (const FieldCondition& condition : conditions)
        if (!condition.holds(reader, contents, object)) return;
      for (const FieldPath& path : paths) fieldValueOf(reader, contents, path.read(reader, object));
      kept->append(each);
    });
    return query.limit == 0 || kept->size() < query.limit;
  });
  for (const FieldCondition& condition : conditions) condition.checkUse(classes);
  for (const FieldPath& path : paths) path.checkSpelling(classes);
  answer.found = {
      kept->size(), [kept, describe, reader, contents, paths](size_t index) {
        FoundObject object = describe((*kept)[index]);
        for (const FieldPath& path : paths)
          object.values.push_back(fieldValueOf(reader, contents, path.read(reader, object)));
        return object;
      }};
  return answer;
}

Regions regions(const Inquiry& inquiry) {
  inquiry.session.source().require(std::array{Evidence::objects, Evidence::vmStructures});
  Regions answer{inquiry.jvm().heap().regions(), censusOf(inquiry).walk.usage};
  for (size_t index = 0; index < answer.regions.size(); ++index) {
    const std::string& kind = answer.regions[index].kind;
    auto group = std::ranges::find(answer.kinds, kind, &KindOfRegion::kind);
    if (group == answer.kinds.end()) group = answer.kinds.insert(group, {kind});
    ++group->regions;
    group->usage += answer.usage[index];
  }
  return answer;
}

FreeList freelist(const Inquiry& inquiry) {
  const Jvm& jvm = inquiry.jvm();
  FreeList answer;
  for (FreePool& pool : jvm.heap().freePools(inquiry.work.diagnostics)) {
    FreeTotal ofPool;
    for (const FreeEntry& entry : pool.entries) {
      answer.entries.push_back(entry);
      for (FreeTotal* total : {&ofPool, &answer.total, &answer.bySize[std::bit_floor(entry.bytes)]})
        addTo(*total, entry);
    }
    answer.pools.emplace_back(std::move(pool), ofPool);
  }
  if (answer.pools.empty() && inquiry.work.diagnostics.complete()) {
    throw Unanswerable("the {} collector keeps no free lists; 'regions' shows its free space",
                       jvm.info().collector);
  }
  std::ranges::sort(answer.entries, {}, &FreeEntry::address);
  return answer;
}

Verification verify(const Inquiry& inquiry) {
  return verifyHeap(inquiry.jvm(), inquiry.work,
                    [&]() -> const Marking& { return markingOf(inquiry.session, inquiry.work); });
}

}  // namespace jddr::answers
