#include "jdk/java_field.h"

namespace jddr {
namespace {

constexpr std::string_view kReferenceClass = "java.lang.ref.Reference";
constexpr JavaField kReferent{kReferenceClass, "referent"};
// OpenJ9's library has neither of these. HotSpot's collectors chain the references that they have
// met through the second.
constexpr JavaField kQueueLink{kReferenceClass, "next"}, kDiscovered{kReferenceClass, "discovered"};

bool isDeclaredAs(const Field& field, const JavaField& declared) {
  return field.name == declared.name && field.declarer->name == declared.owner;
}

}  // namespace

bool isWeakField(const Field& field) {
  return isReferent(field) || isDeclaredAs(field, kDiscovered);
}

bool isReferent(const Field& field) { return isDeclaredAs(field, kReferent); }
bool isQueueLink(const Field& field) { return isDeclaredAs(field, kQueueLink); }

void checkReferenceClasses(const Classes& classes) {
  const Class* reference = findJdkClass(classes, kReferenceClass);
  if (reference == nullptr) return;
  fieldOf(classes, *reference, kReferent);
  if (fieldOf(classes, *reference, OptionalJavaField{kQueueLink}) != nullptr)
    fieldOf(classes, *reference, kDiscovered);
  if (fieldOf(classes, *reference, OptionalJavaField{kDiscovered}) != nullptr)
    fieldOf(classes, *reference, kQueueLink);
  findJdkClass(classes, "java.lang.ref.FinalReference");  // Its referent may outlive its death.
}

}  // namespace jddr
