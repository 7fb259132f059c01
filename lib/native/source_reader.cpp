#include "native/source_reader.h"

#include <dwarf.h>

#include <map>
#include <unordered_map>

#include "native/dwarf_arguments.h"
#include "native/names.h"

namespace jddr {

struct CodeUnit {
  AddressRange range;
  Dwarf_Die die;
};

/// A function at an address, and the line that it has reached there.
struct SourceScope {
  Dwarf_Die die;
  std::string symbol;
  std::string function;
  std::string file;
  std::optional<int> line;
};

namespace {

constexpr int kMaxScopeDepth = 256;

// libdw's own index is .debug_aranges, which Clang does not write.
std::vector<CodeUnit> readCodeUnits(Dwarf* dwarf) {
  std::vector<CodeUnit> units;
  Dwarf_Die die;
  for (Dwarf_CU* unit = nullptr;
       dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &die, nullptr) == 0;) {
    Dwarf_Addr base = 0;
    AddressRange range;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &range.start, &range.end)) > 0;)
      if (range.start != 0) units.push_back({range, die});  // The linker leaves dropped code at 0.
  }
  std::ranges::sort(units, {}, &CodeUnit::range);
  return units;
}

/// Appends the function that holds `pc`, and then those that were inlined into it there.
bool findFunctions(Dwarf_Die parent, Address pc, int depth, std::vector<Dwarf_Die>& functions) {
  Dwarf_Die die;
  if (depth > kMaxScopeDepth || dwarf_child(&parent, &die) != 0) return false;
  do {
    const int tag = dwarf_tag(&die);
    const bool isFunction = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
    if ((isFunction || tag == DW_TAG_lexical_block) && dwarf_haspc(&die, pc) == 1) {
      if (isFunction) functions.push_back(die);
      findFunctions(die, pc, depth + 1, functions);
      return true;
    }
    // A lambda's code is described inside a class inside another function.
    const bool mayHoldFunctions = tag == DW_TAG_namespace || tag == DW_TAG_structure_type ||
                                  tag == DW_TAG_class_type || tag == DW_TAG_subprogram ||
                                  tag == DW_TAG_lexical_block;
    if (functions.empty() && mayHoldFunctions && findFunctions(die, pc, depth + 1, functions))
      return true;
  } while (dwarf_siblingof(&die, &die) == 0);
  return false;
}

std::string orEmpty(const char* text) { return text == nullptr ? "" : text; }

void readName(SourceScope& scope) {
  Dwarf_Attribute attribute;
  std::string name =
      orEmpty(dwarf_formstring(dwarf_attr_integrate(&scope.die, DW_AT_linkage_name, &attribute)));
  if (name.empty()) name = orEmpty(dwarf_diename(&scope.die));
  scope.symbol = demangled(name);
  scope.function = name.starts_with("_Z") ? functionNameOf(name) : name;
}

/// The place where `inlined` was called.
void readCallSite(Dwarf_Die unit, Dwarf_Die inlined, SourceScope& caller) {
  Dwarf_Attribute attribute;
  Dwarf_Word file = 0;
  Dwarf_Word line = 0;
  Dwarf_Files* files = nullptr;
  if (dwarf_formudata(dwarf_attr(&inlined, DW_AT_call_file, &attribute), &file) != 0 ||
      dwarf_formudata(dwarf_attr(&inlined, DW_AT_call_line, &attribute), &line) != 0 ||
      dwarf_getsrcfiles(&unit, &files, nullptr) != 0)
    return;
  caller.file = orEmpty(dwarf_filesrc(files, file, nullptr, nullptr));
  caller.line = static_cast<int>(line);
}

/// Innermost first.
std::vector<SourceScope> readScopes(Dwarf_Die unit, Address pc) {
  std::vector<Dwarf_Die> functions;
  findFunctions(unit, pc, 0, functions);
  std::vector<SourceScope> scopes;
  for (size_t index = functions.size(); index-- > 0;) {
    SourceScope& scope = scopes.emplace_back(SourceScope{functions[index]});
    readName(scope);
    if (index + 1 < functions.size()) {
      readCallSite(unit, functions[index + 1], scope);
    } else if (Dwarf_Line* row = dwarf_getsrc_die(&unit, pc)) {
      int line = 0;
      scope.file = orEmpty(dwarf_linesrc(row, nullptr, nullptr));
      if (dwarf_lineno(row, &line) == 0 && line != 0) scope.line = line;
    }
  }
  return scopes;
}

}  // namespace

struct SourceReader::State {
  const std::vector<SourceScope>& scopesAt(Dwarf* dwarf, Address pc, uint64_t bias) {
    const auto [known, isNew] = scopes.try_emplace(pc);
    if (!isNew) return known->second;
    if (!units.contains(dwarf)) units[dwarf] = readCodeUnits(dwarf);
    if (const CodeUnit* unit = findByAddress(units[dwarf], pc - bias))
      known->second = readScopes(unit->die, pc - bias);
    return known->second;
  }

  const AddressSpace& memory;
  const ModuleDebugger& debugger;
  std::map<Dwarf*, std::vector<CodeUnit>> units;
  std::unordered_map<Address, std::vector<SourceScope>> scopes;
};

SourceReader::SourceReader(const AddressSpace& memory, const ModuleDebugger& debugger)
    : state_(new State{memory, debugger}) {}

SourceReader::~SourceReader() = default;

void SourceReader::expand(const NativeFrame& frame, Address callerSp,
                          std::vector<NativeFrame>& frames) {
  uint64_t bias = 0;
  Dwarf* dwarf = state_->debugger.dwarfAt(frame.place(), bias);
  if (dwarf == nullptr || state_->scopesAt(dwarf, frame.place(), bias).empty())
    return frames.push_back(frame);
  const std::vector<SourceScope>& scopes = state_->scopesAt(dwarf, frame.place(), bias);
  const DwarfFrame context{state_->memory, state_->debugger, frame, callerSp,
                           bias,           scopes.back().die};
  for (const SourceScope& scope : scopes) {
    NativeFrame& added = frames.emplace_back(frame);
    added.inlined = &scope != &scopes.back();
    if (added.inlined || added.symbol.empty()) {
      added.symbol = scope.symbol;
      added.function = scope.function;
      added.symbolOffset = 0;
    }
    added.file = scope.file;
    added.line = scope.line;
    if (!frame.guessed) added.arguments = readArguments(context, scope.die);
  }
}

}  // namespace jddr
