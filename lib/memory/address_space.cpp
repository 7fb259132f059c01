#include "memory/address_space.h"

#include <fmt/format.h>

#include <map>
#include <mutex>

#include "base/text.h"
#include "memory/module_list.h"

namespace jddr {

struct AddressSpace::State {
  /// A module's file, which is looked for when it is first needed.
  struct Library {
    std::once_flag searched;
    LibraryFile file;
  };

  static constexpr uint64_t kMaxJoinedBytes = 256 << 20;

  State(const Dump& dump, std::string sysroot)
      : dump(dump), sysroot(std::move(sysroot)), saved(dump) {}

  const std::vector<Module>& modules() {
    std::call_once(listed, [&] {
      moduleList = listModules(dump, saved);
      libraries = std::vector<Library>(moduleList.size());
    });
    return moduleList;
  }

  /// Null outside every module.
  const LibraryFile* libraryAt(Address address) {
    const Module* module = findByAddress(modules(), address);
    if (module == nullptr) return nullptr;
    Library& library = libraries[static_cast<size_t>(module - moduleList.data())];
    std::call_once(library.searched, [&] {
      library.file = findLibraryFile(dump, saved, *module, sysroot);
      const std::scoped_lock lock(mutex);
      if (!library.file.warning.empty()) warnings.emplace(module, &library.file);
    });
    return &library.file;
  }

  Bytes libraryBytesFrom(Address address) {
    const LibraryFile* library = libraryAt(address);
    const MemoryRun* run =
        library != nullptr ? findByAddress(library->readOnlyRuns, address) : nullptr;
    if (run == nullptr) return {};
    return clampedSlice(run->from(address), 0, saved.nextStart(address) - address);
  }

  /// The gap that starts at `address`, as far as its cause stays the same.
  Gap gapAt(Address address) {
    Address end =
        std::min({nextStartIn(dump.segments, address), nextStartIn(dump.fileMappings, address),
                  nextStartIn(modules(), address)});
    const auto endsBy = [&](const auto* element) {
      if (element != nullptr) end = std::min(end, element->range.end);
      return element;
    };
    const Segment* segment = endsBy(findByAddress(dump.segments, address));
    const FileMapping* mapping = endsBy(findByAddress(dump.fileMappings, address));
    const Module* module = endsBy(findByAddress(modules(), address));
    const LibraryFile* library = libraryAt(address);
    if (library != nullptr) end = std::min(end, nextStartIn(library->readOnlyRuns, address));

    const Address cutEnd =
        segment != nullptr ? segment->range.start + segment->saved.size() + segment->cutBytes : 0;
    if (address < cutEnd) return {{address, std::min(end, cutEnd)}, Absence::truncated};
    const bool unchanged = segment == nullptr || (segment->readable && !segment->writable);
    if (module != nullptr && unchanged && library->path.empty() &&
        dump.operatingSystem == "linux" && !dump.stacksOnly)
      return {{address, end}, Absence::fileNotAtHand};
    const bool mapped =
        segment != nullptr || mapping != nullptr || module != nullptr || dump.stacksOnly;
    return {{address, end}, mapped ? Absence::filtered : Absence::unmapped};
  }

  const Dump& dump;
  const std::string sysroot;
  SavedMemory saved;
  std::vector<std::shared_ptr<const void>> suppliers;
  AddressRange discarded;
  Diagnostics notes;

  std::once_flag listed;
  std::vector<Module> moduleList;
  std::vector<Library> libraries;

  std::mutex mutex;  ///< Guards the members below.
  std::map<const Module*, const LibraryFile*> warnings;
  std::map<AddressRange, std::vector<uint8_t>> joined;  ///< Reads that span two sources.
  uint64_t joinedBytes = 0;
};

AddressSpace::AddressSpace(const Dump& dump, std::string sysroot)
    : dump_(dump), state_(std::make_unique<State>(dump, std::move(sysroot))) {}

AddressSpace::~AddressSpace() = default;

Bytes AddressSpace::bytesFrom(Address address) const {
  const Bytes saved = state_->saved.bytesFrom(address);
  return saved.empty() ? state_->libraryBytesFrom(address) : saved;
}

bool AddressSpace::has(Address address, uint64_t size) const {
  while (size > 0) {
    const uint64_t present = std::min<uint64_t>(size, bytesFrom(address).size());
    if (present == 0) return false;
    address += present;
    size -= present;
  }
  return true;
}

Bytes AddressSpace::bytes(Address address, uint64_t size) const {
  const Bytes first = bytesFrom(address);
  if (first.size() >= size) [[likely]]
    return first.first(size);

  std::vector<Bytes> pieces;
  for (uint64_t done = 0; done < size; done += pieces.back().size()) {
    const Address next = address + done;
    pieces.push_back(clampedSlice(bytesFrom(next), 0, size - done));
    if (pieces.back().empty())
      throw CorruptData(next, "the memory at {} {}", hex(next), explain(state_->gapAt(next)));
  }
  const std::scoped_lock lock(state_->mutex);
  std::vector<uint8_t>& copy = state_->joined[{address, address + size}];
  if (copy.empty()) {
    if (size > State::kMaxJoinedBytes - state_->joinedBytes)
      throw CorruptData(address, "the {} at {} are too scattered in the file", humanBytes(size),
                        hex(address));
    state_->joinedBytes += size;
    copy.reserve(size);
    for (const Bytes piece : pieces) copy.insert(copy.end(), piece.begin(), piece.end());
  }
  return copy;
}

std::optional<uint64_t> AddressSpace::tryReadWord(Address address) const {
  if (const std::optional<uint64_t> word = state_->saved.word(address)) return word;
  if (!has(address, target().pointerSize)) return std::nullopt;
  return readWord(address);
}

std::string_view AddressSpace::readCString(Address address, size_t maxBytes) const {
  for (size_t length = 0; length < maxBytes;) {
    Bytes piece = clampedSlice(bytesFrom(address + length), 0, maxBytes - length);
    if (piece.empty()) piece = bytes(address + length, 1);  // Throws with the cause.
    const std::string_view text = textBeforeNul(piece);
    if (text.size() < piece.size())
      return length == 0 ? text : bytesAsText(bytes(address, length + text.size()));
    length += piece.size();
  }
  throw CorruptData(address, "the text at {} does not end within {}", hex(address),
                    humanBytes(maxBytes));
}

std::vector<Gap> AddressSpace::gapsIn(AddressRange range) const {
  std::vector<Gap> gaps;
  for (Address address = range.start; address < range.end;) {
    if (const size_t present = bytesFrom(address).size(); present > 0) {
      address += present;
      continue;
    }
    Gap gap = state_->gapAt(address);
    gap.range.end = std::min(gap.range.end, range.end);
    // Gaps in different files stay apart, as each names its own.
    if (!gaps.empty() && gaps.back().range.end == address && gaps.back().absence == gap.absence &&
        moduleAt(gaps.back().range.start) == moduleAt(address))
      gaps.back().range.end = gap.range.end;
    else
      gaps.push_back(gap);
    address = gap.range.end;
  }
  return gaps;
}

std::string AddressSpace::explain(const Gap& gap) const {
  const Module* module = moduleAt(gap.range.start);
  if (dump_.isLog()) return "is not in a log";
  if (dump_.isHeapDump()) return "is not in a heap dump";
  if (state_->discarded.contains(gap.range.start)) return "was overwritten in the dump";
  if (gap.absence == Absence::unmapped) return "is not mapped in the dump";
  if (gap.absence == Absence::truncated)
    return "is past the end of the file; the dump is truncated, so copy it or dump again";
  if (gap.absence == Absence::fileNotAtHand && module != nullptr && !module->buildId.empty())
    return fmt::format(
        "is in {}, which the dump leaves out; get that file, with build-id {}, and give its folder "
        "to --sysroot",
        module->path, module->buildId);
  if (dump_.format == DumpFormat::minidump)
    return "was left out of the minidump; ask for a full-memory dump (MiniDumpWithFullMemory, "
           "procdump -ma)";
  if (gap.absence == Absence::fileNotAtHand && module != nullptr)
    return fmt::format(
        "is in {}, which the dump leaves out; get that very file and give its folder to --sysroot",
        module->path);
  if (const FileMapping* file = findByAddress(dump_.fileMappings, gap.range.start);
      file != nullptr && file->path.ends_with(".jsa"))
    return fmt::format(
        "is in {}, which the dump leaves out; get that very file and give its folder to --sysroot",
        file->path);
  return "was left out of the dump: it was never touched, or coredump_filter excluded it (0x7f "
         "keeps all)";
}

const std::vector<Module>& AddressSpace::modules() const { return state_->modules(); }

const Module* AddressSpace::moduleAt(Address address) const {
  return findByAddress(modules(), address);
}

std::optional<std::string> AddressSpace::matchingFile(const Module& module) const {
  const LibraryFile* library = state_->libraryAt(module.range.start);
  if (library == nullptr || library->path.empty()) return std::nullopt;
  return library->path;
}

void AddressSpace::supply(Address address, Bytes bytes, std::shared_ptr<const void> owner) const {
  modules();  // They are listed from the dump as it came.
  state_->saved.replace({address, address + bytes.size()}, bytes.data());
  state_->suppliers.push_back(std::move(owner));
  std::erase_if(state_->joined, [&](auto& each) {
    if (each.first.intersection({address, address + bytes.size()}).empty()) return false;
    state_->suppliers.push_back(std::make_shared<std::vector<uint8_t>>(std::move(each.second)));
    return true;
  });
}

void AddressSpace::discard(AddressRange range) const {
  modules();
  state_->saved.replace(range, nullptr);
  state_->discarded = range;
}

void AddressSpace::note(const Diagnostics& diagnostics) const { state_->notes.merge(diagnostics); }

const std::string& AddressSpace::sysroot() const { return state_->sysroot; }

Diagnostics AddressSpace::warnings() const {
  const std::scoped_lock lock(state_->mutex);
  Diagnostics warnings = state_->notes;
  for (const auto& [module, file] : state_->warnings)
    warnings.warn(file->path.empty() ? file->warning
                                     : fmt::format("{}: {}", file->warning, module->name()));
  return warnings;
}

}  // namespace jddr
