#include <utility>

#include "support/hotspot/hotspot_vm.h"

// The part of HotSpotVm that writes class metadata.
namespace jddr::test::hotspot {
namespace {

constexpr uint32_t kVmSymbols = 32;

/// With no byte 0, as since 20.
void appendUnsigned5(std::string& stream, uint64_t value) {
  for (int count = 1; value >= 191 && count < 5; ++count) {
    value -= 191;
    stream += static_cast<char>(192 + value % 64);
    value /= 64;
  }
  stream += static_cast<char>(value + 1);
}

unsigned bytesOfField(const std::string& descriptor, unsigned slotBytes) {
  const std::map<char, unsigned> primitives = {{'Z', 1}, {'B', 1}, {'C', 2}, {'S', 2},
                                               {'I', 4}, {'F', 4}, {'J', 8}, {'D', 8}};
  return primitives.contains(descriptor[0]) ? primitives.at(descriptor[0]) : slotBytes;
}

uint32_t arrayLayoutHelper(uint32_t tag, uint64_t base, unsigned basicType, unsigned elementBytes) {
  return tag << 24 | static_cast<uint32_t>(base) << 16 | basicType << 8 |
         static_cast<uint32_t>(std::countr_zero(elementBytes));
}

}  // namespace

void HotSpotVm::describeClasses() {
  const std::string oop = options.older ? "oop" : "OopHandle";
  tables.type("Symbol", "u2 _length; u1 _body");
  tables.type("Array<int>", "int _length");
  tables.type("Array<u1>", "hidden int _length; u1 _data");
  tables.type("Array<u2>", "hidden int _length; u2 _data");
  tables.type("Array<Klass*>", "int _length; Klass* _data");
  tables.type("Klass",
              "hidden void* vtable; jint _layout_helper; Symbol* _name; Klass* _super; "
              "Klass* _subklass; Klass* _next_sibling; u2 _access_flags; "
              "ClassLoaderData* _class_loader_data; " +
                  oop + " _java_mirror" + (options.older ? "" : "; Klass* _next_link"));
  tables.type("InstanceKlass : Klass",
              "ConstantPool* _constants; Klass* _array_klasses; u1 _init_state; "
              "u1 _reference_type; Array<Method*>* _methods; Array<Klass*>* _local_interfaces");
  tables.type("ArrayKlass : Klass", "Klass* _higher_dimension");
  tables.type("ObjArrayKlass : ArrayKlass", "Klass* _element_klass");
  tables.type("ConstantPool", "ConstantPoolCache* _cache; int _length; u2 _source_file_name_index");
  tables.type("ClassLoaderData", oop + " _class_loader; ClassLoaderData* _next");
  tables.type("ClassLoaderDataGraph", "static ClassLoaderData* _head");
  tables.type("java_lang_Class",
              "static int _klass_offset; static int _oop_size_offset; "
              "static int _static_oop_field_count_offset");
  tables.constants("Klass::_lh_", {{"instance_slow_path_bit", 1},
                                   {"array_tag_shift", 30},
                                   {"array_tag_obj_value", -2},
                                   {"header_size_shift", 16},
                                   {"header_size_mask", 255},
                                   {"log2_element_size_shift", 0},
                                   {"log2_element_size_mask", 63}});
  tables.constants("", {{"InstanceKlass::loaded", 1}, {"vmSymbols::SID_LIMIT", kVmSymbols}});
  if (options.older) {
    tables.type("InstanceKlass", "Array<u2>* _fields; u2 _java_fields_count");
    tables.type("Universe", "static Klass* _intArrayKlassObj");
    tables.constants("FieldInfo::", {{"access_flags_offset", 0},
                                     {"name_index_offset", 1},
                                     {"signature_index_offset", 2},
                                     {"low_packed_offset", 4},
                                     {"high_packed_offset", 5},
                                     {"field_slots", 6}});
    tables.constants("", {{"FIELDINFO_TAG_SIZE", 2}});
  } else {
    tables.type("InstanceKlass", "Array<u1>* _fieldinfo_stream");
    tables.type("ClassLoaderData", "Klass* _klasses");
    tables.constants("FieldInfo::FieldFlags::_ff_",
                     {{"initialized", 0}, {"injected", 1}, {"generic", 2}, {"contended", 4}});
  }
  const std::string owner = options.older ? "vmSymbols" : "Symbol";
  const std::string symbols = options.older ? "_symbols[0]" : "_vm_symbols[0]";
  tables.type(owner, "static Symbol* " + symbols);
  vmSymbols_ = tables.offsetOf(owner + "::" + symbols);
  image.allocate(kVmSymbols * wordBytes());
}

void HotSpotVm::defineCoreClasses() {
  bootLoader_ = tables.make("ClassLoaderData");
  tables.setStatic("ClassLoaderDataGraph::_head", bootLoader_);
  const Address object = defineClass("java/lang/Object");
  const Address mirrors =
      defineClass("java/lang/Class",
                  {{.name = "klass", .descriptor = wordBytes() == 8 ? "J" : "I", .injected = true},
                   {.name = "oop_size", .descriptor = "I", .injected = true},
                   {.name = "static_oop_field_count", .descriptor = "I", .injected = true}});
  for (const std::string field : {"klass", "oop_size", "static_oop_field_count"})
    tables.setStatic("java_lang_Class::_" + field + "_offset", offsetOf(mirrors, field));
  makeMirror(object, {});
  definePrimitiveArray("[B", 1, 8);
  definePrimitiveArray("[J", 8, 11);
  const Address ints = definePrimitiveArray("[I", 4, 10);
  defineArrayOf(object);
  if (options.older) {
    tables.setStatic("Universe::_intArrayKlassObj", ints);
  } else {
    defineClass("jdk/internal/vm/FillerObject");
    definePrimitiveArray("[Ljdk/internal/vm/FillerElement;", 4, 10);
    if (options.earlyFillerName) definePrimitiveArray("Ljdk/internal/vm/FillerArray;", 4, 10);
  }
}

Address HotSpotVm::makeSymbol(const std::string& text) {
  const Address symbol = tables.make("Symbol", text.size());
  tables.set(symbol, "Symbol::_length", text.size());
  image.writeBytes(symbol + tables.offsetOf("Symbol::_body"), text);
  return symbol;
}

uint64_t HotSpotVm::oopOrHandle(Address object) {
  if (options.older) return object;
  const Address slot = image.allocate(8);
  image.writeWord(slot, object);
  return slot;
}

Address HotSpotVm::makeKlass(const std::string& type, const KlassRecord& record,
                             uint32_t layoutHelper) {
  const Address klass = tables.make(type);
  classes_[klass] = record;
  classesByName_[record.name] = klass;
  tables.set(klass, "Klass::_name", makeSymbol(record.name));
  tables.set(klass, "Klass::_layout_helper", layoutHelper);
  tables.set(klass, "Klass::_super", record.super);
  tables.set(klass, "Klass::_class_loader_data", bootLoader_);
  if (!options.older) {
    tables.set(klass, "Klass::_next_link", std::exchange(lastKlass_, klass));
    tables.set(bootLoader_, "ClassLoaderData::_klasses", klass);
  }
  if (record.super != 0 && type != "ObjArrayKlass") {
    tables.set(klass, "Klass::_next_sibling",
               std::exchange(classes_.at(record.super).lastSubclass, klass));
    tables.set(record.super, "Klass::_subklass", klass);
  }
  return klass;
}

Address HotSpotVm::defineClass(const std::string& name, const std::vector<FieldSpec>& fields,
                               Address super) {
  if (super == 0 && !classes_.empty()) super = classNamed("java/lang/Object");
  KlassRecord record{.name = name,
                     .super = super,
                     .fieldsEnd = super == 0 ? headerBytes() : classes_.at(super).fieldsEnd};
  for (const FieldSpec& field : fields) {
    if (field.isStatic) continue;
    const unsigned bytes = bytesOfField(field.descriptor, slotBytes());
    record.offsets[field.name] = alignUp(record.fieldsEnd, bytes);
    record.fieldsEnd = record.offsets[field.name] + bytes;
  }
  record.bytes = alignUp(record.fieldsEnd, options.alignment);
  // The low bit says that allocation takes the slow path.
  const Address klass =
      makeKlass("InstanceKlass", record, static_cast<uint32_t>(record.bytes | (fields.size() % 2)));
  tables.set(klass, "InstanceKlass::_init_state", 4);
  if (super != 0) makeMirror(klass, fields);
  writeFields(klass, fields);
  return klass;
}

Address HotSpotVm::definePrimitiveArray(const std::string& name, unsigned elementBytes,
                                        unsigned basicType) {
  const uint64_t base = arrayBase(elementBytes);
  const Address klass =
      makeKlass("ArrayKlass", {name, classNamed("java/lang/Object"), base, elementBytes},
                arrayLayoutHelper(0xC0, base, basicType, elementBytes));
  makeMirror(klass, {});
  return klass;
}

Address HotSpotVm::defineArrayOf(Address elementClass) {
  const KlassRecord element = classes_.at(elementClass);
  const bool nested = element.elementBytes != 0;
  const uint64_t base = arrayBase(slotBytes());
  const Address klass = makeKlass("ObjArrayKlass",
                                  {nested ? "[" + element.name : "[L" + element.name + ";",
                                   classNamed("java/lang/Object"), base, slotBytes()},
                                  arrayLayoutHelper(0x80, base, 12, slotBytes()));
  tables.set(klass, "ObjArrayKlass::_element_klass", elementClass);
  tables.set(elementClass,
             nested ? "ArrayKlass::_higher_dimension" : "InstanceKlass::_array_klasses", klass);
  makeMirror(klass, {});
  return klass;
}

uint64_t HotSpotVm::offsetOf(Address klass, const std::string& field) const {
  return classes_.at(klass).offsets.at(field);
}

/// Static references come first, and `fields` must list them so.
void HotSpotVm::makeMirror(Address klass, const std::vector<FieldSpec>& fields) {
  const Address mirrors = classNamed("java/lang/Class");
  KlassRecord& record = classes_.at(klass);
  uint64_t end = classes_.at(mirrors).bytes;
  uint32_t references = 0;
  for (const FieldSpec& field : fields) {
    if (!field.isStatic) continue;
    const unsigned bytes = bytesOfField(field.descriptor, slotBytes());
    record.offsets[field.name] = alignUp(end, bytes);
    end = record.offsets[field.name] + bytes;
    references += field.descriptor.size() > 1 ? 1 : 0;
  }
  record.mirror = place(oldArea, mirrors, end, 0);
  image.writeWord(record.mirror + offsetOf(mirrors, "klass"), klass);
  image.write(record.mirror + offsetOf(mirrors, "oop_size"), allocations.back().bytes / wordBytes(),
              4);
  image.write(record.mirror + offsetOf(mirrors, "static_oop_field_count"), references, 4);
  tables.set(klass, "Klass::_java_mirror", oopOrHandle(record.mirror));
}

void HotSpotVm::writeFields(Address klass, const std::vector<FieldSpec>& fields) {
  const Address pool = tables.make("ConstantPool", (2 * fields.size() + 1) * wordBytes());
  tables.set(pool, "ConstantPool::_length", 2 * fields.size() + 1);
  tables.set(klass, "InstanceKlass::_constants", pool);
  uint32_t poolCount = 1;
  const auto intern = [&](const FieldSpec& field, const std::string& text) -> uint64_t {
    const uint32_t index = field.injected ? vmSymbolCount_++ : poolCount++;
    const Address first = field.injected ? vmSymbols_ : pool + tables.sizeOf("ConstantPool");
    image.writeWord(first + index * wordBytes(), makeSymbol(text));
    return index;
  };
  const auto injected = static_cast<uint64_t>(std::ranges::count_if(fields, &FieldSpec::injected));
  std::vector<uint64_t> numbers;
  if (!options.older) numbers = {fields.size() - injected, injected};
  for (const FieldSpec& field : fields) {
    const uint64_t name = intern(field, field.name);
    const uint64_t descriptor = intern(field, field.descriptor);
    const uint64_t offset = offsetOf(klass, field.name);
    const uint64_t access = field.isStatic ? 8 : 0;
    if (options.older) {
      numbers.insert(numbers.end(),
                     {access | (field.generic ? 0x800 : 0) | (field.injected ? 0x400 : 0), name,
                      descriptor, 0, (offset << 2 | 1) & 0xFFFF, offset >> 14});
    } else {
      numbers.insert(numbers.end(), {name, descriptor, offset, access,
                                     (field.injected ? 2U : 0U) | (field.generic ? 4U : 0U)});
      if (field.generic) numbers.push_back(descriptor);
    }
  }
  if (options.older) {
    numbers.resize(
        numbers.size() + static_cast<size_t>(std::ranges::count_if(fields, &FieldSpec::generic)),
        1);
    const Address array = tables.make("Array<u2>", numbers.size() * 2);
    tables.set(array, "Array<int>::_length", numbers.size());
    for (size_t i = 0; i < numbers.size(); ++i)
      tables.set(array + 2 * i, "Array<u2>::_data", numbers[i]);
    tables.set(klass, "InstanceKlass::_fields", array);
    tables.set(klass, "InstanceKlass::_java_fields_count", fields.size() - injected);
    return;
  }
  std::string stream;
  for (const uint64_t number : numbers) appendUnsigned5(stream, number);
  const Address array = tables.make("Array<u1>", stream.size());
  tables.set(array, "Array<int>::_length", stream.size());
  image.writeBytes(array + tables.offsetOf("Array<u1>::_data"), stream);
  tables.set(klass, "InstanceKlass::_fieldinfo_stream", array);
}

}  // namespace jddr::test::hotspot
