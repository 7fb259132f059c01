#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/diagnostics.h"
#include "jvm/java_type.h"

namespace jddr {

/// Far above any real hierarchy. A longer chain is a cycle in a damaged dump.
constexpr size_t kMaxSuperclasses = 1024;

enum class ClassKind { instance, objectArray, primitiveArray };
/// Which kind of java.lang.ref.Reference a class is, if any.
enum class ReferenceStrength { none, soft, weak, finalizer, phantom };
/// An archived class is in the CDS archive and was never loaded, yet archived objects may be of it.
enum class ClassState { loaded, unloading, replaced, archived };

struct Class {
  Address address = 0;  ///< The J9Class or Klass.
  std::string name;     ///< As in Java source: "java.util.HashMap$Node[]".
  ClassKind kind = ClassKind::instance;
  JavaType elementType = JavaType::reference;
  ReferenceStrength strength = ReferenceStrength::none;
  ClassState state = ClassState::loaded;
  Address superAddress = 0;
  Address componentAddress = 0;  ///< An object array's element class.
  Address loader = 0;            ///< Loader::address.
  Address mirror = 0;            ///< Its java.lang.Class object.
  uint32_t instanceBytes = 0;    ///< With the header and alignment; 0 for an array.

  // Set by Classes.
  uint32_t index = 0;
  const Class* super = nullptr;

  bool isArray() const { return kind != ClassKind::instance; }
  /// Whether it is that class or inherits from it.
  bool extends(std::string_view className) const;
};

/// Whether it is one of the JDK's own class loaders, which are never unloaded.
bool isPermanentLoader(const Class& klass);

struct Field {
  std::string name;
  std::string descriptor;
  JavaType type = JavaType::reference;
  uint32_t offset = 0;  ///< From the object's start, header included.
  /// As stored: OpenJ9 keeps a boolean in 4 bytes, and a static reference in a full word.
  uint32_t bytes = 0;
  Address staticAddress = 0;  ///< Not 0 for a static field.
  bool hidden = false;        ///< Added by the VM.
  bool untraced = false;      ///< A reference that the collector does not follow: a list's link.
  const Class* declarer = nullptr;  ///< Set by Classes.
  bool hasVmOffset = true;          ///< False in a heap dump, where `offset` is only HeapStore's.
};

struct ClassFields {
  std::vector<Field> instance;  ///< Inherited ones too, by offset.
  std::vector<Field> statics;   ///< The class's own.
};

struct ClassDetails {
  uint32_t modifiers = 0;  ///< Access flags, as in the class file.
  std::string sourceFile;
  std::string module;  ///< Empty if unnamed.
  std::vector<std::string> interfaces;
  std::vector<std::string> methods;  ///< Name and descriptor: "run()V".
  bool isRecorded = true;            ///< A heap dump has none of these.
  std::string moduleLoss;            ///< If `module` is "?", why it cannot be read.
};

struct Loader {
  Address address = 0;  ///< The J9ClassLoader or ClassLoaderData.
  Address object = 0;   ///< Its java.lang.ClassLoader, if it has one.
  bool isBoot = false;
  bool unloading = false;
};

/// Every class of the VM. Thread-safe.
class Classes {
 public:
  virtual ~Classes() = default;

  const std::vector<Class>& all() const { return classes_; }
  const std::vector<Loader>& loaders() const { return loaders_; }
  const Class* byAddress(Address address) const;
  /// One for each loader that defined a class of that name.
  std::vector<const Class*> named(std::string_view name) const;
  /// The first loaded class of that name, or null. For the JDK's own classes.
  const Class* find(std::string_view name) const;

  /// Throws CorruptData if the class's description is damaged.
  const ClassFields& fields(const Class& klass) const;
  /// A subclass's field hides its superclass's.
  const Field* instanceField(const Class& klass, std::string_view name) const;
  const Field* staticField(const Class& klass, std::string_view name) const;
  virtual ClassDetails details(const Class& klass) const = 0;

 protected:
  /// Numbers the classes and links each to its superclass. Called once, by the constructor.
  void adopt(std::vector<Class> classes, std::vector<Loader> loaders);
  /// Records each loaded class whose superclass, element class or loader is missing: its
  /// own structure is damaged, or a list was cut short.
  void checkLinks(Diagnostics& damage) const;
  /// The class's own fields, static and not, hidden ones included.
  virtual std::vector<Field> readDeclaredFields(const Class& klass) const = 0;

 private:
  std::vector<Class> classes_;
  std::vector<Loader> loaders_;
  std::unordered_map<Address, uint32_t> indexByAddress_;
  mutable std::recursive_mutex mutex_;
  mutable std::vector<std::unique_ptr<ClassFields>> fields_;
  mutable std::unordered_map<std::string_view, const Class*> byName_;
};

}  // namespace jddr
