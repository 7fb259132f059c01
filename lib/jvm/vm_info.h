#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostics.h"
#include "base/dump_text.h"

namespace jddr {

enum class VmKind { openj9, hotspot, art };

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
     "HotSpot's own categories need the VM to run with -XX:NativeMemoryTracking=summary"},
    {"art", "Android's ART", "Android Runtime"}};

struct VmFlag {
  std::string name;
  DumpText value;
  std::string origin;  ///< "default", "command line", "ergonomic", ...
};

/// What the VM says of itself, without a class or an object being read.
struct VmInfo {
  std::string javaVersion;  ///< "21.0.11", "1.8.0_452".
  std::string build;        ///< The VM's own description of its build.
  /// "gencon", "optthruput", "optavgpause", "balanced", "metronome", "nogc"; "serial", "parallel",
  /// "cms", "g1", "shenandoah", "epsilon", "zgc".
  std::string collector;
  std::string collectorMode;  ///< "generational", "concurrent scavenge"; mostly empty.
  DumpText commandLine;
  bool compressedReferences = false;
  bool collecting = false;  ///< A collection was running.
  std::optional<uint64_t> maxHeapBytes;
  std::optional<uint64_t> softMaxHeapBytes;
  bool starting = false;  ///< It had made no heap, and so no class and no Java thread.
  /// Another program than the launcher made it, through JNI. These are the options that it gave.
  std::optional<DumpText> embeddedOptions;
  /// Where only the VM knows them, as in a heap dump: "linux", "x86_64", "little".
  std::string operatingSystem, architecture, byteOrder;
  std::string release;  ///< OpenJ9's own, as "0.59.0". Empty where the VM does not say.
};

/// "21.0.11" of the line "JRE 21 Linux amd64-64 (build 21.0.11+9)", as OpenJ9's dumps have it.
std::string javaVersionOfOpenJ9(std::string_view build);
/// "0.59.0" of any text with "openj9-0.59.0" in it.
std::string releaseOfOpenJ9(std::string_view text);

/// Says so if no real dump of so new a VM has been read; see docs/support.md. Else empty.
std::string warningOfNewerVm(VmKind kind, const VmInfo& info);

/// Memory that the VM has accounted for outside the Java heap.
struct NativeCategory {
  std::string name;
  uint64_t bytes = 0;  ///< With its children.
  uint64_t allocations = 0;
  std::vector<NativeCategory> children;
};

struct NativeMemory {
  uint64_t classMetadataBytes = 0;
  uint64_t codeCacheBytes = 0;
  /// OpenJ9's categories, or HotSpot's Native Memory Tracking summary if that was on.
  std::vector<NativeCategory> categories;
};

/// A live block from a VM's own native allocator.
struct Allocation {
  AddressRange range;  ///< The caller's bytes.
  Address header = 0;
  std::string_view callSite;  ///< "segment.c:238".
  std::string_view category;
  std::string_view damage;  ///< What is wrong with its tags; empty if nothing is.
};

struct Allocations {
  std::vector<Allocation> blocks;  ///< By address. A block may lie inside another.
};

struct CallSiteTotal {
  std::string_view callSite;
  uint64_t blocks = 0;
  uint64_t bytes = 0;
  uint64_t largestBytes = 0;
};

/// Most bytes first.
std::vector<CallSiteTotal> totalByCallSite(const Allocations& allocations);

}  // namespace jddr
