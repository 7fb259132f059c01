#include "heapdump/hprof/sizes.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <bit>
#include <unordered_map>

#include "base/text.h"

namespace jddr::hprof {
namespace {

/// HotSpot adds fields of its own to these, or pads them against false sharing. Neither is in the
/// file, so they and their subclasses are measured where that can be done.
struct ExtendedClass {
  std::string_view name;
  uint32_t usualBytes;
  uint32_t mostBytes;
};
constexpr uint32_t kInjected = 32, kPadding = 2 * 128, kPadded = 3 * 128 + kInjected;
constexpr ExtendedClass kExtendedClasses[] = {
    {"java.lang.Thread", kPadding, kPadded},
    {"java.lang.ClassLoader", 8, kInjected},
    {"java.lang.Module", 8, kInjected},
    {"java.lang.InternalError", 0, kInjected},
    {"java.lang.StackFrameInfo", 0, kInjected},
    {"java.lang.invoke.MemberName", 8, kInjected},
    {"java.lang.invoke.ResolvedMethodName", 8, kInjected},
    {"java.lang.invoke.CallSite", 0, kInjected},
    {"java.lang.invoke.MethodHandleNatives$CallSiteContext", 16, kInjected},
    {"java.util.concurrent.ConcurrentHashMap$CounterCell", kPadding, kPadded},
    {"java.util.concurrent.atomic.Striped64$Cell", kPadding, kPadded},
    {"java.util.concurrent.Exchanger$Node", kPadding, kPadded},
    {"java.util.concurrent.Exchanger$Slot", kPadding, kPadded},
    {"java.util.concurrent.ForkJoinPool", kPadding, kPadded},
    {"java.util.concurrent.ForkJoinPool$WorkQueue", kPadding, kPadded},
    {"java.util.concurrent.SubmissionPublisher$BufferedSubscription", 2 * kPadding, 2 * kPadded}};

/// The settings that decide a layout. 0 stands for one that is not known.
struct Settings {
  unsigned references = 0;
  unsigned header = 0;
  unsigned arrayHeader = 0;
  unsigned alignment = 0;

  void fillFrom(const Settings& other) {
    if (header == 0 && arrayHeader == 0) arrayHeader = other.arrayHeader;
    if (header == 0) header = other.header;
    if (references == 0) references = other.references;
    if (alignment == 0) alignment = other.alignment;
  }
};

Settings parseSettings(std::string_view text) {
  Settings settings;
  llvm::SmallVector<llvm::StringRef> parts;
  const std::string lower = toLower(text);
  llvm::StringRef(lower).split(parts, ',', -1, false);
  for (const llvm::StringRef part : parts) {
    const llvm::StringRef key = part.split('=').first.trim();
    const auto value = static_cast<unsigned>(
        std::min<uint64_t>(parseCount(part.split('=').second.trim()).value_or(0), 1000));
    const bool isHeader = value >= 4 && value <= 32 && value % 4 == 0;
    if (key == "references" && (value == 4 || value == 8)) {
      settings.references = value;
    } else if (key == "header" && isHeader) {
      settings.header = value;
    } else if (key == "array-header" && isHeader) {
      settings.arrayHeader = value;
    } else if (key == "alignment" && value >= 4 && value <= 256 && std::has_single_bit(value)) {
      settings.alignment = value;
    } else {
      throw UsageError(
          "--layout takes references=4 or 8, header= and array-header= 4 to 32, and "
          "alignment= a power of 2 from 4 to 256, with commas between; not '{}'",
          part.str());
    }
  }
  return settings;
}

/// Unsafe keeps the offsets that the VM told it.
Settings settingsInUnsafe(const std::vector<ClassEntry>& classes) {
  for (const char* name : {"jdk.internal.misc.Unsafe", "sun.misc.Unsafe"}) {
    const ClassEntry* unsafe = findEntry(classes, name);
    const Member* scale = unsafe ? unsafe->staticNamed("ARRAY_OBJECT_INDEX_SCALE") : nullptr;
    const Member* base = unsafe ? unsafe->staticNamed("ARRAY_BYTE_BASE_OFFSET") : nullptr;
    if (scale == nullptr || base == nullptr || (scale->value != 4 && scale->value != 8) ||
        base->value < 12 || base->value > 24 || base->value % 4 != 0)
      continue;
    // The length follows the header. Before JDK 22, the elements then start at a whole word.
    const auto arrayHeader = static_cast<unsigned>(base->value);
    return {static_cast<unsigned>(scale->value), std::min(arrayHeader - 4, 16U), arrayHeader};
  }
  return {};
}

/// The old HPROF agent's ids have 4 bytes in any VM.
unsigned wordBytesOf(const Outline& outline, const std::vector<ClassEntry>& classes) {
  const ClassEntry* unsafe = findEntry(classes, "sun.misc.Unsafe");
  const Member* size = unsafe != nullptr ? unsafe->staticNamed("ADDRESS_SIZE") : nullptr;
  return size != nullptr && size->value == 8 ? 8 : outline.idBytes;
}

/// A StackChunk cannot be measured, as its stack follows. See STACKCHUNK_INJECTED_FIELDS.
std::vector<Member> withInjected(std::vector<Member> fields) {
  for (const char type : std::string_view("LBJI")) fields.push_back({.type = JavaType{type}});
  return fields;
}

/// Places fields as HotSpot does: the widest first, and references last, each in the smallest gap
/// that has room. See fieldLayoutBuilder.cpp.
class FieldPacker {
 public:
  explicit FieldPacker(uint64_t start) : end_(start) {}

  uint64_t end() const { return end_; }

  /// Before JDK 15, a subclass used no room that its superclass had left.
  void seal(unsigned referenceBytes) {
    gaps_.clear();
    end_ = alignUp(end_, referenceBytes);
  }

  void add(const std::vector<Member>& fields, unsigned referenceBytes) {
    for (const unsigned width : {8U, 4U, 2U, 1U, 0U})
      for (const Member& field : fields)
        if (bytesOf(field.type, 0) == width) place(bytesOf(field.type, referenceBytes));
  }

 private:
  void place(unsigned bytes) {
    AddressRange* best = nullptr;
    for (AddressRange& gap : gaps_)
      if (alignUp(gap.start, bytes) + bytes <= gap.end && (!best || gap.size() < best->size()))
        best = &gap;
    uint64_t& start = best != nullptr ? best->start : end_;
    const AddressRange before{start, alignUp(start, bytes)};
    start = before.end + bytes;
    gaps_.push_back(before);
    std::erase_if(gaps_, [](const AddressRange& gap) { return gap.empty(); });
  }

  uint64_t end_;
  std::vector<AddressRange> gaps_;
};

class SizeFinder {
 public:
  SizeFinder(const Outline& outline, const Survey& survey, const std::vector<ClassEntry>& classes)
      : classes_(classes),
        wordBytes_(wordBytesOf(outline, classes)),
        isAndroid_(outline.version == "1.0.3"),
        mirrorClass_(findEntry(classes, "java.lang.Class")),
        gaps_(classes.size(), UINT64_MAX) {
    std::unordered_map<Address, size_t> indexById;
    for (const ClassEntry& each : classes) {
      indexById[each.id] = indexOf(each);
      mirrors_.push_back(each.id);
    }
    std::ranges::sort(mirrors_);
    for (const InstanceTally& tally : survey.instances) {
      const auto found = indexById.find(tally.classId);
      if (found == indexById.end() || tally.leastGap > UINT32_MAX) continue;
      // Classes are written apart from the objects that they lie among.
      gaps_[found->second] =
          std::min({gaps_[found->second], tally.leastGap, gapToMirror(tally.tightest)});
    }
  }

  Sizes find(Settings settings, Diagnostics& diagnostics) const {
    const bool wasChosen =
        settings.references + settings.header + settings.arrayHeader + settings.alignment != 0;
    const Settings told = isAndroid_ ? Settings{4, 8, 12, 8} : settingsInUnsafe(classes_);
    Settings measured = told;
    measured.alignment = isAndroid_ ? 8 : alignmentOfMirrors();
    if (told.header == 0) measured = bestFitting(measured.alignment);
    const Fit fit = fitOf(instanceSizes(measured));
    const bool idsAreAddresses = !isAndroid_ && fit.exact > fit.impossible;
    settings.fillFrom(measured);

    Sizes sizes{layoutOf(settings), {}, 0, instanceSizes(settings)};
    for (size_t code = 0; code < sizes.arrayBases.size(); ++code)
      sizes.arrayBases[code] = static_cast<uint32_t>(
          alignUp(sizes.layout.arrayHeaderBytes,
                  std::max(bytesOfCode(static_cast<uint8_t>(code), settings.references), 1U)));
    // ZGC and Shenandoah write objects as they trace them, so that the next may be anywhere.
    const bool isInOrder = idsAreAddresses && fit.exact > 4 * fit.loose;
    if (!isAndroid_) extend(sizes, isInOrder && !wasChosen);
    addMirrors(sizes, idsAreAddresses && !wasChosen);

    sizes.wordBytes = wordBytes_;
    sizes.layout.origin = wasChosen          ? "--layout"
                          : isAndroid_       ? "the sizes that Android records"
                          : told.header != 0 ? "the constants of Unsafe"
                          : idsAreAddresses  ? "the addresses"
                                             : "the size of its ids alone";
    if (!wasChosen && !isAndroid_ &&
        (idsAreAddresses ? fit.impossible * 20 > fit.exact : wordBytes_ == 8 && told.header == 0))
      diagnostics.warn(
          "the file does not show how objects were laid out, so their sizes are "
          "estimates; 'layout' shows what was taken, and --layout changes it");
    return sizes;
  }

 private:
  /// How many classes' instances would just fill the least gap after one, overlap the next object,
  /// or leave room.
  struct Fit {
    size_t exact = 0;
    size_t impossible = 0;
    size_t loose = 0;
  };

  size_t indexOf(const ClassEntry& entry) const {
    return static_cast<size_t>(&entry - classes_.data());
  }

  uint64_t gapToMirror(Address address) const {
    const auto next = std::ranges::upper_bound(mirrors_, address);
    return next == mirrors_.end() ? UINT64_MAX : *next - address;
  }

  unsigned alignmentOfMirrors() const {
    constexpr size_t kEnoughToTell = 64;
    uint64_t allBits = 256;
    for (const Address each : mirrors_) allBits |= each;
    return mirrors_.size() < kEnoughToTell ? 8 : std::max(8U, 1U << std::countr_zero(allBits));
  }

  Fit fitOf(const std::vector<uint32_t>& sizes) const {
    Fit fit;
    for (size_t index = 0; index < sizes.size(); ++index) {
      if (gaps_[index] == sizes[index]) ++fit.exact;
      if (gaps_[index] < sizes[index]) ++fit.impossible;
      if (gaps_[index] > sizes[index] && gaps_[index] != UINT64_MAX) ++fit.loose;
    }
    return fit;
  }

  Settings bestFitting(unsigned alignment) const {
    if (wordBytes_ == 4) return {4, 8, 12, alignment};
    Settings best{4, 12, 16, alignment};
    for (const Settings& other : {Settings{8, 16, 24, alignment},
                                  {8, 12, 16, alignment},
                                  {4, 16, 24, alignment},
                                  {4, 8, 12, alignment},
                                  {8, 8, 12, alignment}})
      if (fitOf(instanceSizes(other)).exact > fitOf(instanceSizes(best)).exact) best = other;
    return best;
  }

  VmLayout layoutOf(const Settings& settings) const {
    const bool isCompact = wordBytes_ == 8 && settings.header == 8;
    return {.references = {settings.references},
            .classPointers = {settings.header == 16 ? 8U : 4U},
            .alignment = settings.alignment,
            .objectHeaderBytes = settings.header,
            .arrayHeaderBytes =
                settings.arrayHeader != 0 ? settings.arrayHeader
                : isCompact               ? 12
                            : static_cast<unsigned>(alignUp(settings.header + 4, wordBytes_)),
            .compactHeaders = isCompact};
  }

  std::vector<uint32_t> instanceSizes(const Settings& settings) const {
    const bool reusesGaps = mirrorClass_ != nullptr && mirrorClass_->hasField("classData");  // 15
    std::vector<FieldPacker> packers;
    packers.reserve(classes_.size());
    std::vector<uint32_t> sizes;
    for (const ClassEntry& each : classes_) {
      FieldPacker packer =
          each.super ? packers[indexOf(*each.super)] : FieldPacker(settings.header);
      if (!reusesGaps && packer.end() != settings.header) packer.seal(settings.references);
      packer.add(each.name == kStackChunkClass ? withInjected(each.fields) : each.fields,
                 settings.references);
      const uint64_t bytes = isAndroid_ ? std::clamp(each.statedBytes, 8U, 1U << 30) : packer.end();
      sizes.push_back(static_cast<uint32_t>(alignUp(bytes, settings.alignment)));
      packers.push_back(std::move(packer));
    }
    return sizes;
  }

  void extend(Sizes& sizes, bool mayMeasure) const {
    std::vector<ExtendedClass> kinds(classes_.size());
    for (size_t index = 0; index < classes_.size(); ++index) {
      const ClassEntry& each = classes_[index];
      ExtendedClass& kind = kinds[index];
      if (each.super != nullptr) kind = kinds[indexOf(*each.super)];
      for (const ExtendedClass& known : kExtendedClasses)
        if (each.loader == 0 && each.name == known.name) kind = known;
      // A thread was padded from JDK 8 until it could be a virtual one.
      if (each.name == "java.lang.Thread" &&
          (each.hasField("holder") || !each.hasField("threadLocalRandomSeed")))
        kind.usualBytes = each.hasField("holder") ? 8 : 0;
      uint32_t& bytes = sizes.instanceBytes[index];
      bytes = static_cast<uint32_t>(mayMeasure && gaps_[index] - bytes <= kind.mostBytes
                                        ? gaps_[index]
                                        : alignUp(bytes + kind.usualBytes, sizes.layout.alignment));
    }
  }

  /// A java.lang.Class object has some fields of the VM's, and then the class's statics.
  void addMirrors(Sizes& sizes, bool mayMeasure) const {
    constexpr uint64_t kMostAdded = 64;
    const unsigned references = sizes.layout.references.bytes;
    const uint64_t declared = mirrorClass_ ? sizes.instanceBytes[indexOf(*mirrorClass_)] : 0;
    std::vector<uint64_t> statics;
    uint64_t least = mirrorClass_ ? gaps_[indexOf(*mirrorClass_)] : UINT64_MAX;
    for (const ClassEntry& each : classes_) {
      uint64_t bytes = 0;
      for (const Member& member : each.statics)
        if (member.isField()) bytes += bytesOf(member.type, references);
      statics.push_back(bytes);
      if (bytes == 0) least = std::min(least, gapToMirror(each.id));
    }
    const uint64_t bare =
        mayMeasure && least - declared <= kMostAdded
            ? least
            : alignUp(declared + 2 * wordBytes_ + 8 + 3 * references, sizes.layout.alignment);
    if (mirrorClass_) sizes.instanceBytes[indexOf(*mirrorClass_)] = static_cast<uint32_t>(bare);
    for (const uint64_t bytes : statics)
      sizes.mirrorBytes.push_back(
          static_cast<uint32_t>(alignUp(bare + bytes, sizes.layout.alignment)));
  }

  const std::vector<ClassEntry>& classes_;
  unsigned wordBytes_;
  bool isAndroid_;
  const ClassEntry* mirrorClass_;
  std::vector<uint64_t> gaps_;  ///< As InstanceTally::leastGap.
  std::vector<Address> mirrors_;
};

std::optional<Sizes> notedSizes(const Outline& outline, const std::vector<ClassEntry>& classes) {
  const NoteRows layouts = outline.notes("layout", 16);
  if (layouts.empty()) return std::nullopt;
  const auto column = [&](size_t index) { return static_cast<uint16_t>(layouts[0][index]); };
  if ((column(0) != 4 && column(0) != 8) || !std::has_single_bit(column(2))) return std::nullopt;
  Sizes sizes{
      {{column(0)}, {column(1)}, column(2), column(3), column(4), column(5) != 0}, {}, column(6)};
  sizes.wordBytes = outline.idBytes;
  sizes.layout.origin = "the notes that jddr wrote into it";
  sizes.arrayBases[kReferenceCode] = column(7);
  for (size_t index = 0; index < kPrimitiveLetters.size(); ++index)
    sizes.arrayBases[kFirstPrimitiveCode + index] = column(8 + index);

  std::unordered_map<Address, std::pair<uint64_t, uint64_t>> byId;
  for (const auto& row : outline.notes("classes", 3)) byId[row[0]] = {row[1], row[2]};
  for (const ClassEntry& each : classes) {
    sizes.instanceBytes.push_back(static_cast<uint32_t>(byId[each.id].first));
    sizes.mirrorBytes.push_back(static_cast<uint32_t>(byId[each.id].second));
  }
  return sizes;
}

}  // namespace

Sizes workOutSizes(const Outline& outline, const Survey& survey,
                   const std::vector<ClassEntry>& classes, std::string_view chosen,
                   Diagnostics& diagnostics) {
  if (chosen.empty())
    if (std::optional<Sizes> noted = notedSizes(outline, classes)) return std::move(*noted);
  return SizeFinder(outline, survey, classes).find(parseSettings(chosen), diagnostics);
}

}  // namespace jddr::hprof
