#include "hotspot/code/compiled_method.h"

#include "hotspot/compressed_stream.h"
#include "structures/hotspot/code_cache.h"

namespace jddr::hotspot::execution {
namespace {

constexpr size_t kMaxInliningDepth = 1000;

uint32_t reverseBits(uint32_t value) {
  uint32_t reversed = 0;
  for (int i = 0; i < 32; ++i, value >>= 1) reversed = reversed << 1 | (value & 1);
  return reversed;
}

ScopeValue decodeLocation(const Context& context, uint64_t location) {
  using Kind = ScopeValue::Kind;
  const uint64_t type = location & DebugLocation::typeMask(context);
  if (type == DebugLocation::invalid(context)) return {};
  const bool inRegister = (location & DebugLocation::whereMask(context)) != 0;
  const uint64_t number = location >> (DebugLocation::offsetShift(context) % 32);
  const Place place{inRegister, inRegister ? number : number * 4};
  if (type == DebugLocation::oop(context)) return {Kind::reference, place};
  if (type == DebugLocation::narrowOop(context)) return {Kind::narrowReference, place};
  const bool isLong = type == DebugLocation::longInteger(context) ||
                      type == DebugLocation::doubleFloat(context) ||
                      type == DebugLocation::intInLong(context);
  return {Kind::primitive, place, isLong ? 8U : 4U};
}

// The tags are not exported; they are those of code/debugInfo.cpp.
ScopeValue decodeScopeValue(const Context& context, CompressedStream& stream, Address constants) {
  using Kind = ScopeValue::Kind;
  enum Tag { kLocation, kInt, kOop, kLong, kDouble, kObjectId = 6, kMarker = 8 };
  switch (const uint32_t tag = stream.readUnsigned()) {
    case kLocation: return decodeLocation(context, stream.readUnsigned());
    case kInt:
      return {.kind = Kind::primitiveConstant,
              .constant = static_cast<uint32_t>(stream.readSigned())};
    case kOop: {
      const uint64_t index = stream.readUnsigned();
      return {
          .kind = Kind::referenceConstant,
          .constant = index == 0 ? 0 : UDATAPointer(context, constants).add(index - 1).address()};
    }
    case kLong: {
      const uint64_t low = static_cast<uint32_t>(stream.readSigned());
      const uint64_t high = static_cast<uint32_t>(stream.readSigned());
      return {.kind = Kind::primitiveConstant, .constant = high << 32 | low};
    }
    case kDouble: {
      // Each half has its bits reversed, which makes common values short.
      const uint64_t high = reverseBits(stream.readUnsigned());
      const uint64_t low = reverseBits(stream.readUnsigned());
      return {.kind = Kind::primitiveConstant, .constant = high << 32 | low};
    }
    case kObjectId: stream.readUnsigned(); return {};
    case kMarker: return {};
    default: throw CorruptData(constants, "a compiled frame's value has tag {}", tag);
  }
}

}  // namespace

CompiledMethod::CompiledMethod(const Context& context, const CodeBlob& blob)
    : context_(context), blob_(blob) {
  const NMethodPointer header(context, blob.address());
  const auto at = [&](I32 offset) { return header.addOffset(offset).address(); };
  method_ = header._method().address();
  if (const auto immutable = header._immutable_data()) {
    // JDK 23 moved the debugging information out of the code cache, and 25 the metadata.
    const auto movable = header._mutable_data();
    metadata_ =
        movable
            ? movable->addOffset(header._relocation_size()).address()
            : VoidPointer(context, blob.code.end).addOffset(header._metadata_offset()).address();
    constants_ = {blob.code.end, movable ? blob.range.end : metadata_};
    scopes_ = immutable->addOffset(header._scopes_data_offset()).address();
    records_ = {immutable->addOffset(header._scopes_pcs_offset()).address(), scopes_};
    return;
  }
  metadata_ = at(header._metadata_offset());
  constants_ = {at(header._oops_offset()), metadata_};
  const auto begin = header._scopes_data_begin();
  scopes_ = begin ? begin->address() : at(header._scopes_data_offset());
  records_ = {at(header._scopes_pcs_offset()), at(header._dependencies_offset())};
}

std::optional<Address> CompiledMethod::originalPcSlot(Address pc, Address sp) const {
  const NMethodPointer header(context_, blob_.address());
  const auto isHandler = [&](std::optional<VoidPointer> begin, std::optional<I32> offset) {
    return begin ? begin->address() == pc : offset && header.addOffset(*offset).address() == pc;
  };
  const auto begin = header._deopt_handler_begin();
  if (!isHandler(begin, begin ? std::nullopt : std::optional(header._deopt_handler_offset())) &&
      !isHandler(header._deopt_mh_handler_begin(), header._deopt_mh_handler_offset()))
    return std::nullopt;
  return VoidPointer(context_, sp).addOffset(header._orig_pc_offset()).address();
}

std::optional<CompiledMethod::Record> CompiledMethod::recordFrom(Address pc) const {
  if (records_.empty()) return std::nullopt;
  const PcDescPointer first(context_, records_.start);
  const uint64_t count = records_.size() / first.structureSize();
  const auto offsetAt = [&](uint64_t i) { return first.at(i)._pc_offset().value(); };
  const VoidPointer code(context_, blob_.code.start);
  const int64_t wanted = (VoidPointer(context_, pc) - code).value();
  for (uint64_t i = firstAtLeast(count, wanted, offsetAt); i < count; ++i) {
    const auto scope = static_cast<uint32_t>(first.at(i)._scope_decode_offset().value());
    if (scope != 0) return Record{code.addOffset(first.at(i)._pc_offset()).address(), scope};
  }
  return std::nullopt;
}

bool CompiledMethod::describes(Address pc) const {
  const auto record = recordFrom(pc);
  return record && record->pc == pc;
}

std::vector<Scope> CompiledMethod::scopesAt(Address pc) const {
  const auto record = recordFrom(pc);
  if (!record) return {{.method = method_, .bci = -1}};
  std::vector<Scope> scopes;
  for (uint32_t position = record->scope; position != 0;) {
    if (scopes.size() == kMaxInliningDepth)
      throw CorruptData(blob_.address(), "a compiled method's scopes form a cycle");
    CompressedStream stream(context_, scopes_ + position);
    position = stream.readUnsigned();
    Scope& scope = scopes.emplace_back();
    const uint64_t methodNumber = stream.readUnsigned();  // From 1.
    scope.method = PointerPointer(context_, metadata_).add(methodNumber - 1).at(0).address();
    scope.bci = static_cast<int>(stream.readUnsigned() - 1);
    scope.locals = stream.readUnsigned();
    scope.operands = stream.readUnsigned();
    scope.monitors = stream.readUnsigned();
  }
  return scopes;
}

std::vector<ScopeValue> CompiledMethod::values(uint32_t position) const {
  if (position == 0) return {};
  CompressedStream stream(context_, scopes_ + position);
  std::vector<ScopeValue> values(U32(stream.readUnsigned()).as<uint16_t>());
  for (ScopeValue& value : values) value = decodeScopeValue(context_, stream, constants_.start);
  return values;
}

std::vector<ScopeValue> CompiledMethod::lockedObjects(uint32_t position) const {
  if (position == 0) return {};
  CompressedStream stream(context_, scopes_ + position);
  std::vector<ScopeValue> objects;
  for (unsigned left = U32(stream.readUnsigned()).as<uint16_t>(); left > 0; --left) {
    stream.readUnsigned();  // The BasicLock's location.
    const ScopeValue object = decodeScopeValue(context_, stream, constants_.start);
    const bool eliminated = stream.readByte() != 0;
    if (!eliminated) objects.push_back(object);
  }
  return objects;
}

}  // namespace jddr::hotspot::execution
