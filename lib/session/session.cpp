#include "session/session.h"

#include <utility>

#include "crashlog/crashlog.h"
#include "heapdump/heapdump.h"
#include "hotspot/hotspot.h"
#include "openj9/openj9.h"

namespace jddr {

namespace {

/// Libraries are loaded at random addresses. OpenJ9's core is a child's, and so has another pid.
bool isOfSameProcess(const AddressSpace& core, const Dump& log) {
  const auto isLoadedThere = [&](const Module& logged) {
    const Module* own = core.moduleAt(logged.range.start);
    return own != nullptr && own->range.start == logged.range.start;
  };
  const auto vm = std::ranges::find_if(log.modules, [&](const Module& each) {
    return each.name().find("jvm.") != std::string::npos || log.modules.size() == 1;
  });
  if (vm != log.modules.end() && !core.modules().empty() && !isLoadedThere(*vm)) return false;
  if (log.processId == core.dump().processId && log.processId != 0) return true;
  if (log.format != DumpFormat::javacore || core.dump().threads.size() != 1) return false;
  return vm != log.modules.end() || crashlog::hasCodeOf(core, log);
}

}  // namespace

Session::Session(const std::string& path, OpenOptions options, Work& work)
    : Session(DumpName(path), std::move(options), work) {}

Session::Session(const DumpName& name, OpenOptions options, Work& work)
    : options_(std::move(options)),
      index_(options_.usesIndex ? StoredIndex(IndexFolder(options_.indexFolder), name, work)
                                : StoredIndex()),
      dump_(crashlog::described(index_.open(name, work))),
      memory_(dump_, options_.sysroot) {
  dump_.heapNumber = name.number;
  if (dump_.isHeapDump()) {
    openHeapDump(work);
    return;
  }
  if (name.number != 0)
    throw UsageError("{} is no heap dump, so it has no #{}", name.file, name.number);
  if (!dump_.isLog()) {
    openCompanion(work);
    return;
  }
  source_ = dump_.format == DumpFormat::hsErr ? &errorLog() : &javacore();
  jvm_ = crashlog::openJvm(memory_);
}

std::vector<PackedFile> Session::logsAtHand() const {
  std::vector<PackedFile> logs;
  if (!options_.log.empty()) logs.push_back({options_.log, options_.log});
  std::ranges::copy_if(dump_.packedFiles, std::back_inserter(logs), &PackedFile::isLog);
  return logs;
}

void Session::openHeapDump(Work& work) {
  source_ = dump_.format == DumpFormat::hprof ? &hprofFile() : &portableHeapDump();
  heapdump::Options options{dump_.heapNumber, options_.layout, nullptr, stored()};
  for (const PackedFile& each : logsAtHand()) {
    try {
      auto log = std::make_unique<Session>(each.path, OpenOptions(), work);
      log->dump_.path = each.name;
      if (dump_.format != DumpFormat::phd || log->dump_.format != DumpFormat::javacore)
        throw Unanswerable("of heap dumps, only a PHD takes --with, and only a javacore");
      options.log = &log->jvm();
      jvm_ = heapdump::openJvm(dump_, memory_, options, work);
      companion_ = std::move(log);
      return;
    } catch (const Unanswerable&) {
      if (!each.isLog) throw;  // One that only came in the same archive may be another's.
    }
  }
  options.log = nullptr;
  jvm_ = heapdump::openJvm(dump_, memory_, options, work);
}

Session& Session::answering(std::span<const Evidence> needs) {
  const bool lends = dump_.isHeapDump() && companion_ && source_->firstLacking(needs) != nullptr &&
                     companion_->source_->firstLacking(needs) == nullptr;
  return lends ? *companion_ : *this;
}

void Session::openCompanion(Work& work) {
  for (const PackedFile& each : logsAtHand()) {
    auto log = std::make_unique<Session>(each.path, OpenOptions(), work);
    log->dump_.path = each.name;
    if (log->dump_.isLog() && isOfSameProcess(memory_, log->dump_)) {
      companion_ = std::move(log);
      return;
    }
    if (!each.isLog)
      throw Unanswerable("{} is {}", each.name,
                         log->dump_.isLog() ? "the log of another process than " + dump_.path
                                            : "no hs_err file or javacore");
  }
}

Session::Session(Dump dump, const std::function<std::unique_ptr<Jvm>(const AddressSpace&)>& makeJvm,
                 const Source& source)
    : dump_(std::move(dump)), memory_(dump_), jvm_(makeJvm(memory_)), source_(&source) {}

std::unique_ptr<Jvm> Session::openJvm() {
  // HotSpot first: one symbol tells, while OpenJ9 may need a search of memory.
  std::unique_ptr<Jvm> found = hotspot::findJvm(memory_);
  return found ? std::move(found) : openj9::findJvm(memory_, options_.ddrFile);
}

const Jvm* Session::findJvm() {
  if (!jvm_ && refusal_.empty()) {
    try {
      jvm_ = openJvm();
    } catch (const Unanswerable& cause) {
      refusal_ = cause.what();  // A second try would start from a half-mended dump.
    }
  }
  if (jvm_ && (*jvm_ || !companion_)) return jvm_->get();
  if (!companion_) throw Unanswerable(refusal_);
  Diagnostics note;
  note.add(fmt::format("all that is said of the VM comes from {}, as the dump's cannot be read{}{}",
                       companion_->dump_.path, refusal_.empty() ? "" : ": ", refusal_));
  memory_.note(note);
  source_ = companion_->source_;
  return companion_->findJvm();
}

const Jvm& Session::jvmOrLog(std::string_view what, Diagnostics& diagnostics) {
  if (!companion_ || !jvm().context().lostItsVariables) return jvm();
  diagnostics.warn(fmt::format("{} came from {}", what, companion_->dump_.path));
  return companion_->jvm();
}

const Jvm& Session::jvm() {
  if (const Jvm* found = findJvm()) return *found;
  if (dump_.truncated && !dump_.damage.empty())
    throw Unanswerable("no OpenJ9 or HotSpot VM is in what is left of {}: {}", dump_.path,
                       dump_.damage[0].message);
  throw Unanswerable("{} holds no OpenJ9 or HotSpot VM; 'info' shows what the process was",
                     dump_.path);
}

const Source& Session::source() {
  if (companion_) findJvm();
  if (!dump_.stacksOnly) return *source_;
  try {  // That flag is a guess from the file's shape, which a VM that can be read overrules.
    return findJvm() != nullptr ? *source_ : smallMinidump();
  } catch (const Unanswerable&) {
    return smallMinidump();
  }
}

std::vector<std::string> Session::recognised() const {
  return jvm_ && *jvm_ ? (*jvm_)->context().recognised() : std::vector<std::string>();
}

void Session::collectDamage(Diagnostics& diagnostics) {
  if (jvm_ && *jvm_) diagnostics.merge((*jvm_)->takeDamage());
  diagnostics.merge(dump_.damage);
  if (companion_ && dump_.isHeapDump()) companion_->collectDamage(diagnostics);
  diagnostics.merge(memory_.warnings());
}

void Session::fill(CacheEntry& entry, Work& work,
                   const std::function<std::shared_ptr<const void>()>& build) {
  collectDamage(work.diagnostics);
  entry.damage = diagnosticsOf(work, [&] {
    entry.result = build();
    collectDamage(work.diagnostics);
  });
}

}  // namespace jddr
