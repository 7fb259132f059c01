#include "analysis/class_selection.h"
#include "base/text.h"
#include "commands/inspect/expression.h"
#include "commands/parsing.h"

namespace jddr {
namespace {

/// Null if `holder` is taken for a Java object.
const Structure* structureAt(const Jvm& jvm, const CValue& holder) {
  const std::string_view type = holder.type.target;
  if (type.empty() || isObjectType(type)) return nullptr;
  const Structure* declared = jvm.context().structures().find(type);
  if (declared == nullptr)
    throw UsageError("{} has no fields; cast it, as in ((TYPE*)ADDRESS)->field", type);
  return &runtimeStructure(jvm.context(), *declared, holder.value);
}

const Class& classWithStatics(const Jvm& jvm, std::string_view name) {
  const std::vector<const Class*> found = selectClasses(jvm.classes(), name);
  if (found.empty())
    throw UsageError("there is no structure or class '{}'{}", name,
                     didYouMean(name, structureNames(jvm)));
  if (found.size() > 1)
    throw UsageError("'{0}' names {1} classes; 'class {0}' lists them", name, found.size());
  return *found.front();
}

// A name in the very case that was typed wins.
std::string chooseMember(const Words& names, std::string_view owner, std::string_view name) {
  if (std::ranges::count(names, name) != 0) return std::string(name);
  for (const std::string& each : names)
    if (equalsIgnoringCase(each, name)) return each;
  throw UsageError("{} has no field '{}'{}", owner, name, didYouMean(name, names));
}

Words namesOfJavaFields(const std::vector<Field>& fields) {
  Words names;
  for (const Field& field : fields) names.push_back(field.name);
  return names;
}

Words namesOfCFields(const Jvm& jvm, const Structure& structure, bool statics) {
  Words names;
  for (const Structure* owner : jvm.context().structures().lineage(structure)) {
    for (const StructureField& field : owner->fields)
      if (field.staticAddress.has_value() == statics) names.emplace_back(field.name);
    if (!statics) continue;
    for (const StructureConstant& constant : owner->constants) names.emplace_back(constant.name);
  }
  return names;
}

CValue javaElementOf(const Jvm& jvm, Address address, uint64_t index) {
  const ObjectReader reader(jvm);
  const Object array = reader.at(address);
  if (!array.klass->isArray())
    throw UsageError("{:#x} is a {}, not an array", address, array.klass->name);
  if (index >= array.length)
    throw UsageError("the array at {:#x} has only {}", address, countOf(array.length, "element"));
  return fromJavaValue(jvm, reader.elements(array, index, 1).at(0), 0);
}

}  // namespace

CValue fromJavaValue(const Jvm& jvm, const JavaValue& java, Address location) {
  using enum FieldType::Kind;
  FieldType type{signedInteger, bytesOf(java.type, jvm.context().wordSize())};
  switch (java.type) {
    case JavaType::reference: type = {pointer, type.bytes, "J9Object"}; break;
    case JavaType::boolean: type.kind = boolean; break;
    case JavaType::character: type.kind = unsignedInteger; break;
    case JavaType::singleFloat:
    case JavaType::doubleFloat: type.kind = floatingPoint; break;
    default: break;
  }
  return {type, location, java.bits, java.bits};
}

CValue castTo(const Jvm& jvm, std::string_view type, uint64_t value) {
  const Context& context = jvm.context();
  const Structure* structure = structureCalled(context, type);
  if (structure == nullptr && context.structures().classify(type).bytes == 0)
    throw UsageError("this VM describes no type '{}'{}", type,
                     didYouMean(type, structureNames(jvm)));
  return {{FieldType::Kind::pointer, context.wordSize(), structure ? structure->name : type},
          0,
          value,
          value};
}

CValue staticMember(const Jvm& jvm, std::string_view type, std::string_view name) {
  const StructureTable& table = jvm.context().structures();
  if (const Structure* structure = table.find(type)) {
    const std::string chosen = chooseMember(namesOfCFields(jvm, *structure, true), type, name);
    if (const auto constant = table.findConstant(*structure, chosen))
      return {{FieldType::Kind::signedInteger, 8}, 0, *constant, *constant};
    return readCValue(jvm.context(), 0, *table.findField(*structure, chosen));
  }
  const Class& klass = classWithStatics(jvm, type);
  const Field& field = *jvm.classes().staticField(
      klass,
      chooseMember(namesOfJavaFields(jvm.classes().fields(klass).statics), klass.name, name));
  return fromJavaValue(jvm, ObjectReader(jvm).read(0, field), field.staticAddress);
}

CValue memberOf(const Jvm& jvm, const CValue& holder, std::string_view name) {
  if (holder.value == 0) throw Unanswerable("the pointer before '{}' is null", name);
  if (const Structure* structure = structureAt(jvm, holder)) {
    const std::string chosen = chooseMember(memberNames(jvm, holder), structure->name, name);
    return readCValue(jvm.context(), holder.value,
                      *jvm.context().structures().findField(*structure, chosen));
  }
  const ObjectReader reader(jvm);
  const Object object = reader.at(holder.value);
  const Field& field = *jvm.classes().instanceField(
      *object.klass, chooseMember(memberNames(jvm, holder), object.klass->name, name));
  return fromJavaValue(jvm, reader.read(object.address, field), object.address + field.offset);
}

CValue elementOf(const Jvm& jvm, const CValue& array, uint64_t index) {
  const std::string_view element = array.type.target;
  if (element.empty() || isObjectType(element)) return javaElementOf(jvm, array.value, index);
  const unsigned stride = jvm.context().structures().classify(element).bytes;
  if (stride == 0) throw UsageError("the size of {} is unknown; cast it first", element);
  return readCValue(jvm.context(), array.value, {"an element", element, index * stride});
}

Words staticMemberNames(const Jvm& jvm, std::string_view type) {
  if (const Structure* structure = jvm.context().structures().find(type))
    return namesOfCFields(jvm, *structure, true);
  return namesOfJavaFields(jvm.classes().fields(classWithStatics(jvm, type)).statics);
}

Words memberNames(const Jvm& jvm, const CValue& holder) {
  if (const Structure* structure = structureAt(jvm, holder))
    return namesOfCFields(jvm, *structure, false);
  return namesOfJavaFields(
      jvm.classes().fields(*jvm.objects().objectAt(holder.value).klass).instance);
}

}  // namespace jddr
