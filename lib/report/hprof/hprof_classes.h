#pragma once

#include <unordered_map>

#include "analysis/graph/marking.h"
#include "analysis/graph/object_graph.h"
#include "report/hprof/hprof_buffer.h"

namespace jddr::hprof {

/// Gives each text an id, and keeps its record.
class Names {
 public:
  explicit Names(unsigned idBytes) : records_(idBytes) {}

  uint64_t idOf(const std::string& text);
  /// A text that nothing refers to.
  void add(std::string_view text);
  const Buffer& records() const { return records_; }

 private:
  Buffer records_;
  std::unordered_map<std::string, uint64_t> ids_;
  uint64_t count_ = 0;
};

/// How the instances of a class are written.
struct ClassPlan {
  uint64_t id = 0;
  std::vector<const Field*> fields;  ///< Its own, then each superclass's.
  uint32_t valueBytes = 0;           ///< In the file.
  uint64_t extent = 0;               ///< How far into the object the fields reach.
  bool isMirrorClass = false;
  const Field* textHash = nullptr;  ///< String.hash, which gives a short text away.
  uint64_t start = UINT32_MAX;      ///< Where in the object the fields begin.
  bool hasMirror = false;
  bool isWritten = true;
  std::vector<uint8_t> fieldBytes;  ///< In the file, for each of `fields`.
};

/// By Class::index.
std::vector<ClassPlan> planClasses(const ObjectGraph& graph, unsigned idBytes,
                                   Diagnostics& diagnostics);

/// Leaves out the classes that are dead, as those of a dead loader are.
void keepLiveClasses(const Marking& marking, std::vector<ClassPlan>& plans);

/// Whether the file will have that object. A dead object's references may dangle.
inline bool isWritten(const ObjectGraph& graph, const Bitmap* only, Address object) {
  if (only == nullptr) return graph.objects().index().contains(object);
  const ObjectId id = graph.find(object);
  return id != kNoObject && only->has(id);
}

constexpr uint32_t serialOf(const Class& klass) { return klass.index + 1; }

/// Appends each class's load record to `records`, and its description to `entries`. References
/// to objects that are not in `only`, if that is given, become null.
void writeClasses(const ObjectGraph& graph, const Bitmap* only, const std::vector<ClassPlan>& plans,
                  Names& names, Buffer& records, Buffer& entries, Diagnostics& diagnostics);

/// "java.lang.String[]" gives "[Ljava/lang/String;".
std::string internalNameOf(std::string_view sourceName);

}  // namespace jddr::hprof
