#include "report/hprof/hprof.h"
#include "report/hprof/hprof_notes.h"

namespace jddr::hprof {
namespace {

class RootWriter {
 public:
  RootWriter(const ObjectGraph& graph, Names& names, Buffer& records, Buffer& entries)
      : graph_(graph),
        names_(names),
        records_(records),
        entries_(entries),
        threadNote_(names, "threads"),
        rootNote_(names, "roots") {
    writeTrace(kEmptyTrace, 0, {});
  }

  /// Before its frames' roots, or Eclipse MAT loses their owner.
  void writeThread(const Thread& thread, Diagnostics& diagnostics) {
    if (graph_.find(thread.object) == kNoObject) return;
    const auto serial = static_cast<uint32_t>(threads_.size() + 1);
    std::vector<uint64_t> frames;
    for (const Frame& frame : graph_.jvm().threads().frames(thread, diagnostics))
      frames.push_back(writeFrame(frame));
    writeTrace(kEmptyTrace + serial, serial, frames);
    threads_[&thread] = {serial, frames.size()};
    entries_.entry(Entry::threadRoot, thread.object);
    entries_.u4(serial);
    entries_.u4(kEmptyTrace + serial);
    threadNote_.add({serial, names_.idOf(thread.name),
                     thread.hasState ? static_cast<uint64_t>(thread.state) : UINT8_MAX,
                     static_cast<uint64_t>(thread.waitKind), thread.waitObject, thread.nativeId,
                     static_cast<uint64_t>(thread.javaId), static_cast<uint64_t>(thread.priority),
                     thread.daemon});
  }

  void writeRoot(const GraphRoot& root) {
    const auto thread = threads_.find(root.thread);
    rootNote_.add({static_cast<uint64_t>(root.kind), root.object,
                   thread == threads_.end() ? 0 : thread->second.serial,
                   root.frame.value_or(kNoFrame), root.conservative});
    if (root.kind == RootKind::jniGlobal) {
      entries_.entry(Entry::jniGlobalRoot, root.object);
      entries_.id(root.slot);
    } else if (root.kind == RootKind::monitor) {
      entries_.entry(Entry::monitorRoot, root.object);
    } else if (thread != threads_.end()) {
      writeRootOfThread(root, thread->second);
    } else {
      const bool isClass = root.kind == RootKind::systemClass && graph_.mirroredBy(root.id);
      entries_.entry(isClass ? Entry::classRoot : Entry::otherRoot, root.object);
    }
  }

  void endNotes() {
    threadNote_.end();
    rootNote_.end();
  }

 private:
  struct WrittenThread {
    uint32_t serial = 0;
    size_t frameCount = 0;
  };

  void writeRootOfThread(const Root& root, const WrittenThread& thread) {
    if (root.kind == RootKind::thread && root.object == root.thread->object) return;
    const bool hasFrame = root.frame && *root.frame < thread.frameCount;
    const Entry tag = root.kind == RootKind::jniLocal ? Entry::jniLocalRoot
                      : hasFrame                      ? Entry::frameRoot
                                                      : Entry::threadBlockRoot;
    entries_.entry(tag, root.object);
    entries_.u4(thread.serial);
    if (tag != Entry::threadBlockRoot) entries_.u4(hasFrame ? *root.frame : kNoFrame);
  }

  uint64_t writeFrame(const Frame& frame) {
    const Classes& classes = graph_.jvm().classes();
    const Class* klass = classes.byAddress(frame.classAddress);
    if (klass == nullptr) klass = classes.find(frame.className);
    const int line =
        frame.type == FrameType::native ? kNativeLine : frame.line.value_or(kUnknownLine);
    const uint64_t id = ++frameCount_;
    records_.record(Record::frame, [&] {
      records_.id(id);
      records_.id(names_.idOf(frame.method));
      records_.id(names_.idOf(frame.descriptor));
      records_.id(names_.idOf(frame.file.empty() ? "Unknown Source" : frame.file));
      records_.u4(serialOf(klass != nullptr ? *klass : classes.all().front()));
      records_.u4(static_cast<uint32_t>(line));
    });
    return id;
  }

  void writeTrace(uint32_t serial, uint32_t threadSerial, const std::vector<uint64_t>& frames) {
    records_.record(Record::trace, [&] {
      records_.u4(serial);
      records_.u4(threadSerial);
      records_.u4(frames.size());
      for (const uint64_t frame : frames) records_.id(frame);
    });
  }

  const ObjectGraph& graph_;
  Names& names_;
  Buffer& records_;
  Buffer& entries_;
  Note threadNote_;
  Note rootNote_;
  std::unordered_map<const Thread*, WrittenThread> threads_;
  uint64_t frameCount_ = 0;
};

// HPROF cannot say that a continuation holds what is on its stack, or a loader its classes. Such
// a target becomes a root, or readers would drop it as garbage. HotSpot's loaders need no help:
// they list their classes in a field.
void writeImpliedRoots(const Marking& marking, Buffer& entries) {
  const ObjectGraph& graph = marking.graph();
  constexpr OptionalJavaField kClasses{{"java.lang.ClassLoader", "classes"}};
  const Class* loader = graph.jvm().classes().find(kClasses.field.owner);
  const bool loadersListClasses = loader && fieldOf(graph.jvm().classes(), *loader, kClasses);
  Bitmap rooted({}, graph.objects().size());
  for (const GraphRoot& root : graph.roots()) rooted.addAlone(root.id);
  for (const ImpliedEdge& edge : graph.impliedEdges()) {
    if (rooted.has(edge.to) || !marking.isLive(edge.from) || graph.mirroredBy(edge.from) ||
        (edge.label == kDefinedClassLabel && loadersListClasses))
      continue;
    rooted.addAlone(edge.to);
    entries.entry(Entry::otherRoot, graph.objects().index().addressOf(edge.to));
  }
}

}  // namespace

void writeRoots(const Marking& marking, Names& names, Buffer& records, Buffer& entries,
                Diagnostics& diagnostics) {
  const ObjectGraph& graph = marking.graph();
  RootWriter writer(graph, names, records, entries);
  diagnostics.attempt("the threads", [&] {
    for (const Thread& thread : graph.jvm().threads().all())
      writer.writeThread(thread, diagnostics);
  });
  for (const GraphRoot& root : graph.roots()) writer.writeRoot(root);
  writer.endNotes();
  writeImpliedRoots(marking, entries);
}

}  // namespace jddr::hprof
