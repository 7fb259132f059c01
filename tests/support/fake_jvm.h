#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "jvm/jvm.h"
#include "session/session.h"
#include "support/memory_image.h"

namespace jddr::test {

/// A made-up VM, for testing what is written on lib/jvm alone. Describe it, then open() it.
///
/// An object is a 4-byte class number, a 4-byte array length, then its fields or elements, aligned
/// to 8. References are 8 bytes. java.lang.Object, Class, String, Object[] and byte[] are defined.
class FakeJvm {
 public:
  struct FieldSpec {
    std::string name;
    std::string descriptor = "Ljava/lang/Object;";
    bool isStatic = false;
  };

  static constexpr Address kHeapBase = 0x1000'0000;
  static constexpr Address kBootLoader = 0xB007;
  static constexpr unsigned kHeaderBytes = 8;

  explicit FakeJvm(uint64_t heapBytes = 1 << 20);

  /// Also allocates its mirror. A name that ends in "[]" is an array class.
  Class& defineClass(const std::string& name, const std::vector<FieldSpec>& fields = {},
                     const std::string& superName = "java.lang.Object");
  /// The last that was defined with that name.
  Class& klass(std::string_view name);

  Address newObject(std::string_view className);
  Address newArray(std::string_view className, uint32_t length);
  Address newString(std::string_view latin1);
  Address addHole(uint32_t bytes);
  /// Later objects go in a new region, from the next page.
  void startRegion(const std::string& kind);
  Address top() const { return top_; }

  void set(Address object, std::string_view field, uint64_t value);
  void setStatic(std::string_view className, std::string_view field, uint64_t value);
  void setElement(Address array, uint64_t index, uint64_t value);
  void addRoot(Address object, RootKind kind = RootKind::jniGlobal) {
    roots.push_back({.kind = kind, .object = object});
  }

  /// A session on a copy of the memory as it is now. This FakeJvm must outlive it.
  std::unique_ptr<Session> open() const { return open(image.toDump()); }
  /// The same on a dump that the test has cut or changed.
  std::unique_ptr<Session> open(Dump dump) const;

  // The VM's other parts give these as they are.
  MemoryImage image{kLittle64};
  VmInfo info{.javaVersion = "21.0.1", .collector = "serial", .commandLine = "java Main"};
  std::vector<VmFlag> flags;
  std::vector<Loader> loaders{{.address = kBootLoader, .isBoot = true}};
  std::vector<FreePool> freePools;
  std::vector<Thread> threads;  ///< Root::thread may point into this.
  std::vector<Thread> virtualThreads;
  std::map<Address, std::vector<Frame>> frames;  ///< By Thread::address.
  std::map<Address, std::vector<std::vector<FrameSlot>>> slots;
  std::vector<Monitor> monitors;
  DumpCause cause;
  std::vector<Root> roots;
  std::vector<HiddenEdge> hiddenEdges;
  NativeMemory nativeMemory;
  std::map<Address, ClassDetails> classDetails;  ///< By Class::address.

  // Filled by the functions above.
  std::deque<Class> classes;
  std::vector<std::vector<Field>> declaredFields;
  std::vector<Region> regions;

 private:
  Address allocate(uint32_t classNumber, uint32_t length, uint64_t bytes);
  const Field& findField(const Class& klass, std::string_view name) const;

  Address top_ = kHeapBase;
  Address heapEnd_;
  std::unordered_map<Address, uint32_t> classOfObject_;
};

/// The first word of an object of the class with that index; a hole's is kFakeHole.
constexpr uint32_t kFakeFirstClassNumber = 0xC1A50000;
constexpr uint32_t kFakeHole = 0xF4EEF4EE;

}  // namespace jddr::test
