#include "jvm/source.h"

#include <fmt/format.h>

#include <array>

#include "base/errors.h"

namespace jddr {

std::string_view nameOf(Evidence evidence) {
  constexpr std::array kNames = {"objects",    "field values",  "roots",       "Java stacks",
                                 "locals",     "locks",         "VM settings", "native stacks",
                                 "raw memory", "VM structures", "events"};
  return kNames.at(static_cast<size_t>(evidence));
}

const Evidence* Source::firstLacking(std::span<const Evidence> needs) const {
  for (const Evidence& each : needs)
    if (std::ranges::count(gives, each) == 0) return &each;
  return nullptr;
}

void Source::require(std::span<const Evidence> needs) const {
  const Evidence* lacking = firstLacking(needs);
  if (lacking == nullptr) return;
  std::vector<std::string_view> able;
  for (const Source* each : knownSources())
    if (each->firstLacking(needs) == nullptr) able.push_back(each->name);
  throw Unanswerable("{} has no {}; ask for {}", name, nameOf(*lacking), fmt::join(able, ", or "));
}

const Source& wholeProcess() {
  using enum Evidence;
  static const Source source{"a core or a full-memory dump",
                             {objects, fieldValues, roots, javaStacks, locals, locks, vmSettings,
                              nativeStacks, rawMemory, vmStructures, events}};
  return source;
}

const Source& smallMinidump() {
  static const Source source{"a small minidump", {Evidence::nativeStacks, Evidence::rawMemory}};
  return source;
}

const Source& errorLog() {
  using enum Evidence;
  static const Source source{"an hs_err file", {javaStacks, vmSettings, nativeStacks, events}};
  return source;
}

const Source& javacore() {
  using enum Evidence;
  static const Source source{"a javacore", {javaStacks, locks, vmSettings, nativeStacks, events}};
  return source;
}

const Source& hprofFile() {
  using enum Evidence;
  static const Source source{"an HPROF file", {objects, fieldValues, roots, javaStacks, locals}};
  return source;
}

const Source& portableHeapDump() {
  static const Source source{"a PHD", {Evidence::objects, Evidence::roots}};  // Inferred ones.
  return source;
}

std::vector<const Source*> knownSources() {
  return {&wholeProcess(),     &smallMinidump(), &hprofFile(),
          &portableHeapDump(), &errorLog(),      &javacore()};
}

}  // namespace jddr
