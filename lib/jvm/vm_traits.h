#pragma once

#include <string_view>

namespace jddr {

enum class VmKind { openj9, hotspot };

/// The words in which VMs differ. What differs in behaviour is a VmDriver's.
struct VmTraits {
  std::string_view key;  ///< In JSON.
  std::string_view name;
  std::string_view vendorName;  ///< As a thread dump's first line has it.
  std::string_view anchorType;  ///< The structure at Jvm::anchor(), if one is there.
  std::string_view classType;   ///< The structure at Class::address.
  std::string_view arrayClassType;
  std::string_view categoriesAdvice;  ///< Why NativeMemory::categories may be empty.
  bool usesDdrSpelling = false;       ///< "!j9object", "!j9class", "java/lang/String".
};

constexpr VmTraits kVmTraits[] = {
    {"openj9", "OpenJ9", "Eclipse OpenJ9 VM", "J9JavaVM", "J9Class", "J9Class", "", true},
    {"hotspot", "HotSpot", "OpenJDK HotSpot VM", "", "InstanceKlass", "ArrayKlass",
     "HotSpot's own categories need the VM to run with -XX:NativeMemoryTracking=summary"}};

}  // namespace jddr
