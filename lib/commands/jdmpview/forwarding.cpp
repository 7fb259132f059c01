#include <fmt/format.h>

#include "base/text.h"
#include "commands/jdmpview/views.h"
#include "commands/lookup.h"
#include "commands/workspace.h"

namespace jddr {
namespace {

constexpr Parameter kIgnored{"IGNORED", "", "", Parameter::Count::any};

/// Runs `words` with the values of this command's parameter `name` after them.
void forwardWith(const Invocation& call, Words words, std::string_view name) {
  std::ranges::copy(call.arguments.all(name), std::back_inserter(words));
  forwardTo(call, words);
}

void runInfoThread(Invocation& call) {
  std::string id = toLower(call.arguments.text("ID").value_or(""));
  if (id.empty())
    if (const uint64_t failing =
            call.jvm().threads().dumpCause(call.work.diagnostics).nativeThreadId)
      id = std::to_string(failing);
  Words words = {"threads", "--native", "--hidden"};
  if (!id.empty() && id != "*" && id != "all") words.push_back("--id=" + id);
  forwardTo(call, words);
}

void runIsObjectAlive(Invocation& call) {
  Report path;
  forwardWith({call.session, call.arguments, call.work, path, call.redact}, {"path"}, "ADDRESS");
  const bool live = std::ranges::any_of(path.data(), [](const auto& member) {
    return member.first == "root" && !member.second.isNull();
  });
  call.report.line(live ? "Object is live" : "Object is not live");
  call.report.set("live", live);
}

std::string heapdumpPathOf(const Workspace& workspace) {
  const std::string& chosen = workspace.bookmarks.heapdumpPath;
  return chosen.empty() ? workspace.path() + ".hprof" : chosen;
}

void runHeapdump(WorkspaceInvocation& call) {
  const Invocation opened = call.opened();
  forwardTo(opened, {"export", "--hprof=" + heapdumpPathOf(call.workspace)});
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
      {"info thread",
       "As 'threads --native --hidden'",
       {{"ID", "", "A native thread's id, or * for all; the default is the one that failed"}},
       "info thread *",
       runInfoThread},
      {"info heap",
       "As 'regions'",
       {kIgnored},
       "info heap",
       [](Invocation& call) {
         forwardTo(call, {"regions", "--limit=0"});
       }},
      {"info lock",
       "As 'locks --all'",
       {},
       "info lock",
       [](Invocation& call) {
         forwardTo(call, {"locks", "--all", "--limit=0"});
       }},
      {"info mmap",
       "As 'maps'",
       {{"ADDRESS", "", "Only the mapping that holds it"}, {"--sort", "ORDER"}},
       "info mmap",
       [](Invocation& call) {
         if (call.arguments.text("--sort").value_or("address") != "address")
           call.work.diagnostics.warn("the mappings are in address order");
         forwardWith(call, {"maps"}, "ADDRESS");
       },
       {"!ranges"}},
      {"info mod",
       "As 'modules'",
       {{"NAME", "", "Only those whose path has this in it"}},
       "info mod *libj9gc*",
       [](Invocation& call) { forwardWith(call, {"modules"}, "NAME"); },
       {"info sym"}},
      {"deadlock",
       "As 'deadlocks'",
       {},
       "deadlock",
       [](Invocation& call) { forwardTo(call, {"deadlocks"}); }},
      {.name = "heapdump",
       .summary = "As 'export --hprof', beside the dump unless 'set heapdump' says where",
       .example = "heapdump",
       .runInWorkspace = runHeapdump},
      {.name = "set heapdump",
       .summary = "Name the file that 'heapdump' writes",
       .parameters = {{"SETTING", "", "file", required}, {"FILE", "", "The file's name"}},
       .example = "set heapdump file heap.hprof",
       .runInWorkspace = runSetHeapdump},
      {.name = "show heapdump",
       .summary = "Show the settings of 'heapdump'",
       .example = "show heapdump",
       .runInWorkspace = runShowHeapdump},
  };
}

Commands ddrForwardingCommands() {
  using enum Parameter::Count;
  constexpr Parameter kObject{"ADDRESS", "", "The object", required};
  constexpr Parameter kContinuation{"ADDRESS", "", "A J9VMContinuation", required};
  return {
      {"!gccheck",
       "As 'verify'",
       {kIgnored},
       "!gccheck",
       [](Invocation& call) { forwardTo(call, {"verify"}); }},
      {"!whatis",
       "As 'whatis'",
       {{"ADDRESS", "", "Any address", required}},
       "!whatis vm->mainThread",
       [](Invocation& call) { forwardWith(call, {"whatis"}, "ADDRESS"); },
       {"!sym", "!findmethodfrompc"}},
      {"!nativestacks",
       "As 'threads --native'",
       {{"ID", "", "A native thread's id; the default is all"}},
       "!nativestacks",
       [](Invocation& call) {
         forwardWith(call,
                     call.arguments.has("ID") ? Words{"threads", "--native", "--id"}
                                              : Words{"threads", "--native"},
                     "ID");
       },
       {"!nstack"}},
      {"!continuationstack",
       "As '!stack'",
       {kContinuation},
       "!continuationstack 0x7f3a5c01d200",
       [](Invocation& call) { forwardWith(call, {"!stack"}, "ADDRESS"); }},
      {"!continuationstackslots",
       "As '!stackslots'",
       {kContinuation},
       "!continuationstackslots 0x7f3a5c01d200",
       [](Invocation& call) { forwardWith(call, {"!stackslots"}, "ADDRESS"); }},
      {"!rootpathfind",
       "As 'path'",
       {kObject},
       "!rootpathfind 0xffe01230",
       [](Invocation& call) { forwardWith(call, {"path"}, "ADDRESS"); },
       {"!strongrootpathfind"}},
      {"!rootpathfindall",
       "As 'path --all'",
       {kObject},
       "!rootpathfindall 0xffe01230",
       [](Invocation& call) {
         forwardWith(call, {"path", "--all"}, "ADDRESS");
       },
       {"!strongrootpathfindall"}},
      {"!anyrootpathfind",
       "As 'path --weak'",
       {kObject},
       "!anyrootpathfind 0xffe01230",
       [](Invocation& call) {
         forwardWith(call, {"path", "--weak"}, "ADDRESS");
       }},
      {"!anyrootpathfindall",
       "As 'path --weak --all'",
       {kObject},
       "!anyrootpathfindall 0xffe01230",
       [](Invocation& call) {
         forwardWith(call, {"path", "--weak", "--all"}, "ADDRESS");
       }},
      {"!isobjectalive",
       "Say whether 'path' finds a strong root",
       {kObject},
       "!isobjectalive 0xffe01230",
       runIsObjectAlive},
      {"!objectrefs",
       "As 'referrers'",
       {kObject, kIgnored},
       "!objectrefs 0xffe01230",
       [](Invocation& call) {
         forwardWith(call, {"referrers", "--limit=0"}, "ADDRESS");
       }},
      {"!findinstances",
       "As 'objects --subclasses'",
       {{"CLASS", "", "The class", required}},
       "!findinstances java/lang/Thread",
       [](Invocation& call) {
         forwardWith(call, {"objects", "--subclasses", "--limit=0", "--class"}, "CLASS");
       }},
      {"!dumpallclassloaders",
       "As 'loaders'",
       {kIgnored},
       "!dumpallclassloaders",
       [](Invocation& call) {
         forwardTo(call, {"loaders", "--limit=0"});
       },
       {"!dumpallclassloader", "!classloaderssummary"}},
  };
}

}  // namespace jddr
