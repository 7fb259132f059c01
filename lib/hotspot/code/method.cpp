#include "hotspot/code/method.h"

#include <bit>

#include "hotspot/classes/metadata.h"
#include "hotspot/objects/object_format.h"
#include "structures/hotspot/methods.h"

namespace jddr::hotspot::execution {
namespace {

UDATAPointer endOfConstMethod(const ConstMethodPointer& method) {
  return UDATAPointer::cast(method).add(U32::from(method._constMethod_size()));
}

constexpr uint8_t kLineEscape = 0xff;

Address endOfLines(CompressedStream table) {
  while (const uint8_t steps = table.readByte()) {
    if (steps != kLineEscape) continue;
    table.readSigned();
    table.readSigned();
  }
  return table.position();
}

/// 8 aligns its metadata as it does objects.
uint64_t mostPaddingOf(const Context& context) {
  const bool alignsAsObjects = !ClassLoaderDataPointer::_klassesOffset(context);
  return alignsAsObjects ? ObjectFormat(context).alignment : context.wordSize();
}

}  // namespace

Method::Method(const Context& context, Address methodAddress)
    : address(methodAddress), context_(&context) {
  const MethodPointer method(context, address);
  const ConstMethodPointer constMethod = method._constMethod();
  const ConstantPoolPointer pool = constMethod._constants();
  constMethod_ = constMethod.address();
  pool_ = pool.address();
  holder = pool._pool_holder().address();
  cache = pool._cache().address();
  name = constants().utf8(constMethod._name_index().value());
  descriptor = constants().utf8(constMethod._signature_index().value());
  if (!descriptor.starts_with('(')) throw CorruptData(address, "this is not a method");
  code = constMethod.add(1).extent(constMethod._code_size());
  maxLocals = constMethod._max_locals().value();
  flags_ = constMethod._flags().value();

  // AccessFlags wraps one integer, which JDK 25 halved.
  const auto flagBytes = static_cast<unsigned>(AccessFlagsPointer::elementSize(context));
  accessFlags_ = static_cast<uint32_t>(
      context.memory().readUnsigned(method._access_flags().address(), flagBytes));
  if (!code.empty() && maxLocals < constMethod._size_of_parameters().value_or(0))
    throw CorruptData(address, "this method has fewer locals than parameters");
  constexpr uint32_t kNativeOrAbstract = 0x0500;
  if (code.end > endOfConstMethod(constMethod).address() ||
      code.empty() != ((accessFlags_ & kNativeOrAbstract) != 0))
    throw CorruptData(address, "the size of this method's bytecodes is impossible");
}

bool Method::isHidden() const {
  // The bit is not exported. It is the second after the last that is (constMethodFlags.hpp).
  const auto lastExported = ConstMethodFlag::lastExported(*context_);
  return lastExported && (flags_ & *lastExported << 2) != 0;
}

// A byte holds the steps to the next pair: five bits of bci and three of line. Larger and backward
// steps follow an escape. The pairs are in the class file's order, which need not be sorted.
std::optional<int> findLine(CompressedStream table, unsigned bci) {
  std::optional<int> best;
  int64_t bestStart = 0;
  int64_t start = 0;
  int64_t line = 0;
  while (const uint8_t steps = table.readByte()) {
    start += steps == kLineEscape ? table.readSigned() : steps >> 3;
    line += steps == kLineEscape ? table.readSigned() : steps & 7;
    if (start == bci) return static_cast<int>(line);
    if (start < bci && start >= bestStart) {
      bestStart = start;
      best = static_cast<int>(line);
    }
  }
  return best;
}

std::optional<int> Method::lineAt(unsigned bci) const {
  const Address end = tables().start;
  const CompressedStream table(*context_, code.end, end - code.end);
  const bool hasLines = (flags_ & ConstMethodFlag::lineNumbers(*context_)) != 0;
  // Only a few zeros lie between the lines and the tables, so the sizes and the flags must add up.
  const Address padding = hasLines ? endOfLines(table) : code.end;
  if (end - padding >= mostPaddingOf(*context_) ||
      std::ranges::any_of(context_->memory().bytes(padding, end - padding), std::identity()))
    throw CorruptData(address, "the method's size and its tables disagree");
  return hasLines ? findLine(table, bci) : std::nullopt;
}

// The tables are stacked down from the ConstMethod's end, each with its length above it.
Method::Tables Method::tables() const {
  const Context& context = *context_;
  const uint64_t annotations =
      ConstMethodFlag::methodAnnotations(context) | ConstMethodFlag::parameterAnnotations(context) |
      ConstMethodFlag::typeAnnotations(context) | ConstMethodFlag::defaultAnnotations(context);
  auto top = U16Pointer::cast(
      endOfConstMethod({context, constMethod_}).sub(std::popcount(flags_ & annotations)));
  if ((flags_ & ConstMethodFlag::genericSignature(context)) != 0) top = top.sub(1);

  const auto take = [&](uint64_t flag, uint64_t elementBytes) {
    if ((flags_ & flag) == 0) return Table{};
    const U16 count = top.at(-1);
    top = top.sub(1).subOffset(count * elementBytes);
    if (top.address() < code.end)
      throw CorruptData(address, "the method's tables overlap its bytecodes");
    return Table{top.address(), count.value()};
  };
  take(ConstMethodFlag::methodParameters(context),
       MethodParametersElementPointer::elementSize(context));
  take(ConstMethodFlag::checkedExceptions(context),
       CheckedExceptionElementPointer::elementSize(context));
  const Table handlers = take(ConstMethodFlag::exceptionTable(context),
                              ExceptionTableElementPointer::elementSize(context));
  const Table locals = take(ConstMethodFlag::localVariables(context),
                            LocalVariableTableElementPointer::elementSize(context));
  return {handlers, locals, top.address()};
}

LocalVariable Method::local(unsigned slot, unsigned bci) const {
  if ((flags_ & ConstMethodFlag::localVariables(*context_)) == 0) return {};
  const Table table = tables().locals;
  for (unsigned i = 0; i < table.count; ++i) {
    const auto local = LocalVariableTableElementPointer(*context_, table.start).at(i);
    if (local.slot() == slot && bci - local.start_bci() < local.length())
      return {constants().utf8(local.name_cp_index().value()),
              constants().utf8(local.descriptor_cp_index().value())};
  }
  return {};
}

std::vector<ExceptionHandler> Method::handlers() const {
  const Table table = tables().handlers;
  std::vector<ExceptionHandler> handlers;
  for (unsigned i = 0; i < table.count; ++i) {
    const auto entry = ExceptionTableElementPointer(*context_, table.start).at(i);
    handlers.push_back(
        {entry.start_pc().value(), entry.end_pc().value(), entry.handler_pc().value()});
  }
  return handlers;
}

std::vector<uint8_t> Method::bytecodes() const {
  constexpr unsigned kMaxBreakpoints = 100'000;
  const Bytes stored = context_->memory().bytes(code.start, code.size());
  std::vector<uint8_t> bytes(stored.begin(), stored.end());
  const ConstMethodPointer constMethod(*context_, constMethod_);
  auto point = InstanceKlassPointer(*context_, holder)._breakpoints();
  for (unsigned i = 0; point && !point->isNull() && i < kMaxBreakpoints; ++i) {
    const auto bci = static_cast<size_t>(point->_bci().value());
    if (point->_name_index() == constMethod._name_index() &&
        point->_signature_index() == constMethod._signature_index() && bci < bytes.size())
      bytes[bci] = static_cast<uint8_t>(point->_orig_bytecode().value());
    point = point->_next();
  }
  return bytes;
}

std::vector<Address> methodsOf(const Context& context, Address klass) {
  return elementsOf(hotspot::InstanceKlassPointer(context, klass)._methods());
}

}  // namespace jddr::hotspot::execution
