#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/work.h"
#include "jvm/object_model.h"
#include "jvm/threads.h"

namespace jddr {

enum class RootKind {
  thread,  ///< A live thread's object, or another reference in its VM structure.
  stack,   ///< A local, operand or register.
  jniLocal,
  jniGlobal,
  monitor,
  systemClass,  ///< The mirror of a class that cannot unload.
  classLoader,  ///< A loader that cannot unload.
  finalizer,    ///< Queued for finalization or for its reference queue.
  code,         ///< A constant of compiled code.
  vm,           ///< The VM's other strong tables.
  inferred,     ///< Nothing in the dump holds it, so something that the dump lacks may have.
};

/// A strong reference from outside the heap.
struct Root {
  RootKind kind = RootKind::vm;
  Address object = 0;
  Address slot = 0;
  const Thread* thread = nullptr;  ///< One of Threads::all().
  std::optional<uint32_t> frame;   ///< An index into Threads::frames().
  bool conservative = false;       ///< From a frame with no map: it may be no object at all.
};

/// A strong reference between two objects that no field or element shows.
struct HiddenEdge {
  Address from = 0;
  Address to = 0;
  std::string_view label;  ///< A literal: "<constant pool>", kStackLabel.
};

constexpr std::string_view kStackLabel = "<stack>";

/// What keeps objects alive. Addresses are as the heap walk reports them, and never null.
///
/// The object graph adds by itself: fields and elements; an object's class; a class's statics,
/// superclass, component and Loader::object; and each loader object's classes, for those whose
/// Class::loader is that loader.
class Roots {
 public:
  virtual ~Roots() = default;

  virtual std::vector<Root> strongRoots(Work& work) const = 0;
  /// Constant pools, call sites, and the stacks of unmounted continuations.
  virtual std::vector<HiddenEdge> hiddenEdges(Work& work) const = 0;
  /// Whether the source is known to lack some, which the object graph then infers.
  virtual bool lacksSome() const { return false; }
};

}  // namespace jddr
