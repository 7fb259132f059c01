#include "ddr/inspect/field_text.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <bit>

#include "base/text.h"
#include "openj9/classes/ram_class.h"
#include "openj9/vm.h"

namespace jddr {
namespace {

constexpr size_t kMaxNoteCharacters = 120;

// The blob spells char as U8, so only bytes that read as text are taken for a string.
std::string quotedCString(const AddressSpace& memory, Address address) {
  const Bytes bytes = memory.bytesFrom(address);
  const llvm::StringRef start(reinterpret_cast<const char*>(bytes.data()),
                              std::min(bytes.size(), kMaxNoteCharacters));
  const llvm::StringRef text = start.split('\0').first;
  const auto isText = [](char each) { return llvm::isPrint(each) || llvm::isSpace(each); };
  if (text.empty() || !std::ranges::all_of(text, isText)) return {};
  return fmt::format("\"{}{}\"", text.str(), text.size() == start.size() ? "..." : "");
}

bool isCharacterType(std::string_view type) { return type == "char" || type == "U8"; }

std::string nameOfJ9Method(openj9::J9MethodPointer method) {
  const auto names = openj9::romMethodOf(method).nameAndSignature();
  return fmt::format(
      "{}.{}{}",
      openj9::textOf(
          method.constantPool().untag(kConstantPoolTagMask).ramClass().romClass().className()),
      openj9::textOf(names.name()), openj9::textOf(names.signature()));
}

std::string nameInVmSpelling(const Jvm& jvm, const Class* klass) {
  if (klass == nullptr) return {};
  return jvm.traits().usesDdrSpelling ? internalNameOf(*klass) : klass->name;
}

// A Symbol's text follows its length.
std::string textOfSymbol(const Context& context, Address symbol) {
  const StructureTable& table = context.structures();
  const Structure* structure = table.find("Symbol");
  if (structure == nullptr) return {};
  const StructureField* length = table.findField(*structure, "_length");
  const StructureField* body = table.findField(*structure, "_body");
  if (length == nullptr || body == nullptr) return {};
  const Bytes text =
      context.memory().bytes(symbol + body->offset, readCValue(context, symbol, *length).value);
  return {text.begin(), text.end()};
}

DumpText textOfPointee(const Context& context, std::string_view type, Address address) {
  if (isCharacterType(type)) return quotedCString(context.memory(), address);
  if (type == "J9UTF8") return utf8FromModified(openj9::textOf({context, address}));
  return type == "Symbol" ? utf8FromModified(textOfSymbol(context, address)) : "";
}

std::string readNameOfPointee(const Invocation& call, std::string_view type, Address address) {
  const Jvm& jvm = call.jvm();
  const Context& context = jvm.context();
  if (const DumpText text = textOfPointee(context, type, address); !text.empty())
    return call.canvas().shown(text.orElse(""));
  if (type == "J9Method") return nameOfJ9Method({context, address});
  if (type == "J9ROMClass")
    return std::string(openj9::textOf(openj9::J9ROMClassPointer(context, address).className()));
  if (type == "J9Class" || type == "J9ArrayClass" || type.ends_with("Klass"))
    return nameInVmSpelling(jvm, jvm.classes().byAddress(address));
  if (isObjectType(type)) return nameInVmSpelling(jvm, jvm.objects().objectAt(address).klass);
  if (type != "Method") return {};
  return jvm.threads().locateCode(address).value_or(CodeLocation()).name;
}

FieldText describeNumber(const CValue& read) {
  const unsigned bits = read.type.bytes * 8;
  const std::string digits = fmt::format("0x{:0{}X}", lowBits(read.stored, bits), bits / 4);
  const auto shown = [&](auto number) {
    return FieldText{fmt::format("{} ({})", digits, number), number};
  };
  switch (read.type.kind) {
    case FieldType::Kind::boolean: return {read.value != 0 ? "true" : "false", read.value != 0};
    case FieldType::Kind::signedInteger: return shown(static_cast<int64_t>(read.value));
    case FieldType::Kind::floatingPoint:
      return bits == 32 ? shown(std::bit_cast<float>(static_cast<uint32_t>(read.value)))
                        : shown(std::bit_cast<double>(read.value));
    default: return shown(read.value);
  }
}

}  // namespace

FieldText describeCValue(const Invocation& call, const CValue& read) {
  if (!read.isAddress()) return describeNumber(read);
  const bool isArray = read.type.kind == FieldType::Kind::array;
  return {commandShowing(call.jvm(), isArray ? "" : read.type.target, read.value),
          Value::address(read.value),
          isArray && !isCharacterType(read.type.target)
              ? ""
              : nameOfPointee(call, read.type.target, read.value)};
}

std::string nameOfPointee(const Invocation& call, std::string_view type, Address address) {
  try {
    return address == 0 ? "" : readNameOfPointee(call, type, address);
  } catch (const CorruptData&) {
    return {};  // Sound structures hold stale and tagged pointers too.
  } catch (const Unanswerable&) {
    return {};  // Structures are wanted most where classes or the heap cannot be read.
  }
}

std::string internalNameOf(const Class& klass) {
  std::string name = klass.name;
  std::string dimensions;
  for (; name.ends_with("[]"); name.resize(name.size() - 2)) dimensions += '[';
  std::ranges::replace(name, '.', '/');
  if (dimensions.empty()) return name;
  for (const char letter : std::string_view("ZBCSIJFD"))
    if (name == nameOf(static_cast<JavaType>(letter))) return dimensions + letter;
  return dimensions + "L" + name + ";";
}

}  // namespace jddr
