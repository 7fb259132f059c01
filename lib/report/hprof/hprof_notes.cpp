#include "report/hprof/hprof_notes.h"

#include <fmt/format.h>

namespace jddr::hprof {
namespace {

// As long as a name in a class file may be, which every reader must take.
constexpr size_t kNoteBytes = 60'000;

/// OpenJ9 has no smaller object. In HotSpot the layout says as much.
uint64_t leastArrayBytesOf(const Jvm& jvm) { return jvm.kind() == VmKind::openj9 ? 16 : 0; }

void noteVm(const Jvm& jvm, bool isRedacted, Names& names) {
  VmInfo info;
  Diagnostics().attempt({}, [&] { info = jvm.info(); });  // The heap is whole without it.
  const std::vector<Loader>& loaders = jvm.classes().loaders();
  const auto boot = std::ranges::find_if(loaders, &Loader::isBoot);
  Note vm(names, "vm");
  vm.add({names.idOf(info.javaVersion), names.idOf(info.build), names.idOf(info.collector),
          info.maxHeapBytes.value_or(0), isRedacted, boot == loaders.end() ? 0 : boot->object});
  vm.end();

  const VmLayout& layout = jvm.objects().layout();
  std::vector<uint64_t> row{layout.references.bytes, layout.classPointers.bytes,
                            layout.alignment,        layout.objectHeaderBytes,
                            layout.arrayHeaderBytes, layout.compactHeaders,
                            leastArrayBytesOf(jvm),  jvm.objects().arrayBase(JavaType::reference)};
  for (const char letter : kPrimitiveLetters)
    row.push_back(jvm.objects().arrayBase(JavaType{letter}));
  Note note(names, "layout");
  note.add(row);
  note.end();
}

void noteEdges(const ObjectGraph& graph, const Bitmap* only, std::span<const ObjectId> bareMirrors,
               Names& names) {
  Note edges(names, "edges");
  const ObjectIndex& index = graph.objects().index();
  // A class's own are among its statics.
  for (const ImpliedEdge& edge : graph.impliedEdges())
    if (graph.mirroredBy(edge.from) == nullptr && edge.label != kDefinedClassLabel &&
        (only == nullptr || only->has(edge.from)))
      edges.add({index.addressOf(edge.from), index.addressOf(edge.to),
                 names.idOf(std::string(edge.label))});
  // A reader takes no java.lang.Class to have fields, as a class's record has none.
  for (const ObjectId id : bareMirrors) {
    Diagnostics().attempt({}, [&] {  // The objects' writer reports it.
      graph.forEachReference(id, [&](Address target, const Link& link) {
        if (link.field != nullptr)
          edges.add({index.addressOf(id), target, names.idOf("<" + link.name() + ">")});
      });
    });
  }
  edges.end();
}

void noteObjects(const ObjectGraph& graph, const Bitmap* only, const std::vector<ClassPlan>& plans,
                 Names& names) {
  const ObjectModel& model = graph.model();
  const auto hasUnusualSize = [&](const ObjectShape& shape) {
    const Class& klass = graph.jvm().classes().all()[shape.classIndex];
    if (!klass.isArray()) return shape.bytes != klass.instanceBytes;
    const uint64_t data =
        uint64_t{shape.length} * bytesOf(klass.elementType, model.layout().references.bytes);
    return shape.bytes !=
           std::max(alignUp(model.arrayBase(klass.elementType) + data, model.layout().alignment),
                    leastArrayBytesOf(graph.jvm()));
  };
  const auto isNoted = [&](const ObjectShape& shape) {
    return plans[shape.classIndex].isMirrorClass || hasUnusualSize(shape);
  };
  Note sizes(names, "sizes");
  std::vector<ObjectId> bareMirrors;
  for (const ObjectId id : graph.objects().withShape(isNoted)) {
    if ((only != nullptr && !only->has(id)) || graph.mirroredBy(id) != nullptr) continue;
    const ObjectShape& shape = graph.objects().shapeOf(id);
    if (hasUnusualSize(shape)) sizes.add({graph.objects()[id].address, shape.bytes});
    if (plans[shape.classIndex].isMirrorClass) bareMirrors.push_back(id);
  }
  sizes.end();
  noteEdges(graph, only, bareMirrors, names);
}

}  // namespace

void Note::add(std::span<const uint64_t> row) {
  fmt::format_to(std::back_inserter(rows_), "\n{:x}", fmt::join(row, " "));
  if (rows_.size() > kNoteBytes) end();
}

void Note::end() {
  if (!rows_.empty()) names_.add(fmt::format("{}{}{}", kNoteMark, kind_, rows_));
  rows_.clear();
}

void writeNotes(const ObjectGraph& graph, const Bitmap* only, const std::vector<ClassPlan>& plans,
                bool isRedacted, Names& names) {
  noteVm(graph.jvm(), isRedacted, names);
  noteObjects(graph, only, plans, names);

  Note classes(names, "classes");
  for (const Class& klass : graph.jvm().classes().all()) {
    const ClassPlan& plan = plans[klass.index];
    if (plan.isWritten)
      classes.add({plan.id, klass.instanceBytes,
                   plan.hasMirror ? graph.objects()[graph.mirrorOf(klass.index)].bytes : 0,
                   static_cast<uint64_t>(klass.state)});
  }
  classes.end();
}

}  // namespace jddr::hprof
