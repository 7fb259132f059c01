#include "base/output_file.h"
#include "commands/groups.h"
#include "commands/parsing.h"
#include "report/views/views.h"

namespace jddr {
namespace {

void runHisto(Invocation& call) {
  const std::optional<answers::ObjectSet> set = objectSetOf(call);
  if (set && call.has("--retained"))
    throw UsageError("a set's histogram is of what it retains; leave out --retained");
  call.show(answers::histo(
      call, {call.has("--live"), call.has("--retained"), call.arguments.text("--class"),
             groupingOf(call).value_or(GroupBy::klass), set ? &*set : nullptr}));
}

void runObjects(Invocation& call) {
  Words fields;
  for (const std::string& list : call.arguments.all("--fields"))
    std::ranges::move(splitAt(',', list), std::back_inserter(fields));
  std::erase(fields, "");
  call.show(answers::objects(
      call, {call.text("--class"), call.has("--subclasses"), call.arguments.all("--where"), fields,
             call.limit().value_or(0), call.has("--live")}));
}

void runObject(Invocation& call) {
  if (const auto path = call.arguments.text("--output")) {
    if (call.redact) throw UsageError("--output saves what --redact leaves out; give one of them");
    OutputFile file(*path, call.session.dump().path);
    file.write(call.canvas().shown(answers::contentsOf(call, call.address("ADDRESS"))));
    file.commit();
    return call.show(WrittenFile{*path, file.size()});
  }
  call.show(
      answers::object(call, {call.address("ADDRESS"), call.arguments.count("--depth").value_or(1),
                             call.limit(), !call.redact}));
}

}  // namespace

Commands heapCommands() {
  using enum Parameter::Count;
  using enum Evidence;
  constexpr Parameter kName{"NAME", "", "Only the names that hold this text, in any case"};
  return {
      newCommand(
          "histo", "Count the heap's objects and bytes by class",
          {{"--live", "", "Only the objects that are strongly reachable"},
           {"--retained", "", "Live objects, with the bytes that each class keeps alive"},
           {"--class", "CLASS", "Only these classes; * is a wildcard"},
           kGroupByOption,
           {kOfClassOption.name, "CLASS", "Only what the objects of these classes retain together"},
           {kOfSqlOption.name, "QUERY", "The same for the objects in an SQL query's first column"},
           kLimitOption},
          "histo --class java.util.* --limit 10", runHisto, {objects}, {"histogram"}),
      newCommand("objects", "List the objects of a class, or those whose fields meet conditions",
                 {{"--class", "CLASS", "The class; * is a wildcard", required},
                  {"--subclasses", "", "Also the classes that extend or implement it"},
                  {"--where", "FIELD=VALUE",
                   "A condition, with = != < <= > or >=; FIELD may be a path, a.b", any},
                  {"--fields", "FIELD,...", "Show these fields", any},
                  {"--live", "", "Only the objects that are strongly reachable"},
                  kLimitOption},
                 "objects --class java.util.HashMap --where size>100 --fields size,table.length",
                 runObjects, {objects}),
      newCommand(
          "object", "Show an object's header, fields and contents",
          {{"ADDRESS", "", "Where the object starts", required},
           {"--depth", "N", "Open the objects that it refers to, N levels in all (default 1)"},
           {"-o,--output", "FILE", "Instead, save a byte[], a char[] or a string, whole"},
           {kLimitOption.name, "N", "Give at most N elements or entries; 0 gives all"}},
          "object 0xfff01230 --depth 2", runObject, {objects, fieldValues}),
      newCommand("regions", "Account for every byte of the heap, region by region", {kLimitOption},
                 "regions --limit 0", [](Invocation& call) { call.show(answers::regions(call)); },
                 {objects, vmStructures}),
      newCommand("freelist",
                 "List the collector's free entries, with their sizes and fragmentation",
                 {kLimitOption}, "freelist --limit 100",
                 [](Invocation& call) { call.show(answers::freelist(call)); }, {vmStructures}),
      newCommand(
          "verify", "Check every object, reference, root and free list; exit 1 if any is wrong",
          {kLimitOption}, "verify", [](Invocation& call) { call.show(answers::verify(call)); },
          {objects, vmStructures}),
      newCommand(
          "classes", "List the loaded classes, and those being unloaded or replaced",
          {{"CLASS", "", "Only these classes; * is a wildcard"}, kLimitOption},
          "classes java.util.concurrent.*",
          [](Invocation& call) { call.show(answers::classes(call, call.text("CLASS", "*"))); },
          {objects}),
      newCommand(
          "class", "Show a class: its loader, fields, static values and methods",
          {{"CLASS", "", "Each class of this name is shown", required}}, "class java.lang.Thread",
          [](Invocation& call) { call.show(answers::classDetails(call, call.text("CLASS"))); },
          {objects, fieldValues}),
      newCommand("loaders",
                 "List the class loaders, their classes and instances, and classes loaded twice",
                 {{"--live", "", "Only the loaders and instances that are strongly reachable"},
                  kLimitOption},
                 "loaders",
                 [](Invocation& call) { call.show(answers::loaders(call, call.has("--live"))); },
                 {objects}),
      newCommand(
          "layout", "Show how the VM lays out objects, or one class with its gaps and padding",
          {{"CLASS", "", "The class to draw"}}, "layout java.util.HashMap",
          [](Invocation& call) { call.show(answers::layout(call, call.arguments.text("CLASS"))); },
          {objects}),
      newCommand(
          "flags", "List the VM's options, those that are not the default first",
          {kName, kLimitOption}, "flags heap",
          [](Invocation& call) { call.show(answers::flags(call, call.arguments.text("NAME"))); },
          {vmSettings}),
      newCommand("properties", "List the system properties", {kName}, "properties java.vm",
                 [](Invocation& call) { call.show(answers::properties(call, call.text("NAME"))); },
                 {fieldValues}),
  };
}

}  // namespace jddr
