#include "jdk/object_reader.h"
#include "openj9/containers/containers.h"
#include "openj9/stacks/frame_slots.h"

namespace jddr::openj9::stacks {

void CompiledSlots::follow(const StackFrame& frame) {
  if (frame.kind == FrameKind::inlined || (frame.body == nullptr && frame.savedRegisters == 0))
    return;
  registers_.resize(linkage().registers.size());
  const UDATAPointer saved(jvm_.context(), frame.savedRegisters);
  if (frame.kind == FrameKind::j2i) {
    std::ranges::fill(registers_, 0);
    for (size_t index = 0; index < linkage().preservedRegisters.size(); ++index)
      registers_[linkage().preservedRegisters[index]] = saved.add(index).address();
  } else if (frame.body == nullptr) {
    for (size_t number = 0; number < registers_.size(); ++number)
      registers_[number] = saved.add(number).address();
  } else if (frame.base != frame.sp && &frame != runningFrameOf(stack_)) {
    frame.body->locateSavedRegisters(frame.base, registers_);
  }
}

void CompiledSlots::read(const StackFrame& frame, SlotList& slots) const {
  if (frame.kind == FrameKind::inlined) return;
  const std::optional<code::StackMap> map = frame.body->stackMapAt(frame.pc);
  if (map && !frame.guessed) {
    readMapped(frame, *map, slots);
  } else {
    readUnmapped(frame, slots);
  }
  if (frame.decompilation != 0) {
    const J9JITDecompilationInfoPointer record(jvm_.context(), frame.decompilation);
    readOsrBuffer(record.osrBuffer(), slots);
  }
}

void CompiledSlots::readMapped(const StackFrame& frame, const code::StackMap& map,
                               SlotList& slots) const {
  const code::CompiledMethod& body = *frame.body;
  const size_t arguments = body.mappedArguments();
  const bool isBuilt = frame.base != frame.sp;
  // The map's last bit is not for a slot.
  const size_t mappedBits = map.references.size() * 8 - 1;
  for (size_t bit = 0; bit < (isBuilt ? body.mappedSlots() : arguments); ++bit) {
    const Address address = body.mappedSlot(frame.base, bit);
    const bool isReference = bit < mappedBits && code::hasBit(map.references, bit);
    if (bit < arguments) {
      // The code may reuse the slot of an argument that is dead.
      const size_t local = (frame.arg0 - address) / jvm_.context().wordSize();
      const std::vector<std::string>& names = frame.method->localNamesAt(0);
      FrameSlot& slot = slots.add(numberedRole("argument", local), address, isReference);
      if (isReference && local < names.size()) slot.name = names[local];
    } else {
      slots.add(code::hasBit(map.liveMonitors, bit) ? "monitor" : "spill", address, isReference);
    }
    if (!isReference && code::hasBit(map.stackAllocated, bit)) readStackObject(address, slots);
  }
  if (isBuilt) {
    for (const int64_t offset : map.pinningOffsets)
      slots.add("pinned array", VoidPointer(jvm_.context(), frame.base).addOffset(offset).address(),
                true);
  }
  readRegisters(map.registers, slots);
}

void CompiledSlots::readRegisters(uint32_t references, SlotList& slots) const {
  for (size_t bit = 0; bit < registers_.size(); ++bit) {
    const size_t number = linkage().registerMapStartsHigh ? registers_.size() - 1 - bit : bit;
    // One that nothing has saved is still live in the running frame, which lists it.
    if ((references >> bit & 1) != 0 && registers_[number] != 0)
      slots.add(std::string(linkage().registers[number]), registers_[number], true);
  }
}

void CompiledSlots::readUnmapped(const StackFrame& frame, SlotList& slots) const {
  const AddressSpace& memory = jvm_.memory();
  for (Address at = std::min(frame.arg0, stack_.top.range.end - 1); at >= frame.sp;
       at -= jvm_.context().wordSize()) {
    if (at != frame.base)
      slots.addUnmapped(at > frame.base ? "argument" : "spill", at, memory.readWord(at));
  }
  if (&frame == runningFrameOf(stack_) && stack_.registers) {
    for (const std::string_view name : linkage().registers)
      if (const auto value = stack_.registers->named(name))
        slots.addUnmapped(std::string(name), 0, *value);
  }
  for (size_t number = 0; number < registers_.size(); ++number) {
    if (const Address saved = registers_[number]; saved != 0)
      slots.addUnmapped(std::string(linkage().registers[number]), saved, memory.readWord(saved));
  }
}

void CompiledSlots::readStackObject(Address address, SlotList& slots) const {
  const ObjectReader reader(jvm_);
  const Object object = reader.at(address);
  const std::string role = "field of a stack object";
  if (object.klass->kind == ClassKind::objectArray) {
    slots.checkedCount(object.length / 2);
    for (const JavaValue& element : reader.elements(object))
      slots.addValue(role, address, element.address(), true).name = object.klass->name;
    return;
  }
  for (const Field& field : jvm_.classes().fields(*object.klass).instance) {
    if (field.type != JavaType::reference || field.untraced) continue;
    slots.addValue(role, address + field.offset, reader.read(address, field).address(), true).name =
        object.klass->name + "." + field.name;
  }
}

/// The interpreter frames that will replace a compiled one, with their values already copied.
void CompiledSlots::readOsrBuffer(const J9OSRBufferPointer& buffer, SlotList& slots) const {
  auto frame = J9OSRFramePointer::cast(buffer.add(1));
  for (size_t left = slots.checkedCount(buffer.numberOfFrames()); left != 0; --left) {
    const code::Method& method = code_.method(frame.method().address());
    const auto bci = frame.bytecodePCOffset().as<uint32_t>();
    const UDATAPointer locals = UDATAPointer::cast(frame.add(1)).add(frame.maxStack());
    const UDATAPointer end = locals.add(frame.numberOfLocals());
    slots.addDescending("osr local", end.sub(1).address(), method.localsAt(bci),
                        method.localNamesAt(bci));
    if (method.rom().hasHiddenLocal()) slots.add("monitor", locals.address(), true);
    code::SlotMap operands = method.operandsAt(bci);
    operands.resize(slots.checkedCount(frame.pendingStackHeight()));
    slots.addDescending("osr stack", locals.sub(1).address(), operands);
    forEachLinked(frame.monitorEnterRecords(), &J9MonitorEnterRecordPointer::next,
                  [&](const auto& each) { slots.add("monitor", each.objectEA().address(), true); });
    frame = J9OSRFramePointer::cast(end);
  }
}

}  // namespace jddr::openj9::stacks
