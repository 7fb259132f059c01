
#include "base/text.h"
#include "commands/groups.h"
#include "commands/workspace.h"
#include "ddr/openj9/views.h"
#include "report/views/views.h"

namespace jddr {
namespace {

constexpr Parameter kIgnored{"IGNORED", "", "", Parameter::Count::any};

/// As with --limit 0.
template <class Answer>
void showWhole(const Invocation& call, Answer answer) {
  draw(call.canvas().limitedTo(0), std::move(answer));
}

void runInfoThread(Invocation& call) {
  const std::string given = toLower(call.text("ID"));
  std::optional<uint64_t> id;
  if (given.empty()) {
    if (const uint64_t failing =
            call.jvm().threads().dumpCause(call.work.diagnostics).nativeThreadId)
      id = failing;
  } else if (given != "*" && given != "all") {
    id = call.arguments.count("ID");
  }
  call.show(answers::threads(call, {.id = id, .withHidden = true, .showNative = true}));
}

template <bool All, bool Weak>
void runRootPathFind(Invocation& call) {
  call.show(answers::path(call, {call.address("ADDRESS"), All, Weak}));
}

void runIsObjectAlive(Invocation& call) {
  const bool live = !answers::path(call, {call.address("ADDRESS")}).paths.empty();
  call.report.line(live ? "Object is live" : "Object is not live");
  call.report.set("live", live);
}

std::string heapdumpPathOf(const Workspace& workspace) {
  const std::string& chosen = workspace.bookmarks.heapdumpPath;
  return chosen.empty() ? workspace.path() + ".hprof" : chosen;
}

void runHeapdump(WorkspaceInvocation& call) {
  exportHeap(call.opened(), heapdumpPathOf(call.workspace));
}

void runShowHeapdump(WorkspaceInvocation& call) {
  call.report.facts("heapdump", {{"format", "hprof"}, {"file", heapdumpPathOf(call.workspace)}});
}

void runSetHeapdump(WorkspaceInvocation& call) {
  const std::string setting = toLower(call.arguments.text("SETTING").value_or(""));
  const std::optional<std::string> value = call.arguments.text("FILE");
  call.opened();  // Opening the dump later would forget the setting.
  if (setting == "file" && value) {
    call.workspace.bookmarks.heapdumpPath = *value;
  } else if (setting == "phd" || setting == "txt" || setting == "multiplefiles") {
    call.work.diagnostics.warn("jddr writes a heap dump as one HPROF file, whatever is set");
  } else {
    throw UsageError("'set heapdump' takes file FILE");
  }
  runShowHeapdump(call);
}

}  // namespace

Commands jdmpviewForwardingCommands() {
  using enum Parameter::Count;
  return {
      newCommand(
          "info thread", "As 'threads --native --hidden'",
          {{"ID", "", "A native thread's id, or * for all; the default is the one that failed"}},
          "info thread *", runInfoThread),
      newCommand("info heap", "As 'regions'", {kIgnored}, "info heap",
                 [](Invocation& call) { showWhole(call, answers::regions(call)); }),
      newCommand("info lock", "As 'locks --all'", {}, "info lock",
                 [](Invocation& call) { call.show(answers::locks(call, true)); }),
      newCommand("info mmap", "As 'maps'",
                 {{"ADDRESS", "", "Only the mapping that holds it"}, {"--sort", "ORDER"}},
                 "info mmap",
                 [](Invocation& call) {
                   if (call.arguments.text("--sort").value_or("address") != "address")
                     call.work.diagnostics.warn("the mappings are in address order");
                   call.show(answers::maps(call, call.addressIfAny("ADDRESS")));
                 },
                 {}, {"!ranges"}),
      newCommand("info mod", "As 'modules'", {{"NAME", "", "Only those whose path has this in it"}},
                 "info mod *libj9gc*",
                 [](Invocation& call) { call.show(answers::modules(call, call.text("NAME"))); }, {},
                 {"info sym"}),
      newCommand("deadlock", "As 'deadlocks'", {}, "deadlock",
                 [](Invocation& call) { call.show(answers::deadlocks(call)); }),
      newCommand("heapdump",
                 "As 'export --hprof', beside the dump unless 'set heapdump' says where", {},
                 "heapdump", runHeapdump),
      newCommand("set heapdump", "Name the file that 'heapdump' writes",
                 {{"SETTING", "", "file", required}, {"FILE", "", "The file's name"}},
                 "set heapdump file heap.hprof", runSetHeapdump),
      newCommand("show heapdump", "Show the settings of 'heapdump'", {}, "show heapdump",
                 runShowHeapdump),
  };
}

Commands ddrForwardingCommands() {
  using enum Parameter::Count;
  constexpr Parameter kObject{"ADDRESS", "", "The object", required};
  constexpr Parameter kContinuation{"ADDRESS", "", "A J9VMContinuation", required};
  return {
      newCommand("!gccheck", "As 'verify'", {kIgnored}, "!gccheck",
                 [](Invocation& call) { call.show(answers::verify(call)); }),
      newCommand(
          "!whatis", "As 'whatis'", {{"ADDRESS", "", "Any address", required}},
          "!whatis vm->mainThread",
          [](Invocation& call) { call.show(answers::whatis(call, call.address("ADDRESS"))); }, {},
          {"!sym", "!findmethodfrompc"}),
      newCommand("!nativestacks", "As 'threads --native'",
                 {{"ID", "", "A native thread's id; the default is all"}}, "!nativestacks",
                 [](Invocation& call) {
                   call.show(answers::threads(
                       call, {.id = call.arguments.count("ID"), .showNative = true}));
                 },
                 {}, {"!nstack"}),
      newCommand("!continuationstack", "As '!stack'", {kContinuation},
                 "!continuationstack 0x7f3a5c01d200",
                 [](Invocation& call) { ddr::showStack(call, call.text("ADDRESS"), false); }),
      newCommand("!continuationstackslots", "As '!stackslots'", {kContinuation},
                 "!continuationstackslots 0x7f3a5c01d200",
                 [](Invocation& call) { ddr::showStack(call, call.text("ADDRESS"), true); }),
      newCommand("!rootpathfind", "As 'path'", {kObject}, "!rootpathfind 0xffe01230",
                 runRootPathFind<false, false>, {}, {"!strongrootpathfind"}),
      newCommand("!rootpathfindall", "As 'path --all'", {kObject}, "!rootpathfindall 0xffe01230",
                 runRootPathFind<true, false>, {}, {"!strongrootpathfindall"}),
      newCommand("!anyrootpathfind", "As 'path --weak'", {kObject}, "!anyrootpathfind 0xffe01230",
                 runRootPathFind<false, true>),
      newCommand("!anyrootpathfindall", "As 'path --weak --all'", {kObject},
                 "!anyrootpathfindall 0xffe01230", runRootPathFind<true, true>),
      newCommand("!isobjectalive", "Say whether 'path' finds a strong root", {kObject},
                 "!isobjectalive 0xffe01230", runIsObjectAlive),
      newCommand("!objectrefs", "As 'referrers'", {kObject, kIgnored}, "!objectrefs 0xffe01230",
                 [](Invocation& call) {
                   showWhole(call, answers::referrers(call, call.address("ADDRESS")));
                 }),
      newCommand("!findinstances", "As 'objects --subclasses'",
                 {{"CLASS", "", "The class", required}}, "!findinstances java/lang/Thread",
                 [](Invocation& call) {
                   showWhole(call, answers::objects(call, {call.text("CLASS"), true}));
                 }),
      newCommand("!dumpallclassloaders", "As 'loaders'", {kIgnored}, "!dumpallclassloaders",
                 [](Invocation& call) { showWhole(call, answers::loaders(call)); }, {},
                 {"!dumpallclassloader", "!classloaderssummary"}),
  };
}

}  // namespace jddr
