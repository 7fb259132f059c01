#include "support/fake_jvm.h"

#include <stdexcept>

namespace jddr::test {
namespace {

constexpr Address kFakeClassBase = 0x7000'0000;

JavaType fakeElementType(std::string_view elementName) {
  for (const char letter : std::string_view("ZBCSIJFD"))
    if (nameOf(JavaType{letter}) == elementName) return JavaType{letter};
  return JavaType::reference;
}

}  // namespace

FakeJvm::FakeJvm(uint64_t heapBytes) : heapEnd_(kHeapBase + heapBytes) {
  image.map({kHeapBase, heapEnd_});
  startRegion("old");
  defineClass("java.lang.Object", {}, "");
  defineClass("java.lang.Class");
  classes.front().mirror = newObject("java.lang.Class");
  defineClass("java.lang.Object[]");
  defineClass("byte[]");
  defineClass("java.lang.String", {{"value", "[B"}, {"coder", "B"}});
}

Class& FakeJvm::defineClass(const std::string& name, const std::vector<FieldSpec>& fields,
                            const std::string& superName) {
  const auto index = static_cast<uint32_t>(classes.size());
  Class defined{.address = kFakeClassBase + index * 0x100,
                .name = name,
                .loader = kBootLoader,
                .index = index};
  uint32_t offset = kHeaderBytes;
  if (!superName.empty()) {
    const Class& super = klass(superName);
    defined.superAddress = super.address;
    defined.strength = super.strength;
    offset = super.instanceBytes;
  }
  std::vector<Field>& declared = declaredFields.emplace_back();
  for (const FieldSpec& spec : fields) {
    const JavaType type = typeOfDescriptor(spec.descriptor);
    Field field{spec.name, spec.descriptor, type, 0, bytesOf(type, 8)};
    if (spec.isStatic) {
      field.staticAddress = image.allocate(8);
    } else {
      field.offset = static_cast<uint32_t>(alignUp(offset, field.bytes));
      offset = field.offset + field.bytes;
    }
    declared.push_back(field);
  }
  if (name.ends_with("[]")) {
    const std::string element = name.substr(0, name.size() - 2);
    defined.elementType = fakeElementType(element);
    const bool ofObjects = defined.elementType == JavaType::reference;
    defined.kind = ofObjects ? ClassKind::objectArray : ClassKind::primitiveArray;
    if (ofObjects) defined.componentAddress = klass(element).address;
  } else {
    defined.instanceBytes = static_cast<uint32_t>(alignUp(offset, 8));
  }
  classes.push_back(defined);
  if (index > 0) classes.back().mirror = newObject("java.lang.Class");
  return classes.back();
}

Class& FakeJvm::klass(std::string_view name) {
  for (auto each = classes.rbegin(); each != classes.rend(); ++each)
    if (each->name == name) return *each;
  throw std::out_of_range("no class " + std::string(name));
}

Address FakeJvm::allocate(uint32_t classNumber, uint32_t length, uint64_t bytes) {
  const Address address = top_;
  top_ += alignUp(bytes, 8);
  if (top_ > heapEnd_) throw std::out_of_range("the fake heap is full");
  image.write(address, classNumber, 4);
  image.write(address + 4, length, 4);
  classOfObject_[address] = classNumber - kFakeFirstClassNumber;
  Region& region = regions.back();
  region.range.end = alignUp(top_, 4096);
  region.spans = {{{region.range.start, top_}}};
  return address;
}

Address FakeJvm::newObject(std::string_view className) {
  const Class& type = klass(className);
  return allocate(kFakeFirstClassNumber + type.index, 0, type.instanceBytes);
}

Address FakeJvm::newArray(std::string_view className, uint32_t length) {
  const Class& type = klass(className);
  return allocate(kFakeFirstClassNumber + type.index, length,
                  kHeaderBytes + uint64_t{length} * bytesOf(type.elementType, 8));
}

Address FakeJvm::newString(std::string_view latin1) {
  const Address string = newObject("java.lang.String");
  const Address value = newArray("byte[]", static_cast<uint32_t>(latin1.size()));
  image.writeBytes(value + kHeaderBytes, latin1);
  set(string, "value", value);
  return string;
}

Address FakeJvm::addHole(uint32_t bytes) { return allocate(kFakeHole, bytes, bytes); }

void FakeJvm::startRegion(const std::string& kind) {
  top_ = regions.empty() ? kHeapBase : regions.back().range.end;
  regions.push_back({.range = {top_, top_ + 4096}, .kind = kind});
}

const Field& FakeJvm::findField(const Class& klass, std::string_view name) const {
  for (const Field& field : declaredFields[klass.index])
    if (field.name == name) return field;
  if (klass.superAddress == 0) throw std::out_of_range("no field " + std::string(name));
  return findField(classes[(klass.superAddress - kFakeClassBase) / 0x100], name);
}

void FakeJvm::set(Address object, std::string_view field, uint64_t value) {
  const Field& found = findField(classes.at(classOfObject_.at(object)), field);
  image.write(object + found.offset, value, found.bytes);
}

void FakeJvm::setStatic(std::string_view className, std::string_view field, uint64_t value) {
  const Field& found = findField(klass(className), field);
  image.write(found.staticAddress, value, found.bytes);
}

void FakeJvm::setElement(Address array, uint64_t index, uint64_t value) {
  const unsigned bytes = bytesOf(classes.at(classOfObject_.at(array)).elementType, 8);
  image.write(array + kHeaderBytes + index * bytes, value, bytes);
}

}  // namespace jddr::test
