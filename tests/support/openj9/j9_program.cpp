#include "support/openj9/j9_program.h"

#include <utility>

#include "support/openj9/j9_stack_types.h"

namespace jddr::test {
namespace {

constexpr uint64_t kJ9BucketBytes = 512;
constexpr uint64_t kJ9Buckets = 32;

J9MethodSpec withPlainBody(J9MethodSpec spec) {
  if (spec.bytecodes.size() != 0) return spec;
  for (int bci = 0; bci < 32; ++bci) spec.bytecodes.add(bci == 31 ? 172 : 0);
  if (!spec.lines.empty()) return spec;
  spec.lines.assign(32, {0b0'00001'01});
  spec.lines[0] = {0b10'00000'0, 100};
  return spec;
}

}  // namespace

uint64_t RomBytes::size() const {
  uint64_t bytes = 0;
  for (const Item& item : items_) bytes += item.bytes;
  return bytes;
}

Address RomBytes::writeTo(MemoryImage& image, Address address) const {
  for (const Item& item : items_) {
    image.write(address, static_cast<uint64_t>(item.value), item.bytes);
    address += item.bytes;
  }
  return address;
}

J9Program::J9Program(J9Machine machine) : J9Heap(machine) {
  defineJ9StackTypes(*this);
  addRegion({kBase, kBase + kBytes});
  buckets_ = allocate(kJ9Buckets * wordBytes());
  const Record table = make("J9JITHashTable", {{"buckets", buckets_},
                                               {"start", kCodeCache},
                                               {"end", kCodeCache + kJ9Buckets * kJ9BucketBytes}});
  const Record jit =
      make("J9JITConfig", {{"translationArtifacts", make("J9AVLTree", {{"rootNode", table}})},
                           {"i2jReturnTable", makeWords({0x2000'0300, kInterpreterReturnPc})}});
  javaVm().set({{"jitConfig", jit}, {"callInReturnPC", kCallInPc}});
  extensions().set({{"collectStringConstants", 1}, {"dynamicClassUnloading", 1}});
  objectClass().set("classObject", newObject());
}

Address J9Program::newObject(Address ramClass, uint64_t bytes) {
  const Address object = nextObject_;
  nextObject_ = putObject(object, ramClass != 0 ? ramClass : objectClass().address(), bytes);
  putHole(nextObject_, kBase + kBytes - nextObject_);
  return object;
}

Record J9Program::addSmallClass(const std::string& name, const std::string& reference,
                                const std::vector<std::string>& numbers) {
  J9ClassSpec spec{.name = name,
                   .fields = {{reference, "Ljava/lang/Object;"}},
                   .bytes = alignUp(2 * uint64_t{slotBytes()} + 4 * numbers.size(), 8),
                   .referenceOffsets = {slotBytes()}};
  for (const std::string& number : numbers) spec.fields.push_back({number, "I"});
  return addClass(spec);
}

Address J9Program::newThreadObject() {
  if (threadClass_ == 0)
    threadClass_ =
        addSmallClass("java/lang/Thread", "name", {"tid", "priority", "isDaemon", "pad"});
  return newObject(threadClass_, 2 * uint64_t{slotBytes()} + 16);
}

Address J9Program::newVirtualThreadObject() {
  if (virtualThreadClass_ == 0) {
    virtualThreadClass_ =
        addClass({.name = "java/lang/VirtualThread",
                  .fields = {{"state", "I"}, {"pad", "I"}, {"RUNNABLE", "I", true}},
                  .bytes = 32,
                  .referenceOffsets = {4},
                  .super = threadClass_});
  }
  return newObject(virtualThreadClass_, 32);
}

J9Method J9Program::addMethod(const J9MethodSpec& given) {
  const J9MethodSpec spec = withPlainBody(given);
  const size_t dot = spec.name.find('.');
  const size_t open = spec.name.find('(');
  const Record owner = addClass({.name = spec.name.substr(0, dot),
                                 .sourceFile = "Demo.java",
                                 .methods = {spec.name.substr(dot + 1)},
                                 .extraModifiers = spec.classModifiers,
                                 .loader = spec.loader});
  const Address names[] = {makeUtf8(spec.name.substr(dot + 1, open - dot - 1)),
                           makeUtf8(spec.name.substr(open))};
  const Record rom =
      make("J9ROMMethod",
           {{"modifiers", spec.modifiers | 0x60000U | (spec.withAnnotations ? 0x26000000 : 0)},
            {"maxStack", 6},
            {"bytecodeSizeLow", spec.bytecodes.size()},
            {"argCount", spec.arguments},
            {"tempCount", spec.temporaries}});
  rom.embedded("nameAndSignature").set({{"name", names[0]}, {"signature", names[1]}});

  RomBytes parts;
  if (spec.withAnnotations) parts = {u32(2), u32(0)};  // Extended modifiers, generic signature.
  parts.add(u16(static_cast<int64_t>(spec.handlers.size())));
  parts.add(u16(0));
  for (const auto& handler : spec.handlers)
    for (const uint32_t number : {handler[0], handler[1], handler[2], 0U}) parts.add(u32(number));
  if (spec.withAnnotations)
    for (const int number : {5, -1, -1, 4, -1}) parts.add(u32(number));
  const Address debugInfo = parts.writeTo(*this, alignUp(spec.bytecodes.writeTo(*this, rom[1]), 4));
  const Address end = writeDebugInfo(debugInfo, spec);

  const Record romClass = romClassOf(owner);
  romClass.set({{"romMethods", rom}, {"romSize", end - romClass}});
  writeConstants(romClass, spec.constants);
  const Record pool = make("J9ConstantPool", {{"ramClass", owner}});
  owner.set({{"ramConstantPool", pool}, {"classObject", newObject()}});
  const Record ram = methodOf(owner, 0);
  ram.set({{"bytecodes", rom[1]}, {"constantPool", pool + 4}});  // With a status bit.
  return {ram, owner, pool, rom[1]};
}

Address J9Program::writeDebugInfo(Address address, const J9MethodSpec& spec) {
  const Record info = at("J9MethodDebugInfo", address);
  Address next = info[1];
  for (const RomBytes& entry : spec.lines) next = entry.writeTo(*this, next);
  info.set({{"lineNumberCount", (next - info[1]) << 16 | spec.lines.size() << 1},
            {"varInfoCount", spec.variables.size()}});
  for (const J9VariableSpec& variable : spec.variables) {
    next = variable.step.writeTo(*this, next);
    writeSelfRelative(next, makeUtf8(variable.name));
    writeSelfRelative(next + 4, makeUtf8("I"));
    next += variable.isGeneric ? 12 : 8;
  }
  next = alignUp(next, 4);
  write(address, (next - address) | 1, 4);
  return next;
}

void J9Program::writeConstants(const Record& romClass, const std::vector<std::string>& constants) {
  const Record items = at("J9ROMStringRef", romClass[1]);
  items[1].set("utf8Data", makeUtf8("Other"));
  std::vector<uint64_t> types{0, 1};
  for (const std::string& text : constants) {
    const Record item = items[types.size()];
    types.push_back(text.starts_with('"') ? 2 : text.find('(') == std::string::npos ? 7 : 10);
    if (types.back() == 2) {
      item.set("utf8Data", makeUtf8(text.substr(1, text.size() - 2)));
      continue;
    }
    const size_t space = text.find(' ');
    const Record member =
        make("J9ROMNameAndSignature", {{"name", makeUtf8(text.substr(0, space))},
                                       {"signature", makeUtf8(text.substr(space + 1))}});
    at("J9ROMFieldRef", item).set({{"classRefCPIndex", 1}, {"nameAndSignature", member}});
  }
  const Address shape = allocate(types.size() + 4);
  for (size_t index = 0; index < types.size(); ++index)
    write(shape + (target().byteOrder == std::endian::big ? index ^ 3 : index), types[index], 1);
  romClass.set({{"romConstantPoolCount", types.size()},
                {"ramConstantPoolCount", types.size()},
                {"cpShapeDescription", shape}});
}

RomBytes::Item J9Program::encode(J9Position position, bool hasNoSlots, bool hasMonitors) const {
  const int64_t site = position.site & 0x1FFF;
  const int64_t bci = position.bci & 0x1FFFF;
  if (target().byteOrder == std::endian::little)
    return u32(int64_t{hasNoSlots} | int64_t{hasMonitors} << 1 | site << 2 | bci << 15);
  return u32(int64_t{hasNoSlots} << 31 | int64_t{hasMonitors} << 30 | site << 17 | bci);
}

Address J9Program::makeAtlas(const J9BodySpec& spec) {
  const Record atlas =
      make("J9JITStackAtlas", {{"numberOfMaps", spec.maps.size()},
                               {"numberOfMapBytes", 2},
                               {"parmBaseOffset", wordBytes()},
                               {"numberOfParmSlots", spec.arguments},
                               {"localBaseOffset", 0 - J9BodySpec::kMappedSlots * wordBytes()}});
  if (spec.stackObjects != 0) {
    const Address table = makeWords({0, 0});
    write(table + wordBytes(), spec.stackObjects, 1);
    atlas.set("stackAllocMap", table);
  }
  Address next = RomBytes{spec.monitors, 0}.writeTo(*this, atlas[1]);
  for (const J9MapSpec& map : spec.maps) {
    next = RomBytes{{map.offset, spec.wideOffsets ? 4U : 2U},
                    encode(map.position, !map.hasSlots, false)}
               .writeTo(*this, next);
    if (!map.hasSlots) continue;
    next =
        RomBytes{u32(0), u32(map.registers), map.references, map.monitors != 0 ? 0x80 : 0}.writeTo(
            *this, next);
    if (map.monitors != 0) next = RomBytes{map.monitors, 0}.writeTo(*this, next);
  }
  return atlas;
}

J9Body J9Program::compile(const J9BodySpec& spec) {
  const Address start = std::exchange(nextCode_, nextCode_ + J9BodySpec::kCodeBytes);
  const Record metadata = make("J9JITExceptionTable", {{"ramMethod", spec.method},
                                                       {"startPC", start},
                                                       {"endWarmPC", nextCode_},
                                                       {"endPC", nextCode_},
                                                       {"totalFrameSize", J9BodySpec::kFrameSlots},
                                                       {"slots", spec.arguments},
                                                       {"flags", spec.wideOffsets ? 2 : 0},
                                                       {"gcStackAtlas", makeAtlas(spec)}});
  if (spec.savedRegister) {
    const uint64_t distance = (J9BodySpec::kMappedSlots + 1) * wordBytes();
    const bool pushes = target().architecture != Architecture::s390x;
    metadata.set(
        {{"objectTempSlots", J9BodySpec::kMappedSlots},
         {"prologuePushes", 1},
         {"registerSaveDescription", 1U << *spec.savedRegister | (pushes ? 0 : distance << 16)}});
  }
  Address next = make("TR_InlinedCallSite");
  if (!spec.sites.empty()) metadata.set("inlinedCalls", next);
  for (const J9SiteSpec& site : spec.sites) {
    const Record record = at("TR_InlinedCallSite", next).set("_methodInfo", site.method);
    RomBytes{encode(site.caller, false, site.monitors != 0)}.writeTo(
        *this, record.addressOf("_byteCodeInfo"));
    next = RomBytes{site.monitors, 0}.writeTo(*this, record[1]);
  }
  for (uint64_t index = (start - kCodeCache) / kJ9BucketBytes;
       index <= (nextCode_ - 1 - kCodeCache) / kJ9BucketBytes; ++index) {
    bodiesByBucket_[index].push_back(metadata);
    std::vector<uint64_t> entries = bodiesByBucket_[index];
    entries.back() |= 1;
    writeWord(buckets_ + index * wordBytes(),
              entries.size() == 1 ? entries[0] : makeWords(entries));
  }
  return {metadata, start};
}

}  // namespace jddr::test
