#include "hotspot/stacks/runtime.h"

#include "hotspot/objects/object_model.h"
#include "structures/hotspot/vm.h"

namespace jddr::hotspot::execution {

Runtime::Runtime(const Jvm& dumpedJvm)
    : jvm(dumpedJvm),
      context(jvm.context()),
      memory(jvm.memory()),
      wordBytes(context.wordSize()),
      layout(frameLayoutOf(context.target())),
      code(context),
      classes(jvm.classes()),
      objects(jvm.objects()),
      reader(jvm),
      threadClass(classes.find("java.lang.Thread")) {
  const MemRegionPointer reserved = CollectedHeapPointer::instance(context)._reserved();
  const auto start = UDATAPointer::cast(reserved._start());
  reservedHeap_ = {start.address(), start.add(reserved._word_size()).address()};
}

const Method& Runtime::method(Address address) const {
  const std::scoped_lock lock(mutex_);
  return methods_.try_emplace(address, context, address).first->second;
}

const ReferenceMap& Runtime::references(const Method& method, unsigned bci) const {
  const std::scoped_lock lock(mutex_);
  const std::pair key(method.address, bci);
  auto found = referenceMaps_.find(key);
  if (found == referenceMaps_.end())
    found = referenceMaps_.emplace(key, analyzeReferences(method, bci, context.target().byteOrder))
                .first;
  return found->second;
}

Address Runtime::objectIn(Address slot, uint16_t color) const {
  const uint64_t value = memory.readWord(slot);
  // Compiled code expands a null narrow reference to the heap's base.
  return value == 0 || value == objects.layout().references.base ? 0 : objectOf(value, color);
}

Address Runtime::objectOf(uint64_t word, uint16_t color) const {
  if (color != 0) word = objectsOf(jvm).references().generational()->withColor(word, color);
  return objects.decodeHandle(word);
}

StackColors Runtime::colorsOf(Address javaThread) const {
  const auto* own = dynamic_cast<const HotSpotObjects*>(&objects);
  const bool hasColors = own != nullptr && own->references().generational() != nullptr;
  return hasColors ? StackColors(context, javaThread) : StackColors();
}

Address Runtime::narrowObjectIn(Address slot) const {
  uint64_t value = memory.read<uint32_t>(slot);
  objects.decodeSlots({&value, 1});
  return value;
}

std::optional<Object> Runtime::probe(Address address) const {
  if (address == 0 || address % objects.layout().alignment != 0) return std::nullopt;
  if (!reservedHeap_.empty() && !reservedHeap_.contains(address)) return std::nullopt;
  if (!memory.has(address)) return std::nullopt;
  try {
    return objects.objectAt(address);
  } catch (const CorruptData&) {
    return std::nullopt;
  }
}

}  // namespace jddr::hotspot::execution
