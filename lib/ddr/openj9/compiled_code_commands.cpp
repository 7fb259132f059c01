#include <fmt/format.h>

#include "base/text.h"
#include "ddr/openj9/views.h"
#include "openj9/code/method.h"

namespace jddr::ddr {
namespace {

void runVirtualTables(Invocation& call) {
  const auto& code = threadsOf(call).code();
  const Address address = call.address("CLASS");
  const Class* klass = call.jvm().classes().byAddress(address);
  if (klass == nullptr)
    throw Unanswerable("no J9Class is at " + hex(address) + "; see !classforname");
  call.report.print<Style::heading>("VTable of {}  {}", klass->name,
                                    commandFor(call, "j9class", address));
  size_t number = 0;
  const auto entries = openj9::code::readVirtualTable(call.jvm(), *klass);
  call.report.list("methods", entries, [&](const auto& entry) {
    std::string name;
    call.work.diagnostics.attempt("a virtual method",
                                  [&] { name = code.method(entry.method).fullName(); });
    call.report.print("{:4}  {}  {}{}", ++number, commandFor(call, "j9method", entry.method),
                      entry.compiledTarget == 0 ? "" : hex(entry.compiledTarget) + "  ", name);
    return Value::Record{{"method", Value::Hex{entry.method}},
                         {"name", Value::textOrNull(name)},
                         {"compiled_target", Value::address(entry.compiledTarget)}};
  });
}

void runJitMetadata(Invocation& call) {
  const auto& code = threadsOf(call).code();
  const Address pc = call.address("PC");
  const openj9::code::CompiledMethod* body = code.compiledAt(pc);
  if (body == nullptr) throw Unanswerable(hex(pc) + " is in no compiled method; see whatis");
  Report& report = call.report;
  report.print("{} is {} bytes into {}", hex(pc), pc - body->metadata().startPC().value(),
               body->metadata().formatShort());
  report.set("metadata", Value::Hex{body->metadata().address()});
  report.list("scopes", body->scopesAt(pc), [&](const auto& scope) {
    const openj9::code::Method& method = code.method(scope.method);
    std::optional<int> line;
    if (scope.bci) line = method.lineAt(*scope.bci);
    report.print("  {}   {}{}{}", method.pointer().formatShort(), method.fullName(),
                 scope.bci ? fmt::format(", bci {}", *scope.bci) : "",
                 line ? fmt::format(", line {}", *line) : "");
    return Value::Record{{"method", Value::Hex{scope.method}},
                         {"name", method.fullName()},
                         {"bci", scope.bci},
                         {"line", line}};
  });
  showStructureAt(call, *call.jvm().context().structures().find("J9JITExceptionTable"),
                  body->metadata().address());
}

void runCompiledMethods(Invocation& call) {
  const auto& code = threadsOf(call).code();
  Diagnostics& diagnostics = call.work.diagnostics;
  std::vector<Table::Row> rows;
  for (const auto& body : code.compiledBodies(diagnostics)) {
    diagnostics.attempt("a compiled method", [&] {
      const AddressRange warm = openj9::code::warmCodeOf(body);
      const AddressRange cold = openj9::code::coldCodeOf(body);
      rows.push_back({Value::Hex{warm.start}, Value::Hex{warm.end}, warm.size() + cold.size(),
                      Value::Hex{body.address()},
                      code.method(body.ramMethod().address()).fullName()});
    });
  }
  call.canvas().table("methods", {"start", "end", "bytes", "metadata", "name"}, std::move(rows),
                      std::identity());
}

}  // namespace

Commands compiledCodeViews() {
  return {newCommand("!j9vtables",
                     "A class's virtual methods, for the interpreter and for compiled code",
                     {{"CLASS", "", "The address of a J9Class", Parameter::Count::required}},
                     "!j9vtables 0x4a300", runVirtualTables),
          newCommand("!jitmetadatafrompc",
                     "The compiled method at a pc, what is inlined there, and its metadata",
                     {{"PC", "", "A return address in compiled code", Parameter::Count::required}},
                     "!jitmetadatafrompc 0x7f31c4012345", runJitMetadata),
          newCommand("info jitm", "OpenJ9's compiled methods", {kLimitOption}, "info jitm",
                     runCompiledMethods)};
}

}  // namespace jddr::ddr
