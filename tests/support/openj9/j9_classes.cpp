#include "support/openj9/j9_vm.h"

namespace jddr::test {
namespace {

bool isWideField(const J9FieldSpec& field) {
  return field.descriptor == "J" || field.descriptor == "D";
}

}  // namespace

Record J9Vm::makeFieldShape(const J9FieldSpec& field) {
  return at("J9ROMFieldShape", makeRomFields({field}));
}

Address J9Vm::makeRomFields(const std::vector<J9FieldSpec>& fields) {
  const Address first = allocate(64 * (fields.size() + 1));
  Address next = first;
  for (const J9FieldSpec& field : fields) {
    const Record shape = at("J9ROMFieldShape", next);
    shape.embedded("nameAndSignature")
        .set({{"name", makeUtf8(field.name)}, {"signature", makeUtf8(field.descriptor)}});
    shape.set("modifiers", (field.isStatic ? 8U : 0) |
                               (field.descriptor.size() > 1 ? 0x20000U : 0) |
                               (isWideField(field) ? 0x40000U : 0) |
                               (field.withOptionalParts ? 0x60C00000U : 0));
    next = shape[1];
    if (!field.withOptionalParts) continue;
    next += (isWideField(field) ? 8U : 4U) + 4;
    for (const uint64_t annotationBytes : {5U, 8U}) {
      write(next, annotationBytes, 4);
      next += 4 + alignUp(annotationBytes, 4);
    }
  }
  return first;
}

Address J9Vm::makeMethods(const std::vector<std::string>& methods, Address constantPool) {
  const Record ramMethods = make("J9Method", {}, methods.size());
  for (size_t i = 0; i < methods.size(); ++i) {
    const size_t open = methods[i].find('(');
    const Record romMethod = make("J9ROMMethod");
    romMethod.embedded("nameAndSignature")
        .set({{"name", makeUtf8(methods[i].substr(0, open))},
              {"signature", makeUtf8(methods[i].substr(open))}});
    ramMethods[i].set({{"bytecodes", romMethod[1]}, {"constantPool", constantPool}});
    romMethods_[ramMethods[i]] = romMethod;
  }
  return ramMethods;
}

uint64_t J9Vm::makeReferenceMap(const J9ClassSpec& spec) {
  const uint64_t wordBits = uint64_t{wordBytes()} * 8;
  const uint64_t slots = spec.bytes / slotBytes() - 1;
  std::vector<uint64_t> words(slots / wordBits + 1);
  for (const uint64_t offset : spec.referenceOffsets) {
    const uint64_t slot = offset / slotBytes() - 1;
    words[slot / wordBits] |= uint64_t{1} << slot % wordBits;
  }
  return slots < wordBits ? words[0] << 1 | 1 : makeWords(words);
}

Record J9Vm::linkClass(const std::string& type, KnownClass known, const J9ClassSpec& spec) {
  if (const Address super = spec.super != 0 ? spec.super : objectClass_) {
    known.superclasses = classes_.at(super).superclasses;
    known.superclasses.push_back(super);
  }
  const Address loader = spec.loader != 0 ? spec.loader : loaders_.front();
  Record ramClass = make(type, {{"eyecatcher", 0x99669966},
                                {"romClass", known.romClass},
                                {"superclasses", makeWords(known.superclasses)},
                                {"classDepthAndFlags", known.superclasses.size() | spec.flags},
                                {"classLoader", loader},
                                {"lockOffset", spec.lockOffset.value_or(UINT64_MAX)}});
  const Address first = makeWords({ramClass});
  const Record own = make("J9MemorySegment", {{"type", 0x10000},
                                              {"size", 64},
                                              {"heapBase", first},
                                              {"heapAlloc", first + 8},
                                              {"heapTop", first + 64},
                                              {"classLoader", loader}});
  (lastSegment_ == 0 ? at("J9MemorySegmentList", classSegments_) : segment())
      .set("nextSegment", own);
  lastSegment_ = own;
  classes_[ramClass] = std::move(known);
  return ramClass;
}

Record J9Vm::addClass(const J9ClassSpec& spec) {
  const Record romClass = make("J9ROMClass", {{"className", makeUtf8(spec.name)},
                                              {"modifiers", 1},
                                              {"extraModifiers", spec.extraModifiers},
                                              {"romMethodCount", spec.methods.size()},
                                              {"romFieldCount", spec.fields.size()},
                                              {"romFields", makeRomFields(spec.fields)}});
  if (!spec.sourceFile.empty()) {
    const Address optionalInfo = allocate(4);
    writeSelfRelative(optionalInfo, makeUtf8(spec.sourceFile));
    romClass.set({{"optionalFlags", 1}, {"optionalInfo", optionalInfo}});
  }
  const Record constantPool = make("J9ConstantPool");
  const KnownClass known{.romClass = romClass,
                         .methods = makeMethods(spec.methods, constantPool),
                         .statics = allocate(8 * (spec.fields.size() + 1))};
  Record ramClass = linkClass("J9Class", known, spec);
  constantPool.set("ramClass", ramClass);
  ramClass.set({{"totalInstanceSize", spec.bytes - slotBytes()},
                {"backfillOffset", spec.backfillOffset.value_or(spec.bytes)},
                {"instanceDescription", makeReferenceMap(spec)},
                {"ramConstantPool", constantPool},
                {"ramMethods", known.methods},
                {"ramStatics", known.statics}});
  return ramClass;
}

Record J9Vm::methodOf(Address ramClass, uint64_t index) {
  return at("J9Method", classes_.at(ramClass).methods)[index];
}

Record J9Vm::romMethodOf(Address ramClass, uint64_t index) {
  return at("J9ROMMethod", romMethods_.at(methodOf(ramClass, index)));
}

Record J9Vm::makeArrayClass(Address component, const std::string& romName, unsigned elementShift) {
  const KnownClass& element = classes_.at(component);
  const KnownClass known{.romClass = make("J9ROMArrayClass", {{"className", makeUtf8(romName)},
                                                              {"modifiers", 0x10411},
                                                              {"arrayShape", elementShift}}),
                         .leaf = element.arity == 0 ? component : element.leaf,
                         .arity = element.arity + 1};
  Record array = linkClass("J9ArrayClass", known, {.flags = 0x10000});
  array.set(
      {{"componentType", component}, {"leafComponentType", known.leaf}, {"arity", known.arity}});
  at("J9Class", component).set("arrayClass", array);
  return array;
}

Record J9Vm::addArrayClass(Address component) {
  return makeArrayClass(component, "[L", slotBytes() == 4 ? 2 : 3);
}

Record J9Vm::addPrimitiveArrayClass(const std::string& name, char letter, unsigned elementShift) {
  const Record primitive = addClass({.name = name});
  romClassOf(primitive).set("modifiers", 0x20411);
  return makeArrayClass(primitive, {'[', letter}, elementShift);
}

}  // namespace jddr::test
