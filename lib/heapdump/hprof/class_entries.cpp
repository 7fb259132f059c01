#include "heapdump/hprof/class_entries.h"

#include <cctype>
#include <unordered_map>

#include "base/text.h"

namespace jddr::hprof {
namespace {

ClassEntry readClassEntry(const Outline& outline, uint64_t position, uint64_t& lostNames) {
  Cursor in(outline.file, position + 1, outline.idBytes);
  ClassEntry entry{position, in.id()};
  in.skip(4);
  entry.superId = in.id();
  entry.loader = in.id();
  const auto addStatic = [&](std::string_view name, uint8_t code) {
    const uint64_t place = in.position();
    entry.statics.push_back(
        {name, typeOfCode(code), place, in.take(bytesOfCode(code, outline.idBytes))});
  };
  const auto nextName = [&] {
    const std::string_view name = outline.text(in.id());
    if (name.empty()) ++lostNames;
    return name;
  };
  for (const char* name : {"<signers>", "<protection domain>"}) addStatic(name, kReferenceCode);
  in.skip(2 * outline.idBytes);
  entry.statedBytes = in.u4();
  for (unsigned left = in.u2(); left != 0; --left) {
    in.skip(2);
    addStatic("<constant pool>", in.u1());
  }
  for (unsigned left = in.u2(); left != 0; --left) {
    const std::string_view name = nextName();
    addStatic(name, in.u1());
  }
  entry.fields.resize(in.u2());
  for (Member& field : entry.fields) {
    field.name = nextName();
    field.type = typeOfCode(in.u1());
  }
  return entry;
}

/// Moves them so that each follows its superclass, and links them.
std::vector<ClassEntry> inOrderOfDescent(std::vector<ClassEntry> entries, unsigned idBytes) {
  std::unordered_map<Address, ClassEntry*> unplaced;
  std::unordered_map<Address, std::pair<const ClassEntry*, size_t>> placed;
  for (ClassEntry& each : entries) unplaced.emplace(each.id, &each);
  std::vector<ClassEntry> ordered;
  ordered.reserve(entries.size());
  for (const ClassEntry& each : entries) {
    std::vector<ClassEntry*> line;
    for (Address id = each.id; auto node = unplaced.extract(id); id = line.back()->superId)
      line.push_back(node.mapped());
    for (; !line.empty(); line.pop_back()) {
      ClassEntry& entry = ordered.emplace_back(std::move(*line.back()));
      const auto super = placed.find(entry.superId);
      const size_t depth = super == placed.end() ? 1 : super->second.second + 1;
      if (super != placed.end() && depth < kMaxSuperclasses) entry.super = super->second.first;
      if (entry.superId == 0) entry.fieldBytes = 0;
      if (entry.super != nullptr) entry.fieldBytes = entry.super->fieldBytes;
      if (entry.fieldBytes)
        for (const Member& field : entry.fields) *entry.fieldBytes += bytesOf(field.type, idBytes);
      placed[entry.id] = {&entry, depth};
    }
  }
  return ordered;
}

}  // namespace

const Member* ClassEntry::staticNamed(std::string_view wanted) const {
  const auto found = std::ranges::find(statics, wanted, &Member::name);
  return found == statics.end() ? nullptr : &*found;
}

bool ClassEntry::hasField(std::string_view wanted) const {
  return std::ranges::find(fields, wanted, &Member::name) != fields.end();
}

const ClassEntry* findEntry(const std::vector<ClassEntry>& classes, std::string_view name) {
  const auto found = std::ranges::find_if(
      classes, [&](const ClassEntry& each) { return each.loader == 0 && each.name == name; });
  return found == classes.end() ? nullptr : &*found;
}

std::string nameOfLoaded(std::string_view name) {
  std::string source(name);
  Diagnostics().attempt({}, [&] { source = sourceNameOfClass(name); });  // Else as it is.
  // A hidden class, which Class.getName() spells with a slash.
  if (const size_t suffix = source.rfind('+');
      suffix != std::string::npos && std::isdigit(static_cast<uint8_t>(source[suffix + 1])) != 0)
    source[suffix] = '/';
  return source;
}

Class classNamed(std::string name) {
  Class klass{.name = std::move(name)};
  if (!klass.name.ends_with("[]")) return klass;
  klass.kind = ClassKind::objectArray;
  for (const char letter : kPrimitiveLetters) {
    if (klass.name != std::string(nameOf(JavaType{letter})) + "[]") continue;
    klass.kind = ClassKind::primitiveArray;
    klass.elementType = JavaType{letter};
  }
  return klass;
}

std::vector<ClassEntry> readClassEntries(const Outline& outline,
                                         const std::vector<uint64_t>& positions,
                                         Diagnostics& damage) {
  std::unordered_map<Address, uint64_t> nameIds;
  for (const Keyed& record : outline.classesBySerial) {
    Cursor in = outline.at(record);
    const Address id = in.id();
    in.skip(4);
    nameIds[id] = in.id();
  }
  std::vector<ClassEntry> entries;
  uint64_t lostNames = 0;
  for (const uint64_t position : positions) {
    ClassEntry entry = readClassEntry(outline, position, lostNames);
    if (entry.id == 0) continue;
    entry.name = nameOfLoaded(outline.text(nameIds[entry.id]));
    if (entry.name.empty()) {
      entry.name = fmt::format("<class {:#x}>", entry.id);
      ++lostNames;
    }
    entries.push_back(std::move(entry));
  }
  if (lostNames != 0)
    damage.add(
        fmt::format("the file has lost the {} of classes or fields", countOf(lostNames, "name")));
  return inOrderOfDescent(std::move(entries), outline.idBytes);
}

}  // namespace jddr::hprof
