#include "crashlog/crashlog.h"

#include "crashlog/log.h"

namespace jddr::crashlog {
namespace {

struct StoredLog : Log {
  std::shared_ptr<const void> file;
};

const Log& logOf(const Dump& dump) { return *static_cast<const StoredLog*>(dump.storage.get()); }
const Log& logOf(const Jvm& jvm) { return logOf(jvm.memory().dump()); }

template <class Result>
[[noreturn]] Result refuse(const Jvm& /*jvm*/, Diagnostics& /*damage*/) {
  throw Unanswerable("a log does not have that; ask for the core");
}

/// The classes of the objects that threads lock, which are all that a log has. Each object has its
/// own.
class LockClasses : public Classes {
 public:
  explicit LockClasses(const Log& log) {
    std::vector<Class> classes;
    classes.reserve(log.lockClasses.size());
    for (const auto& [object, name] : log.lockClasses)
      classes.push_back({.address = object, .name = name});
    adopt(std::move(classes), {});
  }

  ClassDetails details(const Class& /*klass*/) const override { return {}; }

 private:
  std::vector<Field> readDeclaredFields(const Class& klass) const override {
    throw CorruptData(klass.address, "a log has no fields");
  }
};

class LockObjects : public ObjectModel {
 public:
  explicit LockObjects(const Classes& classes) : classes_(classes) {}

  Object objectAt(Address address) const override {
    if (const Class* klass = classes_.byAddress(address)) return {address, klass};
    throw CorruptData(address, "the log does not say what this object is");
  }
  const VmLayout& layout() const override { return layout_; }
  unsigned arrayBase(JavaType /*elementType*/) const override { return 0; }
  ObjectHeader header(const Object& /*object*/) const override { return {}; }
  void arrayData(const Object& array, std::vector<AddressRange>& /*chunks*/) const override {
    throw CorruptData(array.address, "a log has no elements");
  }
  const Class* classOfMirror(const Object& /*mirror*/) const override { return nullptr; }
  void decodeSlots(std::span<uint64_t> /*slots*/) const override {}
  Address decodeHandle(uint64_t word) const override { return word; }

 private:
  const Classes& classes_;
  VmLayout layout_;
};

class LoggedThreads : public Threads {
 public:
  explicit LoggedThreads(const Log& log) : log_(log) {}

  const std::vector<Thread>& all() const override { return log_.threads; }
  std::vector<Thread> virtualThreads(Work& /*work*/) const override { return {}; }

  std::vector<Frame> frames(const Thread& thread, Diagnostics& diagnostics) const override {
    if (const auto found = log_.frames.find(thread.address); found != log_.frames.end())
      return found->second;
    diagnostics.add(
        "an hs_err file has the stack of no thread but the one that failed, and the state of none");
    return {};
  }

  std::vector<std::vector<FrameSlot>> slots(const Thread& thread,
                                            Diagnostics& diagnostics) const override {
    return std::vector<std::vector<FrameSlot>>(frames(thread, diagnostics).size());
  }

  std::vector<Monitor> monitors(Diagnostics& diagnostics) const override {
    for (const Thread& thread : log_.threads)
      if (const auto lock = log_.lockClasses.find(thread.waitObject);
          thread.initializer == 0 && lock != log_.lockClasses.end() &&
          lock->second.ends_with("$ClassInitializationLock"))
        diagnostics.add("\"" + thread.name +
                        "\" waits for a class to be initialized, and this javacore does not say by "
                        "which thread; a core does");
    std::vector<Monitor> all;
    all.reserve(log_.locks.size());
    for (const auto& [object, lock] : log_.locks) all.push_back(lock);
    return all;
  }

  DumpCause dumpCause(Diagnostics& /*diagnostics*/) const override { return log_.cause; }
  std::optional<CodeLocation> locateCode(Address /*address*/) const override { return {}; }

 private:
  const Log& log_;
};

class LoggedActivity : public Activity {
 public:
  explicit LoggedActivity(const Log& log) : log_(log) {}

  DumpCause dumpCause(Diagnostics& /*diagnostics*/) const override { return log_.cause; }
  std::vector<Thread> ownThreads() const override { return log_.ownThreads; }
  std::optional<Compilation> compilationOn(const Thread& thread) const override {
    return thread.nativeId == log_.cause.nativeThreadId ? log_.compiling : std::nullopt;
  }
  Safepoint safepoint() const override { return log_.safepoint; }
  std::vector<Event> events(Diagnostics& /*diagnostics*/) const override { return log_.events; }
  Surroundings surroundings() const override { return log_.surroundings; }
  std::vector<NativeFrame> loggedFrames(uint64_t nativeId) const override {
    const auto found = log_.nativeFrames.find(nativeId);
    return found == log_.nativeFrames.end() ? std::vector<NativeFrame>() : found->second;
  }

 private:
  const Log& log_;
};

}  // namespace

Dump described(Dump dump) {
  if (!dump.isLog()) return dump;
  const auto log = std::make_shared<StoredLog>();
  dump.target = {Architecture::unknown, 8, std::endian::little};
  (dump.format == DumpFormat::hsErr ? readErrorLog : readJavacore)(dump, *log);
  if (dump.operatingSystem.empty()) dump.operatingSystem = "unknown";
  dump.fault = log->cause.fault;
  log->file = std::move(dump.storage);
  dump.storage = log;
  return dump;
}

bool hasCodeOf(const AddressSpace& core, const Dump& log) {
  for (const auto& [thread, frames] : logOf(log).nativeFrames) {
    const auto frame = std::ranges::find_if(
        frames, [](const NativeFrame& each) { return each.module.starts_with("libj9"); });
    if (frame == frames.end()) continue;
    const Module* module = core.moduleAt(frame->pc);
    return module != nullptr && module->name() == frame->module &&
           frame->pc - module->range.start == frame->moduleOffset;
  }
  return false;
}

std::unique_ptr<Jvm> openJvm(const AddressSpace& memory) {
  const VmDriver driver{
      .kind = logOf(memory.dump()).kind,
      .info = [](const Jvm& jvm, Diagnostics&) { return logOf(jvm).info; },
      .flags = [](const Jvm& jvm, Diagnostics&) { return logOf(jvm).flags; },
      .classes = [](const Jvm& jvm, Diagnostics&) -> std::unique_ptr<Classes> {
        return std::make_unique<LockClasses>(logOf(jvm));
      },
      .objects = [](const Jvm& jvm, Diagnostics&) -> std::unique_ptr<ObjectModel> {
        return std::make_unique<LockObjects>(jvm.classes());
      },
      .heap = refuse<std::unique_ptr<Heap>>,
      .threads = [](const Jvm& jvm, Diagnostics&) -> std::unique_ptr<Threads> {
        return std::make_unique<LoggedThreads>(logOf(jvm));
      },
      .roots = refuse<std::unique_ptr<Roots>>,
      .nativeMemory = refuse<NativeMemory>,
      .activity = [](const Jvm& jvm, const Unwinder&) -> std::unique_ptr<Activity> {
        return std::make_unique<LoggedActivity>(logOf(jvm));
      }};
  const StructureTable none({},
                            [](const StructureTable&, std::string_view) { return FieldType(); });
  return std::make_unique<Jvm>(driver, std::make_unique<Context>(memory, none), 0);
}

}  // namespace jddr::crashlog
