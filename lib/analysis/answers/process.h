#pragma once

#include "analysis/answers/inquiry.h"
#include "analysis/health.h"
#include "analysis/native/footprint.h"

namespace jddr {

/// The modules that were loaded from files, which the kernel's vDSO was not.
std::vector<Module> modulesFromFiles(const AddressSpace& memory);

namespace answers {

struct Info {
  Dump dump;                         ///< Without its memory, so that it may outlive the session.
  const VmTraits* traits = nullptr;  ///< Null if there is no VM, or it cannot be read.
  VmInfo vm;
  bool isVmUnreadable = false;
  DumpHealth health;
  /// The structures that were found by their contents, as the VM does not describe them.
  std::vector<std::string> recognised;
  Surroundings surroundings;
  std::optional<VmLayout> layout;  ///< Of a heap dump, where it had to be worked out.
};

/// It fails only if the dump cannot be opened.
Info info(const Inquiry& inquiry);

struct ModuleDetail : Module {
  bool fileAtHand = false;
};

std::vector<ModuleDetail> modules(const Inquiry& inquiry, std::string_view partOfPath = {});

struct Mapping : Segment {
  bool hasPermissions = true;
  std::string path;
};

std::vector<Mapping> maps(const Inquiry& inquiry, std::optional<Address> address = {});

struct Flags {
  std::vector<VmFlag> flags;  ///< Those that are not the default first.
  size_t notable = 0;         ///< How many of them a person wants to see.
};

Flags flags(const Inquiry& inquiry, const std::optional<std::string>& partOfName = {});

using Properties = std::vector<std::pair<std::string, DumpText>>;

Properties properties(const Inquiry& inquiry, std::string_view partOfName = {});

struct Native : Footprint {
  std::string_view advice;  ///< Why there may be no categories.
};

Native native(const Inquiry& inquiry);

struct CallSites {
  std::vector<CallSiteTotal> sites;
  std::vector<Allocation> damaged;
  Tally total;
};

CallSites callSites(const Inquiry& inquiry);

}  // namespace answers
}  // namespace jddr
