#include "heapdump/hprof/stacks.h"

#include <unordered_map>

#include "jdk/thread_object.h"

namespace jddr::hprof {
namespace {

/// A root as the file has it.
struct RootEntry {
  Entry tag;
  Address object = 0;
  uint32_t thread = 0;         ///< A serial number, or 0.
  uint32_t detail = kNoFrame;  ///< A frame's depth, or a thread's trace.
};

RootEntry readRootEntry(const Outline& outline, uint64_t position) {
  const uint64_t bytes = bytesOfRareEntry(outline.file.subspan(position), outline.idBytes);
  Cursor in(outline.file, position, outline.idBytes);
  RootEntry root{Entry{in.u1()}, in.id()};
  if (root.tag == Entry::jniGlobalRoot) return root;
  if (in.position() < position + bytes) root.thread = in.u4();
  if (in.position() < position + bytes) root.detail = in.u4();
  return root;
}

std::optional<RootKind> kindOf(Entry tag) {
  switch (tag) {
    case Entry::jniGlobalRoot: return RootKind::jniGlobal;
    case Entry::jniLocalRoot: return RootKind::jniLocal;
    case Entry::frameRoot:
    case Entry::nativeStackRoot: return RootKind::stack;
    case Entry::classRoot: return RootKind::systemClass;
    case Entry::threadBlockRoot:
    case Entry::threadRoot: return RootKind::thread;
    case Entry::monitorRoot:
    case Entry::jniMonitorRoot: return RootKind::monitor;
    case Entry::finalizingRoot: return RootKind::finalizer;
    case Entry::unreachable:
    case Entry::heapName: return std::nullopt;
    default: return RootKind::vm;
  }
}

/// The file does not say, so this goes by the names that the JDK gives its adapters.
bool isAdapter(std::string_view className) {
  return className.starts_with("java.lang.invoke.") &&
         (className.ends_with("$Holder") ||
          className.find("LambdaForm$") != std::string_view::npos);
}

class FileThreads : public Threads {
 public:
  FileThreads(const Jvm& jvm, const Outline& outline, const Survey& survey, Diagnostics& damage)
      : jvm_(jvm), outline_(outline) {
    std::unordered_map<uint64_t, std::vector<uint64_t>> noted;
    for (auto& row : outline.notes("threads", 9)) noted[row[0]] = row;
    // Only HotSpot itself marks the thread that ran out of memory.
    cause_.isRecorded = jvm.kind() == VmKind::hotspot && outline.noteTexts.empty();
    std::vector<RootEntry> locals;
    for (const uint64_t position : survey.roots) {
      const RootEntry root = readRootEntry(outline, position);
      if (root.tag == Entry::frameRoot || root.tag == Entry::jniLocalRoot) locals.push_back(root);
      if (root.tag != Entry::threadRoot || root.object == 0 || stacks_.contains(root.object) ||
          stacks_.size() == kMaxThreads)
        continue;
      Thread thread{.name = fmt::format("<thread {}>", root.thread),
                    .address = root.object,
                    .object = root.object,
                    .hasState = false,
                    .hasIdentity = false};
      const auto note = noted.find(root.thread);
      note != noted.end() ? takeNote(note->second, thread) : readObject(thread, damage);
      addStack(root, thread);
      (thread.isVirtual ? virtual_ : platform_).push_back(std::move(thread));
    }
    for (const std::vector<Thread>* threads : {&platform_, &virtual_})
      for (const Thread& thread : *threads) bySerial_[stacks_[thread.object].serial] = &thread;
    for (const RootEntry& root : locals)
      if (const Thread* thread = withSerial(root.thread))
        stacks_[thread->object].locals.push_back(root);
    if (platform_.empty()) cause_.isRecorded = false;
  }

  const Thread* withSerial(uint64_t serial) const {
    const auto found = bySerial_.find(serial);
    return found == bySerial_.end() ? nullptr : found->second;
  }

  /// An index into frames(), of the depth that a root gives.
  std::optional<uint32_t> frameAt(const Thread& thread, uint32_t depth) const {
    const Stack& stack = stacks_.at(thread.object);
    depth -= stack.madeUpFrames;
    return depth < stack.frames.size() ? std::optional(depth) : std::nullopt;
  }

  const std::vector<Thread>& all() const override { return platform_; }

  std::vector<Thread> virtualThreads(Work& work) const override {
    if (virtual_.empty())
      work.diagnostics.warn("the file lists no virtual thread; only newer JDKs write their stacks");
    return virtual_;
  }

  std::vector<Frame> frames(const Thread& thread, Diagnostics& diagnostics) const override {
    std::vector<Frame> frames;
    diagnostics.attempt(fmt::format("the stack of \"{}\"", thread.name), [&] {
      for (const uint64_t id : stacks_.at(thread.object).frames) frames.push_back(frameOf(id));
    });
    return frames;
  }

  std::vector<std::vector<FrameSlot>> slots(const Thread& thread,
                                            Diagnostics& /*diagnostics*/) const override {
    const Stack& stack = stacks_.at(thread.object);
    std::vector<std::vector<FrameSlot>> slots(stack.frames.size());
    for (const RootEntry& root : stack.locals)
      if (const auto frame = frameAt(thread, root.detail))
        slots[*frame].push_back({.role = root.tag == Entry::frameRoot ? "local" : "jni local",
                                 .value = root.object,
                                 .isReference = true});
    return slots;
  }

  std::vector<Monitor> monitors(Diagnostics& /*diagnostics*/) const override { return {}; }
  DumpCause dumpCause(Diagnostics& /*diagnostics*/) const override { return cause_; }
  std::optional<CodeLocation> locateCode(Address /*address*/) const override { return {}; }

 private:
  struct Stack {
    uint32_t serial = 0;
    uint32_t madeUpFrames = 0;
    std::vector<uint64_t> frames;
    std::vector<RootEntry> locals;
  };

  void readObject(Thread& thread, Diagnostics& damage) const {
    damage.attempt("a thread", [&] {
      const ObjectReader reader(jvm_);
      thread.isVirtual = reader.at(thread.object).klass->extends(kVirtualThreadClass);
      readThreadIdentity(reader, thread);
      thread.hasIdentity = true;
      if (jvm_.kind() != VmKind::hotspot) return;
      thread.isVirtual ? void(VirtualThreadStates(jvm_).read(thread))
                       : readThreadStatus(reader, thread);
      thread.hasState = true;
    });
  }

  void takeNote(const std::vector<uint64_t>& row, Thread& thread) const {
    thread.name = outline_.text(row[1]);
    thread.hasState = row[2] <= static_cast<uint64_t>(ThreadState::terminated) &&
                      row[3] <= static_cast<uint64_t>(WaitKind::sleeping);
    if (thread.hasState) {
      thread.state = static_cast<ThreadState>(row[2]);
      thread.waitKind = static_cast<WaitKind>(row[3]);
    }
    thread.waitObject = row[4];
    thread.nativeId = row[5];
    thread.javaId = static_cast<int64_t>(row[6]);
    thread.priority = static_cast<int>(row[7]);
    thread.daemon = row[8] != 0;
    thread.hasIdentity = true;
  }

  void addStack(const RootEntry& root, const Thread& thread) {
    Stack& stack = stacks_[thread.object] = {root.thread};
    const Keyed* trace = Outline::find(outline_.traces, root.detail);
    if (trace == nullptr) return;
    Cursor in = outline_.at(*trace);
    in.skip(4);
    const uint64_t count =
        std::min<uint64_t>({in.u4(), trace->bytes / outline_.idBytes, kMaxFrames});
    while (stack.frames.size() < count) stack.frames.push_back(in.id());
    if (stack.frames.empty() || !cause_.isRecorded) return;
    // HotSpot puts this on top of the stack of the thread that ran out of memory.
    Frame top;
    Diagnostics().attempt({}, [&] { top = frameOf(stack.frames[0]); });
    if (top.className != "java.lang.OutOfMemoryError" || top.method != "<init>") return;
    stack.frames.erase(stack.frames.begin());
    stack.madeUpFrames = 1;
    cause_.kind = DumpCause::Kind::outOfMemory;
    cause_.threadObject = thread.object;
  }

  Frame frameOf(uint64_t id) const {
    const Keyed* record = Outline::find(outline_.frames, id);
    if (record == nullptr) throw CorruptData(0, "the file has lost a frame");
    Cursor in = outline_.at(*record);
    Frame frame{.method = utf8FromModified(outline_.text(in.id())),
                .descriptor = utf8FromModified(outline_.text(in.id())),
                .file = utf8FromModified(outline_.text(in.id()))};
    if (frame.file == "Unknown Source") frame.file.clear();
    const Keyed* loaded = Outline::find(outline_.classesBySerial, in.u4());
    if (loaded == nullptr) throw CorruptData(0, "the file has lost the class of a frame");
    Cursor klass = outline_.at(*loaded);
    frame.classAddress = klass.id();
    klass.skip(4);
    frame.className = nameOfLoaded(outline_.text(klass.id()));
    frame.hidden = isAdapter(frame.className);
    const auto line = static_cast<int32_t>(in.u4());
    if (line > 0) frame.line = line;
    frame.type = line == kNativeLine     ? FrameType::native
                 : line == kCompiledLine ? FrameType::compiled
                                         : FrameType::unrecorded;
    return frame;
  }

  const Jvm& jvm_;
  const Outline& outline_;
  std::vector<Thread> platform_;
  std::vector<Thread> virtual_;
  std::unordered_map<Address, Stack> stacks_;
  std::unordered_map<uint64_t, const Thread*> bySerial_;
  DumpCause cause_;
};

class FileRoots : public Roots {
 public:
  FileRoots(const Jvm& jvm, const Outline& outline, const Survey& survey,
            const std::vector<ClassEntry>& classes, bool isWhole)
      : jvm_(jvm),
        outline_(outline),
        survey_(survey),
        classes_(classes),
        isWhole_(isWhole),
        threads_(static_cast<const FileThreads&>(jvm.threads())),
        noted_(outline.notes("roots", 5)) {}

  std::vector<Root> strongRoots(Work& /*work*/) const override {
    std::vector<Root> roots;
    for (const auto& row : noted_)
      if (row[0] <= static_cast<uint64_t>(RootKind::inferred))
        add(roots, {static_cast<RootKind>(row[0]), row[1]}, row[2], static_cast<uint32_t>(row[3]))
            .conservative = row[4] != 0;
    if (!noted_.empty()) return roots;
    for (const uint64_t position : survey_.roots) {
      const RootEntry entry = readRootEntry(outline_, position);
      if (const auto kind = kindOf(entry.tag); kind && entry.object != 0)
        add(roots, {*kind, entry.object}, entry.thread,
            entry.tag == Entry::threadRoot ? kNoFrame : entry.detail);
    }
    heapdump::addPermanentRoots(jvm_, 0, roots);
    return roots;
  }

  std::vector<HiddenEdge> hiddenEdges(Work& /*work*/) const override {
    std::vector<HiddenEdge> edges;
    for (const ClassEntry& klass : classes_)
      for (const Member& each : klass.statics)
        if (!each.isField() && each.type == JavaType::reference && each.value != 0 &&
            each.name != "<component>")  // The object graph adds that by itself.
          edges.push_back({klass.id, each.value, each.name});
    for (const auto& row : outline_.notes("edges", 3))
      edges.push_back({row[0], row[1], outline_.text(row[2])});
    return edges;
  }

  /// What was lost may have been a root, or the only way from one.
  bool lacksSome() const override { return !isWhole_; }

 private:
  Root& add(std::vector<Root>& roots, Root root, uint64_t serial, uint32_t depth) const {
    root.thread = threads_.withSerial(serial);
    if (root.thread != nullptr && depth != kNoFrame)
      root.frame = threads_.frameAt(*root.thread, depth);
    return roots.emplace_back(root);
  }

  const Jvm& jvm_;
  const Outline& outline_;
  const Survey& survey_;
  const std::vector<ClassEntry>& classes_;
  bool isWhole_;
  const FileThreads& threads_;
  NoteRows noted_;
};

}  // namespace

std::unique_ptr<Threads> readThreads(const Jvm& jvm, const Outline& outline, const Survey& survey,
                                     Diagnostics& damage) {
  return std::make_unique<FileThreads>(jvm, outline, survey, damage);
}

std::unique_ptr<Roots> readRoots(const Jvm& jvm, const Outline& outline, const Survey& survey,
                                 const std::vector<ClassEntry>& classes, bool isWhole) {
  return std::make_unique<FileRoots>(jvm, outline, survey, classes, isWhole);
}

}  // namespace jddr::hprof
