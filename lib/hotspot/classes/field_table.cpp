
#include "hotspot/classes/class_list.h"
#include "hotspot/classes/metadata.h"
#include "hotspot/compressed_stream.h"

namespace jddr::hotspot {
namespace {

constexpr uint32_t kStaticAccess = 0x0008;
// JVM_ACC_FIELD_INTERNAL and JVM_ACC_FIELD_HAS_GENERIC_SIGNATURE, which 8 does not export.
constexpr uint32_t kInjectedAccess = 0x0400;
constexpr uint32_t kHasGenericSignature = 0x0800;

struct FieldRecord {
  uint32_t nameIndex = 0;
  uint32_t signatureIndex = 0;
  uint32_t offset = 0;
  uint32_t accessFlags = 0;
  bool injected = false;
};

/// An injected field is named from the VM's own symbols, not from the constant pool.
std::string_view fieldSymbol(const InstanceKlassPointer& klass, uint32_t index, bool injected) {
  if (!injected) return symbolAt(klass._constants(), index);
  if (index >= FieldInfo::SID_LIMIT(klass.context()))
    throw CorruptData(klass.address(), "the VM has no symbol {}", index);
  return textOf(SymbolPointer::vmSymbols(klass.context()).at(index));
}

DeclaredField resolveField(const InstanceKlassPointer& klass, const FieldRecord& record) {
  return {fieldSymbol(klass, record.nameIndex, record.injected),
          fieldSymbol(klass, record.signatureIndex, record.injected), record.offset,
          (record.accessFlags & kStaticAccess) != 0, record.injected};
}

/// Until 17: six shorts a field, then one for each generic signature.
std::vector<DeclaredField> readFieldArray(const InstanceKlassPointer& klass,
                                          const ShortArrayPointer& array) {
  const Context& context = klass.context();
  const uint64_t slots = std::max<uint64_t>(FieldInfo::field_slots(context), 1);
  std::vector<DeclaredField> fields;
  uint64_t end = array._length().as<uint32_t>();
  for (uint64_t first = 0; first + slots <= end; first += slots) {
    const auto slot = [&](uint64_t index) -> uint32_t {
      return array._data().at(first + index).value();
    };
    const U32 packed = slot(FieldInfo::high_packed_offset(context)) << 16 |
                       slot(FieldInfo::low_packed_offset(context));
    const FieldRecord record{
        slot(FieldInfo::name_index_offset(context)),
        slot(FieldInfo::signature_index_offset(context)),
        (packed >> FieldInfo::FIELDINFO_TAG_SIZE(context)).as<uint32_t>(),
        slot(FieldInfo::access_flags_offset(context)),
        (slot(FieldInfo::access_flags_offset(context)) & kInjectedAccess) != 0};
    if ((record.accessFlags & kHasGenericSignature) != 0) --end;
    fields.push_back(resolveField(klass, record));
  }
  if (fields.size() < klass._java_fields_count().value_or(0))
    throw CorruptData(klass.address(), "its table of fields is cut short");
  return fields;
}

/// Since 21: oops/fieldInfo.hpp.
std::vector<DeclaredField> readFieldStream(const InstanceKlassPointer& klass,
                                           const ByteArrayPointer& array) {
  const Context& context = klass.context();
  CompressedStream stream(context, array._data().address(), array._length().as<uint32_t>());
  uint64_t count = stream.readUnsigned();
  count += stream.readUnsigned();
  std::vector<DeclaredField> fields;
  while (fields.size() < count) {
    FieldRecord record{stream.readUnsigned(), stream.readUnsigned(), stream.readUnsigned(),
                       stream.readUnsigned()};
    const U32 flags = stream.readUnsigned();
    record.injected = (flags >> FieldInfo::injected(context)).anyBitsIn(1);
    for (const uint64_t bit : {FieldInfo::initialized(context), FieldInfo::generic(context),
                               FieldInfo::contended(context)})
      if ((flags >> bit).anyBitsIn(1)) stream.readUnsigned();
    fields.push_back(resolveField(klass, record));
  }
  return fields;
}

}  // namespace

std::vector<DeclaredField> readFieldTable(const InstanceKlassPointer& klass) {
  const auto stream = klass._fieldinfo_stream();
  const auto array = klass._fields();
  if (!stream && !array)
    throw Unanswerable("this VM describes its classes' fields in a way that is unknown");
  // Either table is null while the class is being parsed.
  if (klass._init_state() < InstanceKlassPointer::loaded(klass.context()) &&
      (stream ? stream->isNull() : array->isNull()))
    return {};
  return stream ? readFieldStream(klass, *stream) : readFieldArray(klass, *array);
}

}  // namespace jddr::hotspot
