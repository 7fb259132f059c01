#pragma once

#include <string_view>

#include "jvm/classes.h"

namespace jddr {

/// A field of one of the JDK's classes, static or not, that every release has.
struct JavaField {
  std::string_view owner;  ///< The class that has it. Empty where several classes do.
  std::string_view name;
  std::string_view alias = {};  ///< Its name in other releases, or in the other VM's library.
};

/// One that some releases lack. A damaged name looks the same, so its reader must have other
/// evidence of the release, or an answer that does not depend on it.
struct OptionalJavaField {
  JavaField field;
};

/// The field in `klass`, which a subclass's field of that name does not hide. Throws CorruptData,
/// with the names, if `klass` does not extend the owner or a required field is missing.
const Field& fieldOf(const Classes& classes, const Class& klass, const JavaField& field);
const Field* fieldOf(const Classes& classes, const Class& klass, const OptionalJavaField& field);

/// One of the JDK's classes; null if it is not loaded. Throws CorruptData if it seems to be loaded
/// under a damaged name.
const Class* findJdkClass(const Classes& classes, std::string_view name);

/// Whether a field of a java.lang.ref.Reference leaves its target free to be collected.
bool isWeakField(const Field& field);
bool isReferent(const Field& field);
/// The link of a Reference that has been enqueued, in HotSpot's library.
bool isQueueLink(const Field& field);

/// Throws CorruptData, with the name, if damage would keep the functions above from knowing a
/// field.
void checkReferenceClasses(const Classes& classes);

}  // namespace jddr
