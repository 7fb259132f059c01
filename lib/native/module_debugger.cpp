#include "native/module_debugger.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <utility>

namespace jddr {

/// A CPU's registers by their numbers in unwind tables.
struct DwarfRegisters {
  std::string_view names;  ///< From number 0; "-" skips one.
  unsigned sp = 0;
  unsigned fp = 0;
  std::optional<unsigned> link;  ///< If `names` does not reach it.
};

/// What libdw's callbacks know of one module.
struct DebuggedModule {
  const AddressSpace* memory = nullptr;
  const Module* module = nullptr;
  Dwfl_Module* handle = nullptr;
  const std::string* debugFolder = nullptr;
  std::vector<char> image;
  std::shared_ptr<Elf> mapped;
  bool debugFileSought = false;
  std::optional<std::vector<NativeSymbol>> symbols;
  std::optional<std::vector<NativeSymbol>> scalars;
  bool isSorted = false;  ///< A search by name needs no order, and sorting takes most of the time.
};

namespace {

DwarfRegisters dwarfRegistersOf(Architecture architecture) {
  constexpr std::string_view kNumbered =
      "r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12 r13 r14 r15 r16 r17 r18 r19 r20 r21 r22 r23 r24 "
      "r25 r26 r27 r28 r29 r30 r31";
  switch (architecture) {
    case Architecture::x86_64:
      return {"rax rdx rcx rbx rsi rdi rbp rsp r8 r9 r10 r11 r12 r13 r14 r15", 7, 6};
    case Architecture::x86: return {"eax ecx edx ebx esp ebp esi edi", 4, 5};
    case Architecture::aarch64:
      return {
          "x0 x1 x2 x3 x4 x5 x6 x7 x8 x9 x10 x11 x12 x13 x14 x15 x16 x17 x18 x19 x20 x21 x22 "
          "x23 x24 x25 x26 x27 x28 x29 x30",
          31, 29};
    case Architecture::arm: return {"r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 r11 r12 sp lr", 13, 11};
    case Architecture::ppc64: return {kNumbered, 1, 31, 65};
    case Architecture::s390x: return {kNumbered.substr(0, kNumbered.find(" r16")), 15, 11};
    case Architecture::riscv64: return {"- ra sp gp tp t0 t1 t2 s0 s1", 2, 8};
    case Architecture::unknown: break;
  }
  return {};
}

// libdw misses the index of the unwind tables if it follows them, as the gold linker has it, and
// then reads all the tables. This gives the file with those two sections' headers swapped in its
// private mapping, or null if they are in order.
Elf* withUnwindIndexFirst(Elf* elf) {
  size_t names = 0, size = 0, tables = 0, index = 0;
  GElf_Ehdr file{};
  if (elf_getshdrstrndx(elf, &names) != 0 || gelf_getehdr(elf, &file) == nullptr) return nullptr;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header{};
    const char* name = gelf_getshdr(section, &header) == nullptr
                           ? nullptr
                           : elf_strptr(elf, names, header.sh_name);
    if (name != nullptr && std::string_view(name) == ".eh_frame") tables = elf_ndxscn(section);
    if (name != nullptr && std::string_view(name) == ".eh_frame_hdr") index = elf_ndxscn(section);
  }
  char* bytes = elf_rawfile(elf, &size);
  if (tables == 0 || index < tables || bytes == nullptr || file.e_shoff > size ||
      (index + 1) * file.e_shentsize > size - file.e_shoff)
    return nullptr;
  const auto headerOf = [&](size_t section) {
    return bytes + file.e_shoff + section * file.e_shentsize;
  };
  std::swap_ranges(headerOf(tables), headerOf(tables + 1), headerOf(index));
  return elf_memory(bytes, size);
}

int openModuleElf(Dwfl_Module*, void** user, const char*, Dwarf_Addr, char**, Elf** elf) {
  auto& debugged = *static_cast<DebuggedModule*>(*user);
  if (const auto path = debugged.memory->matchingFile(*debugged.module)) {
    const int descriptor = open(path->c_str(), O_RDONLY | O_CLOEXEC);
    debugged.mapped.reset(elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, nullptr), elf_end);
    *elf = withUnwindIndexFirst(debugged.mapped.get());
    return descriptor;
  }
  debugged.image = rebuildElfFile(*debugged.memory, *debugged.module);
  if (!debugged.image.empty()) *elf = elf_memory(debugged.image.data(), debugged.image.size());
  return -1;
}

// libdw's own search would ask debuginfod servers, and follow names that the dump chose.
int openModuleDebugFile(Dwfl_Module*, void** user, const char*, Dwarf_Addr, const char*,
                        const char* linkName, GElf_Word checksum, char**) {
  auto& debugged = *static_cast<DebuggedModule*>(*user);
  // A second call asks for the debug file's own supplement, which libdw finds by itself.
  if (std::exchange(debugged.debugFileSought, true)) return -1;
  const std::string path =
      findDebugFile(*debugged.memory, *debugged.module,
                    {linkName == nullptr ? "" : linkName, checksum}, *debugged.debugFolder);
  return open(path.c_str(), O_RDONLY | O_CLOEXEC);
}

// Of several names for one function, the plainest is the one that programmers know.
bool isPlainerName(std::string_view left, std::string_view right) {
  return std::tuple(left.find_first_not_of('_'), left.size(), left) <
         std::tuple(right.find_first_not_of('_'), right.size(), right);
}

/// The table that libdw's `count` symbols are from, or null if they are from several.
Elf_Data* symbolTableOf(Dwfl_Module* module, int count) {
  GElf_Sym symbol;
  GElf_Addr address = 0;
  Elf* elf = nullptr;
  if (dwfl_module_getsym_info(module, 1, &symbol, &address, nullptr, &elf, nullptr) == nullptr)
    return nullptr;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header{};
    if (gelf_getshdr(section, &header) != nullptr && header.sh_type == SHT_SYMTAB &&
        header.sh_size == header.sh_entsize * static_cast<uint64_t>(count))
      return elf_getdata(section, nullptr);
  }
  return nullptr;
}

// libdw's own look-up reads the whole table each time, and falls back on labels with no size.
std::vector<NativeSymbol> readSymbols(Dwfl_Module* module, bool onlyScalars = false) {
  std::vector<NativeSymbol> symbols;
  const int count = dwfl_module_getsymtab(module);
  Elf_Data* const table = onlyScalars ? symbolTableOf(module, count) : nullptr;
  for (int index = 1; index < count; ++index) {
    GElf_Sym symbol;
    if (gelf_getsym(table, index, &symbol) != nullptr &&
        (GELF_ST_TYPE(symbol.st_info) == STT_FUNC || symbol.st_size > 8))
      continue;
    GElf_Addr address = 0;
    const char* name =
        dwfl_module_getsym_info(module, index, &symbol, &address, nullptr, nullptr, nullptr);
    if (name == nullptr || symbol.st_size == 0 || symbol.st_shndx == SHN_UNDEF) continue;
    if (GELF_ST_TYPE(symbol.st_info) == STT_TLS) continue;
    const std::string_view versioned = name;
    symbols.push_back(
        {{address, address + symbol.st_size}, versioned.substr(0, versioned.find('@'))});
  }
  return symbols;
}

void sortSymbols(std::vector<NativeSymbol>& symbols) {
  std::ranges::sort(symbols, [](const NativeSymbol& left, const NativeSymbol& right) {
    if (left.range.start != right.range.start) return left.range.start < right.range.start;
    return isPlainerName(right.name, left.name);  // findByAddress() takes the last.
  });
}

}  // namespace

struct ModuleDebugger::State {
  State(const AddressSpace& space, std::string folder)
      : memory(space), debugFolder(std::move(folder)) {
    for (const llvm::StringRef name : llvm::split(numbering.names, ' ')) names.push_back(name);
    static const Dwfl_Callbacks callbacks{openModuleElf, openModuleDebugFile, nullptr, nullptr};
    session.reset(dwfl_begin(&callbacks));
    if (!session) throw std::bad_alloc();
  }

  /// libdw searches all its modules to add one, so it is told only of those that are met.
  DebuggedModule* moduleAt(Address address) {
    const Module* module = memory.moduleAt(address);
    if (module == nullptr) return nullptr;
    if (const auto known = modules.find(module); known != modules.end()) return &known->second;
    dwfl_report_begin_add(session.get());
    Dwfl_Module* handle =
        dwfl_report_module(session.get(), "", module->range.start, module->range.end);
    dwfl_report_end(session.get(), nullptr, nullptr);
    if (handle == nullptr) return nullptr;
    void** user = nullptr;
    dwfl_module_info(handle, &user, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
    DebuggedModule& added = modules[module] = {&memory, module, handle, &debugFolder};
    *user = &added;
    return &added;
  }

  /// libdw learns the CPU from an ELF file, so this waits for the first module that has one.
  bool attach(Address pc) {
    static const Dwfl_Thread_Callbacks callbacks{
        .next_thread = [](Dwfl*, void*, void**) -> pid_t { return 0; },
        .get_thread = [](Dwfl*, pid_t, void* self,
                         void** thread) { return (*thread = self) != nullptr; },
        .memory_read = readWord,
        .set_initial_registers = setRegisters};
    const DebuggedModule* module = moduleAt(pc);
    if (attached) return true;
    Dwarf_Addr bias = 0;
    Elf* elf = module == nullptr ? nullptr : dwfl_module_getelf(module->handle, &bias);
    return attached = elf != nullptr && dwfl_attach_state(session.get(), elf, 1, &callbacks, this);
  }

  static bool readWord(Dwfl*, Dwarf_Addr address, Dwarf_Word* result, void* self) {
    const auto word = static_cast<State*>(self)->memory.tryReadWord(address);
    *result = word.value_or(0);
    return word.has_value();
  }

  static bool setRegisters(Dwfl_Thread* thread, void* self) {
    const State& state = *static_cast<State*>(self);
    const auto set = [&](unsigned number, Dwarf_Word value) {
      dwfl_thread_state_registers(thread, static_cast<int>(number), 1, &value);
    };
    for (unsigned number = 0; number < state.names.size(); ++number)
      if (const auto value = state.start.named(state.names[number])) set(number, *value);
    set(state.numbering.sp, state.start.sp);
    set(state.numbering.fp, state.start.fp);
    if (state.numbering.link) set(*state.numbering.link, state.start.link);
    dwfl_thread_state_register_pc(thread, state.start.pc);
    return true;
  }

  static int visitFrame(Dwfl_Frame* frame, void* self) {
    State& state = *static_cast<State*>(self);
    if (std::exchange(state.atStart, false)) return DWARF_CB_OK;
    Registers registers;
    bool isActivation = false;
    // To tell an activation, libdw takes the next step already, for which it needs the module.
    dwfl_frame_pc(frame, &registers.pc, nullptr);
    for (const Address place : {registers.pc, registers.pc - 1}) state.moduleAt(place);
    if (!dwfl_frame_pc(frame, &registers.pc, &isActivation)) return DWARF_CB_ABORT;
    dwfl_frame_reg(frame, state.numbering.sp, &registers.sp);
    dwfl_frame_reg(frame, state.numbering.fp, &registers.fp);
    state.readPreserved(frame, isActivation, registers);
    state.start = registers;
    return (*state.visit)(registers, !isActivation) ? DWARF_CB_OK : DWARF_CB_ABORT;
  }

  // Before 0.191, libdw takes x86-64's rax to be preserved by a call, and rbx not to be.
  void readPreserved(Dwfl_Frame* frame, bool isActivation, Registers& registers) const {
    for (unsigned number = 0; number < names.size(); ++number) {
      const std::string_view name = names[number];
      Dwarf_Word value = 0;
      if (name == "rax" && !isActivation) continue;
      if (dwfl_frame_reg(frame, number, &value) == 0) {
        registers.all.push_back({name, value});
      } else if (const auto callees = name == "rbx" ? start.named(name) : std::nullopt) {
        registers.all.push_back({name, *callees});
      }
    }
  }

  static std::vector<NativeSymbol>& symbolsOf(DebuggedModule& module) {
    if (!module.symbols) module.symbols = readSymbols(module.handle);
    return *module.symbols;
  }

  const AddressSpace& memory;
  const std::string debugFolder;
  const DwarfRegisters numbering = dwarfRegistersOf(memory.target().architecture);
  std::vector<std::string_view> names;
  std::map<const Module*, DebuggedModule> modules;
  std::unique_ptr<Dwfl, decltype(&dwfl_end)> session{nullptr, dwfl_end};
  bool attached = false;

  // The walk in progress.
  Registers start;
  bool atStart = false;
  const Visitor* visit = nullptr;
};

ModuleDebugger::ModuleDebugger(const AddressSpace& memory, std::string debugFolder)
    : state_(std::make_unique<State>(memory, std::move(debugFolder))) {}

ModuleDebugger::~ModuleDebugger() = default;

bool ModuleDebugger::hasUnwindTable(Address pc) const {
  const DebuggedModule* module = state_->moduleAt(pc);
  Dwarf_Addr bias = 0;
  Dwarf_CFI* table = module == nullptr ? nullptr : dwfl_module_eh_cfi(module->handle, &bias);
  Dwarf_Frame* rules = nullptr;
  if (table == nullptr || dwarf_cfi_addrframe(table, pc - bias, &rules) != 0) return false;
  free(rules);
  return true;
}

void ModuleDebugger::forEachCaller(const Registers& frame, bool isCaller,
                                   const Visitor& visit) const {
  State& state = *state_;
  state.start = frame;
  if (isCaller) --state.start.pc;  // Into the call, which may be its function's last instruction.
  if (!state.attach(state.start.pc)) return;
  state.atStart = true;
  state.visit = &visit;
  dwfl_getthread_frames(state.session.get(), 1, State::visitFrame, &state);
}

const NativeSymbol* ModuleDebugger::symbolAt(Address address) const {
  DebuggedModule* module = state_->moduleAt(address);
  if (module == nullptr) return nullptr;
  std::vector<NativeSymbol>& symbols = State::symbolsOf(*module);
  if (!std::exchange(module->isSorted, true)) sortSymbols(symbols);
  return findByAddress(symbols, address);
}

std::optional<NativeSymbol> ModuleDebugger::findSymbol(
    const Module& module, const std::function<bool(std::string_view name)>& isWanted,
    bool isScalar) const {
  DebuggedModule* debugged = state_->moduleAt(module.range.start);
  if (debugged == nullptr) return std::nullopt;
  if (isScalar && !debugged->scalars) debugged->scalars = readSymbols(debugged->handle, true);
  const std::vector<NativeSymbol>& symbols =
      isScalar ? *debugged->scalars : State::symbolsOf(*debugged);
  const auto found = std::ranges::find_if(symbols, isWanted, &NativeSymbol::name);
  return found == symbols.end() ? std::nullopt : std::optional(*found);
}

Dwarf* ModuleDebugger::dwarfAt(Address pc, uint64_t& bias) const {
  const DebuggedModule* module = state_->moduleAt(pc);
  return module == nullptr ? nullptr : dwfl_module_getdwarf(module->handle, &bias);
}

std::optional<uint64_t> ModuleDebugger::registerOf(const Registers& frame, unsigned number) const {
  if (number == state_->numbering.sp) return frame.sp;
  return number < state_->names.size() ? frame.named(state_->names[number]) : std::nullopt;
}

}  // namespace jddr
