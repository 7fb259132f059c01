// What the released headers under commands/ declared, and no layer does any more.
#pragma once

#include "analysis/class_selection.h"
#include "commands/groups.h"
#include "commands/workspace.h"
#include "jdk/summary.h"
#include "report/views/stacks.h"
#include "report/views/views.h"
#include "session/other_dump.h"
#include "shell/command_table.h"

namespace jddr {

inline Command histoCommand() { return *commandNamed("histo"); }
inline Command objectsCommand() { return *commandNamed("objects"); }
inline Command objectCommand() { return *commandNamed("object"); }
inline Command regionsCommand() { return *commandNamed("regions"); }
inline Command freelistCommand() { return *commandNamed("freelist"); }
inline Command verifyCommand() { return *commandNamed("verify"); }
inline Command classesCommand() { return *commandNamed("classes"); }
inline Command classCommand() { return *commandNamed("class"); }
inline Command loadersCommand() { return *commandNamed("loaders"); }
inline Command layoutCommand() { return *commandNamed("layout"); }
inline Command flagsCommand() { return *commandNamed("flags"); }
inline Command propertiesCommand() { return *commandNamed("properties"); }
inline Command wasteCommand() { return *commandNamed("waste"); }
inline Command diffCommand() { return *commandNamed("diff"); }
inline Command checkCommand() { return *commandNamed("check"); }
inline Command reportCommand() { return *commandNamed("report"); }
inline Command triageCommand() { return *commandNamed("triage"); }
inline Command crashCommand() { return *commandNamed("crash"); }
inline Command threadsCommand() { return *commandNamed("threads"); }
inline Command frameCommand() { return *commandNamed("frame"); }
inline Command locksCommand() { return *commandNamed("locks"); }
inline Command deadlocksCommand() { return *commandNamed("deadlocks"); }
inline Command whatisCommand() { return *commandNamed("whatis"); }
inline Commands referenceCommands() {
  return {*commandNamed("roots"), *commandNamed("referrers"), *commandNamed("path")};
}
inline Commands retentionCommands() {
  return {*commandNamed("dominators"), *commandNamed("leaks")};
}
inline Commands inspectCommands() { return ddrCommandGroups()[0].commands; }
inline Commands openj9GcCommands() { return ddrCommandGroups()[1].commands; }
inline Commands openj9CodeCommands() { return ddrCommandGroups()[2].commands; }
inline Commands jdmpviewCommands() { return ddrCommandGroups()[3].commands; }

inline void forwardTo(const Invocation& outer, const Words& words) {
  const CommandCall call = requireCall(words);
  Workspace(outer.session).run(*call.command, call.parse(), outer.work, outer.report, outer.redact);
}

inline auto requireClasses(const Invocation& call, std::string_view parameter) {
  return classesMatching(call, call.text(parameter, "*"));
}
inline auto filterClasses(const Invocation& call, std::string_view parameter) {
  return classesPassing(call, call.text(parameter, "*"));
}
inline void reportInfo(Invocation& call) { call.show(answers::info(call)); }
inline void showCallSites(const Invocation& call) { call.show(answers::callSites(call)); }
inline Verdict reportTriage(Invocation& call, bool withHeap) {
  const answers::Triage triage = answers::triage(call, withHeap);
  call.show(triage);
  return triage.verdict;
}
inline void showPath(Report& report, const Jvm& jvm, RootPath path) {
  drawPath(Canvas(report), describeRoot(jvm, path.root), path);
}
inline void setIncidentKeys(const Invocation& call, const Incident& incident) {
  call.report.setAll(incidentKeys(call.canvas(), answers::cause(call, incident)));
}
inline void writeGuiltyThread(const Invocation& call, const Incident& incident, size_t maxFrames) {
  drawGuiltyThread(call.canvas(), answers::cause(call, incident), maxFrames);
}
inline void writeNativeFrames(const Invocation& call, const std::vector<NativeFrame>& frames,
                              size_t maxFrames = SIZE_MAX) {
  StackView{call.canvas()}.mergedFrames(
      {}, nullptr, answers::locateGeneratedCode(call.session, frames), maxFrames);
}
inline Value deadlocksValue(const ThreadSet& threads, const std::vector<Deadlock>& deadlocks,
                            Diagnostics& diagnostics) {
  answers::LockClasses classes;
  for (const Deadlock& cycle : deadlocks) classes.add(threads.jvm(), cycle, diagnostics);
  return deadlocksValue(deadlocks, classes);
}

struct StackWriter {
  const Jvm& jvm;
  Report& report;
  Diagnostics& diagnostics;
  bool withDetail = false;
  size_t maxFrames = SIZE_MAX;

  template <class... Locks>
  StackView viewOf(const Locks&... locks) const {
    StackView view{Canvas(report), {}, maxFrames, withDetail};
    view.lockClasses.add(jvm, locks..., diagnostics);
    return view;
  }
  void heading(const Thread& thread) const { StackView{Canvas(report)}.heading(thread); }
  void frames(const std::vector<Frame>& stack, const Thread* thread) const {
    viewOf(thread != nullptr ? *thread : Thread(), stack).frames(stack, thread);
  }
  void deadlock(const Deadlock& cycle) const { viewOf(cycle).deadlock(cycle); }
  std::string describeLock(Address object) const { return viewOf(object).describeLock(object); }
};

}  // namespace jddr
