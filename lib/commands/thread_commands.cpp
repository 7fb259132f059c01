#include <filesystem>

#include "base/output_file.h"
#include "commands/groups.h"
#include "commands/workspace.h"
#include "report/views/views.h"

namespace jddr {
namespace {

void runTriage(WorkspaceInvocation& call) {
  std::vector<std::string> paths = call.arguments.all("FILES");
  std::error_code isNoFolder;
  const std::optional<std::string> page = call.arguments.text("--output");
  if (!page && paths.empty() && !std::filesystem::is_directory(call.workspace.path(), isNoFolder))
    return call.show(answers::triage(call.opened(), !call.arguments.has("--no-heap")));
  paths.insert(paths.begin(), call.workspace.path());
  paths = dumpsAmong(paths);
  std::optional<OutputFile> file;
  if (page) file.emplace(*page, paths);
  const answers::Fleet fleet = answers::triage(paths, call.workspace.options(), call.work);
  call.show(fleet);
  if (!file) return;
  file->write(toHtmlPage(Canvas(call.report, call.redact), fleet));
  file->commit();
  call.show(WrittenFile{*page, file->size()});
}

void runThreads(Invocation& call) {
  using enum ThreadState;
  const std::array states{unstarted, runnable, blocked, waiting, timedWaiting, terminated};
  call.show(answers::threads(call, {.names = call.arguments.all("--name"),
                                    .methods = call.arguments.all("--method"),
                                    .states = call.choices("--state", states),
                                    .id = call.arguments.count("--id"),
                                    .withVirtual = call.has("--virtual"),
                                    .withHidden = call.has("--hidden"),
                                    .grouped = call.has("--group"),
                                    .showNative = call.has("--native"),
                                    .showDetail = call.has("--detail"),
                                    .showFrames = call.arguments.count("--depth").value_or(0),
                                    .limit = call.limit().value_or(0),
                                    .withOthers = call.has("--all"),
                                    .withRetained = call.has("--retained")}));
}

void runFrame(Invocation& call) {
  call.show(answers::frame(call, {call.text("THREAD"), call.arguments.count("NUMBER"),
                                  call.has("--virtual"), call.has("--hidden")}));
}

void runLocks(Invocation& call) {
  call.show(
      answers::locks(call, call.has("--all"), call.has("--virtual"), call.limit().value_or(0)));
}

}  // namespace

Commands threadCommands() {
  using enum Parameter::Count;
  using enum Evidence;
  return {
      newCommand("triage", "Why the dump was written, and what to run next, on one screen",
                 {{"FILES", "",
                   "More dumps, logs or folders of them: all are then grouped by signature", any},
                  {"--no-heap", "", "Do not count the heap's objects"},
                  {"-o,--output", "FILE", "Also write the groups as one HTML page"}},
                 "triage", runTriage),
      newCommand(
          "crash", "Why it crashed: the first error and its message, thread, frames and registers",
          {}, "crash", [](Invocation& call) { call.show(answers::crash(call)); }, {nativeStacks}),
      newCommand(
          "threads", "Every thread's state and stack, as jstack prints them",
          {{"--name", "TEXT", "Only threads with this in their name; * is a wildcard"},
           {"--id", "N", "Only the thread with this Java id, native id or address"},
           {"--state", "STATE", "Only threads in this Thread.State"},
           {"--method", "TEXT", "Only threads with this in a frame's class and method"},
           {"--group", "", "Fold threads with the same stack"},
           {"--retained", "",
            "Add what each keeps alive, with its locals, and put the largest first"},
           kVirtualOption,
           {"--all", "", "Add the VM's own threads and native code's, and the safepoint's state"},
           {"--native", "", "Merge the C and C++ frames into each stack; JSON always has them"},
           {"--detail", "", "Print each frame's type and bytecode index"},
           kHiddenOption,
           {"--depth", "N", "Print at most N Java frames of a thread"},
           {kLimitOption.name, "N", "Give at most N threads"}},
          "threads --state blocked --group", runThreads, {javaStacks}),
      newCommand("frame", "The locals and operands in a thread's frames",
                 {{"THREAD", "", "Its name or a part of that, its Java id, native id or address",
                   required},
                  {"NUMBER", "", "Only this frame; the innermost is 0"},
                  kVirtualOption,
                  kHiddenOption},
                 "frame main 2", runFrame, {javaStacks, locals}),
      newCommand(
          "locks", "Monitors and java.util.concurrent locks, with their owners and waiters",
          {{"--all", "", "Walk the heap for java.util.concurrent locks that nobody waits for"},
           kVirtualOption,
           kLimitOption},
          "locks", runLocks, {locks}),
      newCommand(
          "deadlocks", "Cycles of threads that wait for each other's locks", {kVirtualOption},
          "deadlocks",
          [](Invocation& call) { call.show(answers::deadlocks(call, call.has("--virtual"))); },
          {locks}),
      newCommand("hangs", "Why it hangs: deadlocks, dead owners, starved pools and stalled pauses",
                 {}, "hangs", [](Invocation& call) { call.show(answers::hangs(call)); }, {locks}),
      newCommand("events",
                 "What came before: the VM's own logs of collections, compilations and more",
                 {{"LOG", "", "Only the logs with this in their names"},
                  {kLimitOption.name, "N", "Give only the newest N"}},
                 "events exception",
                 [](Invocation& call) {
                   call.show(answers::events(call, call.arguments.text("LOG").value_or(""),
                                             call.limit().value_or(0)));
                 },
                 {events}),
      newCommand(
          "whatis", "What is at an address: an object, class, method, code, stack or module",
          {{"ADDRESS", "", "Any address", required}}, "whatis 0x7f3a2c01b2e8",
          [](Invocation& call) { call.show(answers::whatis(call, call.address("ADDRESS"))); },
          {rawMemory}),
  };
}

}  // namespace jddr
