#include "analysis/answers/hangs.h"

#include <fmt/format.h>

#include <set>

#include "analysis/answers/crash.h"

namespace jddr::answers {
namespace {

std::vector<Hang> hangsOfVm(const Inquiry& inquiry, const ThreadSet& threads) {
  const auto activity = inquiry.jvm().activity(unwinderOf(inquiry));
  Safepoint safepoint = activity->safepoint();
  const GcLocker locker = activity->gcLocker();
  if (safepoint.stillRunning.empty() && locker.holders.empty()) return {};
  // A thread that is reporting its own failure stops for nobody. That is an effect, not a cause.
  const Incident& incident = incidentOf(inquiry);
  if (incident.thread && incident.cause.crashKind != CrashKind::sentSignal) {
    if (std::ranges::count(locker.holders, incident.thread->address) != 0) return {};
    std::erase(safepoint.stillRunning, incident.thread->address);
  }
  return findVmHangs(threads, safepoint, locker, inquiry.work.diagnostics);
}

}  // namespace

Hangs hangs(const Inquiry& inquiry) {
  Diagnostics& diagnostics = inquiry.work.diagnostics;
  std::optional<ThreadSet> set(threadsWithMutexes(inquiry, false));
  if (usesVirtualThreads(inquiry.jvm()))
    attemptPart(diagnostics, "the virtual threads",
                [&] { set.emplace(threadsWithMutexes(inquiry, true)); });
  Hangs answer{deadlocksAmong(std::move(*set), diagnostics)};
  const ThreadSet& threads = *answer.threads;
  const auto add = [&](std::vector<Hang> found) {
    std::ranges::move(found, std::back_inserter(answer.findings));
  };
  add(findLockHangs(threads, answer.waits, answer.cycles, diagnostics));
  if (inquiry.jvm().memory().dump().isLog()) {
    if (answer.findings.empty())
      diagnostics.add(
          "a log shows only cycles of owned locks; a core also shows read locks, mutexes, pools "
          "and pauses");
    return answer;
  }
  add(findSchedulerHangs(threads, answer.waits, diagnostics));
  attemptPart(diagnostics, "the VM's pauses", [&] { add(hangsOfVm(inquiry, threads)); });
  return answer;
}

std::string signatureOf(const Hangs& hangs, Diagnostics& diagnostics) {
  constexpr size_t kMaxMethods = 4;
  const Hang::Kind kind = hangs.findings.front().kind;
  std::set<std::string> methods;
  for (const Hang& hang : hangs.findings) {
    if (hang.kind != kind) continue;
    // Whoever allocates next waits for the GC locker, so only its holder is of the cause.
    for (const Thread* thread :
         std::span(hang.threads).first(kind == Hang::Kind::gcLocker ? 1 : hang.threads.size())) {
      if (!hasJavaState(*thread)) continue;
      const std::vector<Frame> frames = hangs.threads->jvm().threads().frames(*thread, diagnostics);
      if (const Frame* frame = culpritOf(frames)) methods.insert(stableNameOf(*frame));
    }
  }
  while (methods.size() > kMaxMethods) methods.erase(std::prev(methods.end()));
  std::string name(nameOf(kind));
  std::ranges::replace(name, '_', ' ');
  return methods.empty() ? name : fmt::format("{} in {}", name, fmt::join(methods, ", "));
}

}  // namespace jddr::answers
