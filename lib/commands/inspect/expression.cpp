#include "commands/inspect/expression.h"

#include <fmt/format.h>

#include <utility>

#include "base/text.h"

namespace jddr {
namespace {

// Bounds the parser's recursion.
constexpr size_t kMaxExpressionBytes = 1000;

bool isNameCharacter(char each) {
  const auto byte = static_cast<uint8_t>(each);
  return std::isalnum(byte) != 0 || each == '_' || each == '$' || byte >= 0x80;
}

/// Evaluates as it parses, by recursive descent.
class Evaluator {
 public:
  Evaluator(Session& session, std::string_view text)
      : session_(session), text_(text), rest_(text) {}

  CValue whole() {
    if (text_.size() > kMaxExpressionBytes)
      throw UsageError("an expression may have at most {} bytes", kMaxExpressionBytes);
    const CValue result = sum();
    skipSpaces();
    if (!rest_.empty()) refuse("an operator");
    return result;
  }

 private:
  CValue sum() {
    CValue left = product();
    for (;;) {
      if (take("+")) {
        left = word(left.value + product().value);
      } else if (take("-")) {
        left = word(left.value - product().value);
      } else {
        return left;
      }
    }
  }

  CValue product() {
    CValue left = unary();
    while (take("*")) left = word(left.value * unary().value);
    return left;
  }

  CValue unary() {
    if (take("*")) return dereference(unary());
    if (take("&")) {
      const Address location = unary().location;
      if (location == 0) refuse("a field after &");
      return word(location);
    }
    if (const auto type = takeCast()) return castTo(session_.jvm(), *type, unary().value);
    return postfix(primary());
  }

  CValue dereference(const CValue& pointer) {
    const std::string_view target = pointer.type.target;
    if (target.empty() || target == "void") return word(session_.memory().readWord(pointer.value));
    return elementOf(session_.jvm(), pointer, 0);
  }

  CValue postfix(CValue value) {
    for (;;) {
      if (take("->") || take(".")) {
        value = memberOf(session_.jvm(), value, takeMemberName(value));
      } else if (take("[")) {
        value = elementOf(session_.jvm(), value, sum().value);
        if (!take("]")) refuse("]");
      } else {
        return value;
      }
    }
  }

  CValue primary() {
    if (take("(")) {
      const CValue inner = sum();
      if (!take(")")) refuse(")");
      return inner;
    }
    const bool isFirst = std::exchange(first_, false);
    const std::string_view module = takeModule();
    if (const auto type = takeScope()) return scoped(module, *type, takeName());
    const std::string_view before = rest_;
    const std::string_view name = takeName();
    if (equalsIgnoringCase(name, "vm")) return javaVmPointer();
    const std::optional<uint64_t> number = isFirst ? parseHex(name) : parseCount(name);
    if (!number || !module.empty()) {
      if (const auto symbol = nativeSymbol(session_, module, name)) return *symbol;
      rest_ = before;
      refuse(isFirst ? "a hexadecimal address, 'vm', TYPE::name or a library's symbol"
                     : "a number, with 0x if hexadecimal");
    }
    if (word(*number).value != *number)
      throw UsageError("{:#x} is too large for this 32-bit dump", *number);
    return word(*number);
  }

  /// What the VM describes has a type, so that goes before a symbol of the same name.
  CValue scoped(std::string_view module, std::string_view type, std::string_view name) {
    const auto symbol = [&] {
      return nativeSymbol(session_, module, fmt::format("{}::{}", type, name));
    };
    if (!module.empty() || session_.findJvm() == nullptr)
      if (const auto found = symbol()) return *found;
    try {
      return staticMember(session_.jvm(), type, name);
    } catch (const UsageError&) {
      if (const auto found = symbol()) return *found;
      throw;
    }
  }

  /// The library of "library!symbol", or empty.
  std::string_view takeModule() {
    const std::string_view run = leading([](char each) {
      return isNameCharacter(each) || each == '.' || each == '-' || each == '+';
    });
    if (!rest_.substr(run.size()).starts_with('!')) return {};
    rest_.remove_prefix(run.size() + 1);
    return run;
  }

  CValue javaVmPointer() {
    const Jvm& jvm = session_.jvm();
    if (jvm.traits().anchorType.empty())
      throw UsageError(
          "only OpenJ9 has 'vm'; begin at a static field, as Universe::_collectedHeap");
    return castTo(jvm, jvm.traits().anchorType, jvm.anchor());
  }

  /// "(TYPE*)".
  std::optional<std::string_view> takeCast() {
    const size_t close = rest_.find(')');
    if (!rest_.starts_with('(') || close == std::string_view::npos) return std::nullopt;
    std::string_view type = rest_.substr(1, close - 1);
    if (!type.ends_with('*') || type.find('(') != std::string_view::npos) return std::nullopt;
    type.remove_suffix(1);
    rest_.remove_prefix(close + 1);
    return type.substr(0, type.find_last_not_of(' ') + 1);
  }

  /// The TYPE of "TYPE::name", which may have dots, slashes and colons of its own.
  std::optional<std::string_view> takeScope() {
    const std::string_view run = leading([](char each) {
      return isNameCharacter(each) || each == '.' || each == '/' || each == ':';
    });
    const size_t scope = run.rfind("::");
    if (scope == std::string_view::npos) return std::nullopt;
    rest_.remove_prefix(scope + 2);
    return run.substr(0, scope);
  }

  // The DDR blob names a member of an anonymous structure "outer.inner".
  std::string_view takeMemberName(const CValue& holder) {
    std::string_view dotted =
        leading([](char each) { return isNameCharacter(each) || each == '.'; });
    for (size_t dot = 0; holder.value != 0 && (dot = dotted.rfind('.')) != std::string_view::npos;
         dotted = dotted.substr(0, dot)) {
      if (std::ranges::count(memberNames(session_.jvm(), holder), dotted) == 0) continue;
      rest_.remove_prefix(dotted.size());
      return dotted;
    }
    return takeName();
  }

  std::string_view takeName() {
    const std::string_view name = leading(isNameCharacter);
    if (name.empty()) refuse("a name or a number");
    rest_.remove_prefix(name.size());
    return name;
  }

  std::string_view leading(bool (*belongs)(char)) {
    skipSpaces();
    return {rest_.begin(), std::ranges::find_if_not(rest_, belongs)};
  }

  bool take(std::string_view token) {
    skipSpaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void skipSpaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size())); }

  CValue word(uint64_t bits) const {
    const unsigned bytes = session_.memory().target().pointerSize;
    const uint64_t value = lowBits(bits, bytes * 8);
    return {{FieldType::Kind::unsignedInteger, bytes}, 0, value, value};
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    throw UsageError("'{}' is no address: expected {} at {}", text_, expected,
                     rest_.empty() ? "its end" : fmt::format("'{}'", rest_));
  }

  Session& session_;
  std::string_view text_;
  std::string_view rest_;
  bool first_ = true;
};

}  // namespace

CValue evaluate(Session& session, std::string_view expression) {
  // An object is often printed, and so pasted, as "java.lang.Object@0x...".
  expression.remove_prefix(expression.rfind('@') + 1);
  return Evaluator(session, expression).whole();
}

Words membersAfter(Session& session, std::string_view path) {
  const std::string_view holder = path.substr(0, path.size() - 2);
  if (path.ends_with("::")) return staticMemberNames(session.jvm(), holder);
  return memberNames(session.jvm(), evaluate(session, holder));
}

}  // namespace jddr
