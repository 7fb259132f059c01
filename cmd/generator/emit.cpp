#include <fmt/format.h>

#include <map>
#include <set>

#include "generator/manifest.h"

namespace jddr::generator {
namespace {

/// How a field of one manifest type is read. The code sees `context`, `base` and `names`.
struct Access {
  std::string valueType;
  std::string addressType;
  std::string read;
};

const std::set<std::string_view> kIntegers = {"U8",  "U16", "U32", "U64",   "I8",
                                              "I16", "I32", "I64", "UDATA", "IDATA"};

struct Builtin {
  std::string pointer;
  std::string value;
};

const std::map<std::string_view, Builtin> kBuiltins = {
    {"void", {"VoidPointer", ""}},
    {"bool", {"BoolPointer", "bool"}},
    {"float", {"FloatPointer", "float"}},
    {"double", {"DoublePointer", "double"}},
    {"reference", {"ObjectReferencePointer", "VoidPointer"}},
    {"lockword", {"ObjectMonitorReferencePointer", "VoidPointer"}},
    {"string", {"PointerTo<U8Pointer>", "std::string_view"}},
};

std::string_view argumentOf(std::string_view type) {
  const size_t open = type.find('(');
  return type.substr(open + 1, type.size() - open - 2);
}

/// The class of a pointer to `type`.
std::string pointerTo(std::string_view type) {
  if (type.ends_with('*'))
    return fmt::format("PointerTo<{}>", pointerTo(type.substr(0, type.size() - 1)));
  if (type.starts_with("SRP("))
    return fmt::format("SelfRelativeTo<{}>", pointerTo(argumentOf(type)));
  if (type.starts_with("WSRP("))
    return fmt::format("WideSelfRelativeTo<{}>", pointerTo(argumentOf(type)));
  const auto builtin = kBuiltins.find(type);
  return builtin != kBuiltins.end() ? builtin->second.pointer : fmt::format("{}Pointer", type);
}

Access accessTo(std::string_view type) {
  const auto inPlace = [](const std::string& pointer) {
    return fmt::format("{}(context, fieldAddress(context, base, names))", pointer);
  };
  if (type.ends_with("[]")) {
    const std::string first = pointerTo(type.substr(0, type.size() - 2));
    return {first, first, inPlace(first)};
  }
  const std::string address = pointerTo(type);
  const std::string word = "readField(context, base, names, context.wordSize())";
  if (type.ends_with('*')) {
    const std::string value = pointerTo(type.substr(0, type.size() - 1));
    return {value, address, fmt::format("{}(context, {})", value, word)};
  }
  if (kIntegers.contains(type)) {
    return {std::string(type), address,
            fmt::format("{0}::wrap(context.target(), readField(context, base, names, "
                        "{0}::sizeOn(context.target())))",
                        type)};
  }
  if (type == "bool") return {"bool", address, "readField(context, base, names, 1) != 0"};
  if (type == "string") {
    return {"std::string_view", address,
            fmt::format("{0} == 0 ? std::string_view() : context.memory().readCString({0})", word)};
  }
  if (type.ends_with(')'))
    return {pointerTo(argumentOf(type)), address, inPlace(address) + ".at(0)"};
  if (const auto builtin = kBuiltins.find(type); builtin != kBuiltins.end())
    return {builtin->second.value, address, inPlace(address) + ".at(0)"};
  return {address, address, inPlace(address)};  // An embedded structure.
}

class Emitter {
 public:
  explicit Emitter(GeneratedCode& code) : code_(code) {}

  void emitBlock(const Block& block) {
    class_ = block.names[0] + (block.isStructure ? "Pointer" : "");
    owners_ = block.isStructure ? fmt::to_string(fmt::join(block.names, " ")) : "";
    if (block.isStructure) {
      code_.header += fmt::format(
          "\nclass {0} : public StructurePointer<{0}, {1}> {{\n public:\n"
          "  {0}(const Context& context, Address address) : StructurePointer(context, address) "
          "{{}}\n",
          class_, block.base.empty() ? "RawPointer" : block.base + "Pointer");
      emitNames("structureNames", "structure", "");
    } else {
      code_.header += fmt::format("\nclass {} {{\n public:\n", class_);
    }
    for (const Member& member : block.members) emitMember(member);
    code_.header += "};\n";
  }

 private:
  void emitNames(std::string_view function, std::string_view kind, std::string_view members) {
    code_.header += fmt::format("  static const MemberNames& {}();\n", function);
    code_.source += fmt::format(
        "\nconst MemberNames& {}::{}() {{\n"
        "  static constexpr MemberNames names{{MemberNames::Kind::{}, \"{}\", \"{}\"}};\n"
        "  return names;\n}}\n",
        class_, function, kind, owners_, members);
  }

  void emitMember(const Member& member) {
    const std::string& name = member.names[0];
    const bool isConstant = member.kind == Member::Kind::constant;
    const bool isStatic = member.kind != Member::Kind::field;
    emitNames(name + "Names", isConstant ? "constant" : "field",
              fmt::to_string(fmt::join(member.names, " ")));
    if (isConstant) {
      emitAccessor(member, "", true, "uint64_t", "*context.require(names).constant");
      return;
    }
    const Access access = accessTo(member.type);
    emitAccessor(member, "", isStatic, access.valueType, access.read);
    emitAccessor(
        member, "EA", isStatic, access.addressType,
        fmt::format("{}(context, fieldAddress(context, base, names))", access.addressType));
    if (!isStatic)
      emitAccessor(member, "Offset", true, "uint64_t", "context.require(names).field->offset");
  }

  void emitAccessor(const Member& member, std::string_view suffix, bool isStatic,
                    std::string_view valueType, std::string_view expression) {
    const std::string& name = member.names[0];
    const std::string type =
        member.optional ? fmt::format("std::optional<{}>", valueType) : std::string(valueType);
    const std::string signature =
        fmt::format("{}{}{}", name, suffix, isStatic ? "(const Context& context)" : "() const");
    code_.header += fmt::format("  {}{} {};\n", isStatic ? "static " : "", type, signature);
    code_.source += fmt::format(
        "\n{} {}::{} {{\n  {}\n  const MemberNames& names = {}Names();\n{}  return {};\n}}\n", type,
        class_, signature,
        isStatic ? "[[maybe_unused]] const Address base = 0;"
                 : "const Context& context = this->context();\n  const Address base = address();",
        name, member.optional ? "  if (!context.bind(names).found()) return std::nullopt;\n" : "",
        expression);
  }

  GeneratedCode& code_;
  std::string class_;
  std::string owners_;
};

}  // namespace

GeneratedCode emit(const Manifest& manifest, std::string_view headerName) {
  const std::string notice = "// Generated from a manifest in structures/. Do not edit.\n";
  GeneratedCode code{notice + "#pragma once\n\n#include \"types/structure_pointer.h\"\n",
                     fmt::format("{}#include \"{}\"\n", notice, headerName)};
  for (const std::string& import : manifest.imports)
    code.header += fmt::format("#include \"structures/{}.h\"\n", import);

  const std::string open = fmt::format("\nnamespace {} {{\n", manifest.nameSpace);
  code.header += open;
  code.source += open;
  for (const Block& block : manifest.blocks)
    if (block.isStructure) code.header += fmt::format("class {}Pointer;\n", block.names[0]);
  Emitter emitter(code);
  for (const Block& block : manifest.blocks) emitter.emitBlock(block);
  code.header += "\n}\n";
  code.source += "\n}\n";
  return code;
}

}  // namespace jddr::generator
