#include "analysis/answers/process.h"

#include <future>

#include "base/text.h"
#include "jdk/library.h"

namespace jddr {

std::vector<Module> modulesFromFiles(const AddressSpace& memory) {
  std::vector<Module> modules = memory.modules();
  std::erase_if(modules, [](const Module& each) { return each.path.starts_with("[vdso]"); });
  return modules;
}

namespace answers {
namespace {

bool hasPart(std::string_view text, std::string_view part) {
  return matchesWildcard("*" + toLower(part) + "*", toLower(text));
}

/// What the user set comes first, in the VM's order, as a later option may override an earlier one.
std::pair<int, std::string_view> placeOf(const VmFlag& flag) {
  if (flag.origin == "default") return {2, flag.name};
  if (flag.origin == "ergonomic") return {1, flag.name};
  return {0, ""};
}

}  // namespace

Info info(const Inquiry& inquiry) {
  Session& session = inquiry.session;
  Diagnostics& diagnostics = inquiry.work.diagnostics;
  Info answer{session.dump()};
  answer.dump.modules = modulesFromFiles(session.memory());
  answer.dump.segments.clear();
  answer.dump.storage.reset();
  answer.dump.file = {};
  const Jvm* jvm = nullptr;
  const std::string failure = reasonForFailure([&] {
    jvm = session.findJvm();
    if (jvm == nullptr) return;
    answer.vm = jvm->info();
    answer.traits = &jvm->traits();
    if (jvm->store() != nullptr) answer.layout = jvm->objects().layout();
    // A heap dump's format is the same in every release.
    if (const std::string warning = warningOfNewerVm(jvm->kind(), answer.vm);
        !warning.empty() && !answer.layout)
      diagnostics.warn(warning);
    if (jvm->context().lostItsVariables)
      answer.vm.commandLine = session.jvmOrLog("the command line", diagnostics).info().commandLine;
  });
  answer.isVmUnreadable = !failure.empty();
  if (answer.isVmUnreadable) diagnostics.add("the VM cannot be read: " + failure);
  // They take as long to read as the health does. Damage leaves them null, which says as much.
  std::future<std::string> surroundings;
  if (answer.traits != nullptr) {
    surroundings = std::async(inquiry.work.jobs > 1 ? std::launch::async : std::launch::deferred,
                              [&, &unwinder = unwinderOf(inquiry)] {
                                return reasonForFailure([&] {
                                  answer.surroundings = jvm->activity(unwinder)->surroundings();
                                });
                              });
  }
  session.collectDamage(diagnostics);
  answer.health = checkDumpHealth(session.dump(), jvm, answer.isVmUnreadable, diagnostics);
  if (surroundings.valid()) surroundings.get();
  answer.recognised = session.recognised();
  return answer;
}

std::vector<ModuleDetail> modules(const Inquiry& inquiry, std::string_view partOfPath) {
  const AddressSpace& memory = inquiry.session.memory();
  std::vector<ModuleDetail> answer;
  for (const Module& module : modulesFromFiles(memory))
    if (hasPart(module.path, partOfPath))
      answer.push_back({module, memory.matchingFile(module).has_value()});
  return answer;
}

std::vector<Mapping> maps(const Inquiry& inquiry, std::optional<Address> address) {
  const Dump& dump = inquiry.session.dump();
  std::vector<Mapping> answer;
  const auto add = [&](const Segment& segment, bool hasPermissions) {
    if (address && !segment.range.contains(*address)) return;
    const FileMapping* file = findByAddress(dump.fileMappings, segment.range.start);
    const Module* module = inquiry.session.memory().moduleAt(segment.range.start);
    answer.push_back({segment, hasPermissions,
                      file != nullptr     ? file->path
                      : module != nullptr ? module->path
                                          : ""});
  };
  for (const Segment& each : dump.segments) add(each, true);
  // gcore writes no segment for a mapping that it leaves out, but still lists its file.
  for (const FileMapping& each : dump.fileMappings)
    if (findByAddress(dump.segments, each.range.start) == nullptr) add({each.range}, false);
  std::ranges::sort(answer, {}, &Segment::range);
  return answer;
}

Flags flags(const Inquiry& inquiry, const std::optional<std::string>& partOfName) {
  Flags answer{inquiry.session.jvmOrLog("the options", inquiry.work.diagnostics)
                   .flags(inquiry.work.diagnostics)};
  std::erase_if(answer.flags,
                [&](const VmFlag& flag) { return !hasPart(flag.name, partOfName.value_or("")); });
  std::ranges::stable_sort(answer.flags, {}, placeOf);
  for (VmFlag& flag : answer.flags) {
    // Other text may be a path, or a secret from the command line.
    const std::string& text = flag.value.unredacted();
    if (flag.origin == "default" || text == "true" || text == "false" || parseByteSize(text))
      flag.value = DumpText::plain(text);
    if (partOfName || flag.origin != "default") ++answer.notable;
  }
  return answer;
}

Properties properties(const Inquiry& inquiry, std::string_view partOfName) {
  Properties answer;
  for (const auto& [name, value] : systemPropertiesOf(inquiry.jvm(), inquiry.work.diagnostics))
    if (hasPart(name, partOfName)) answer.emplace_back(name, value.orElse(""));
  return answer;
}

Native native(const Inquiry& inquiry) {
  return {measureFootprint(inquiry.jvm(), markingIfReadable(inquiry), inquiry.work),
          inquiry.jvm().traits().categoriesAdvice};
}

CallSites callSites(const Inquiry& inquiry) {
  const std::optional<Allocations>& allocations = allocationsOf(inquiry);
  if (!allocations)
    throw Unanswerable("this command reads OpenJ9's structures, and the dump holds {}",
                       inquiry.jvm().traits().name);
  CallSites answer{totalByCallSite(*allocations)};
  for (const Allocation& block : allocations->blocks) {
    answer.total += {1, block.range.size()};
    if (!block.damage.empty()) answer.damaged.push_back(block);
  }
  return answer;
}

}  // namespace answers
}  // namespace jddr
