#include "openj9/bootstrap/algorithms.h"

#include "openj9/vm.h"

namespace jddr::openj9 {
namespace {

/// The newest version of each that runtime/ddr/algorithm_versions.c has had, up to 0.60. A VM
/// raises one when the same fields come to mean something else.
constexpr std::pair<std::string_view, uint64_t> kKnownAlgorithms[] = {
    {"ALG_GC_ARRAYLET_OBJECT_MODEL_VERSION", 2},
    {"ALG_GC_OBJECT_HEAP_ITERATOR_ADDRESS_ORDERED_LIST_VERSION", 1},
    {"ALG_GC_OBJECT_HEAP_ITERATOR_SEGREGATED_ORDERED_LIST_VERSION", 1},
    {"ALG_GC_SCAVENGER_FORWARDED_HEADER_VERSION", 1},
    {"ALG_OBJECT_MONITOR_VERSION", 1},
    {"ALG_ROM_HELP_VERSION", 1},
    {"ALG_VM_BYTECODE_VERSION", 1},
    {"ALG_VM_ITABLE_VERSION", 1},
    {"ALG_VM_J9CLASS_VERSION", 1},
    {"ALG_VM_JAVA_LANG_STRING_VERSION", 1},
    {"ALG_VM_VTABLE_VERSION", 1},
    {"FOUR_BYTE_OFFSETS_VERSION", 1},
    {"J9_OBJECT_FIELD_OFFSET_ITERATOR_VERSION", 1},
    {"MIXED_REFERENCE_MODE", 1},
    {"VM_CAN_ACCESS_LOCALS_VERSION", 1},
    {"VM_HASHTABLE_VERSION", 1},
    {"VM_LINE_NUMBER_TABLE_VERSION", 1},
    {"VM_LOCAL_VARIABLE_TABLE_VERSION", 1},
    {"VM_STACK_GROW_VERSION", 1}};

}  // namespace

void requireKnownAlgorithms(const Context& context) {
  for (const auto& [name, newest] : kKnownAlgorithms)
    if (const uint64_t version = algorithmVersion(context, name); version > newest)
      throw Unanswerable("this OpenJ9 has {} {}, and jddr knows it only up to {}", name, version,
                         newest);
}

}  // namespace jddr::openj9
