#include "hotspot/classes/metadata.h"
#include "hotspot/code/code_cache.h"
#include "hotspot/code/compiled_method.h"
#include "hotspot/code/method.h"
#include "hotspot/stacks/vm_data.h"
#include "structures/hotspot/code_cache.h"

namespace jddr::hotspot::execution {
namespace {

std::string fullNameOf(const Context& context, Address address) {
  const hotspot::MethodPointer method(context, address);
  return nameOf(holderOf(method)) + "." + nameOf(method) + descriptorOf(method);
}

CodeLocation locateCodelet(const Context& context, AddressRange interpreter, Address address) {
  const StubQueuePointer queue = AbstractInterpreterPointer::_code(context);
  const Address end = interpreter.start + queue._queue_end().as<uint32_t>();
  for (InterpreterCodeletPointer codelet(context, interpreter.start);
       codelet.address() < end && codelet._size() > 0;
       codelet = codelet.addOffset(codelet._size())) {
    const AddressRange range = codelet.extent(codelet._size());
    if (range.contains(address)) return {"interpreter", std::string(codelet._description()), range};
  }
  return {"interpreter", "", interpreter};
}

// Many routines share one blob, and each has a StubCodeDesc, which vmStructs lacks: a link, a
// group, a name, in JDK 8 a number, and two bounds. One counts if both texts are constants, and its
// bounds are in the code cache and hold the address.
std::optional<CodeLocation> locateRoutine(const Context& context, const CodeCache& cache,
                                          Address address) {
  constexpr int kMaxRoutines = 4096;
  const AddressSpace& memory = context.memory();
  const uint64_t word = context.wordSize();
  const auto boundsOf = [&](Address entry) {
    const Address slot =
        entry + (cache.contains(probeWord(memory, entry + 3 * word)) ? 3 : 4) * word;
    return AddressRange{probeWord(memory, slot), probeWord(memory, slot + word)};
  };
  std::optional<CodeLocation> found;
  for (const AddressRange& range : vmVariables(context)) {
    forEachWord(memory, range, [&](Address, Address entry) {
      for (int left = kMaxRoutines;
           left > 0 && !found && entry != 0 && cache.contains(boundsOf(entry).start) &&
           !probeConstantText(memory, entry + word).empty();
           --left, entry = probeWord(memory, entry)) {
        const std::string_view name = probeConstantText(memory, entry + 2 * word);
        if (!name.empty() && boundsOf(entry).contains(address))
          found = {"stub", fmt::format("{}::{}", probeConstantText(memory, entry + word), name),
                   boundsOf(entry)};
      }
    });
  }
  if (found) context.noteRecognised("the names of the VM's stubs, by their bounds");
  return found;
}

std::optional<CodeLocation> locateInMethods(const Jvm& jvm, Address address) {
  const Context& context = jvm.context();
  const uint64_t methodBytes = hotspot::MethodPointer::elementSize(context);
  std::optional<CodeLocation> found;
  Diagnostics ignored;  // A damaged class is not the one that was asked about.
  for (const Class& klass : jvm.classes().all()) {
    if (klass.isArray()) continue;
    ignored.attempt(klass.name, [&] {
      for (const Address each : methodsOf(context, klass.address)) {
        const AddressRange header{each, each + methodBytes};
        const AddressRange code = Method(context, each).code;
        if (header.contains(address)) found = {"method", fullNameOf(context, each), header};
        if (code.contains(address)) found = {"bytecode", fullNameOf(context, each), code};
      }
    });
    if (found) break;
  }
  return found;
}

}  // namespace

std::optional<CodeLocation> locateCode(const Jvm& jvm, const CodeCache& cache, Address address) {
  const Context& context = jvm.context();
  if (cache.interpreter().contains(address))
    return locateCodelet(context, cache.interpreter(), address);
  if (!cache.contains(address)) {
    if (jvm.memory().moduleAt(address) != nullptr) return std::nullopt;
    return locateInMethods(jvm, address);
  }
  const auto blob = cache.blobAt(address);
  if (!blob) return std::nullopt;
  const AddressRange range = blob->code.contains(address) ? blob->code : blob->range;
  if (blob->name.starts_with("StubRoutines") || blob->name.starts_with("MethodHandles"))
    if (auto routine = locateRoutine(context, cache, address)) return routine;
  if (!blob->isMethod()) return CodeLocation{"stub", std::string(blob->name), range};
  const Address method = CompiledMethod(context, *blob).method();
  return CodeLocation{"compiled code", method == 0 ? "(unloaded)" : fullNameOf(context, method),
                      range};
}

}  // namespace jddr::hotspot::execution
