#include "analysis/threads/places.h"

#include <fmt/format.h>

#include "analysis/threads/thread_set.h"
#include "base/text.h"
#include "jvm/heap_walk.h"

namespace jddr {
namespace {

/// Asks each part of the VM about one address.
class VmPlaceFinder {
 public:
  VmPlaceFinder(const Jvm& jvm, Address address, Work& work)
      : jvm_(jvm), address_(address), work_(work), diagnostics_(work.diagnostics) {}

  std::vector<Place> find() && {
    attemptPart(diagnostics_, "the heap", [&] { searchHeap(); });
    attemptPart(diagnostics_, "the classes", [&] { searchClasses(); });
    attemptPart(diagnostics_, "the threads", [&] { searchThreads(); });
    attemptPart(diagnostics_, "the code", [&] { searchCode(); });
    return std::move(places_);
  }

 private:
  void searchHeap() {
    const Region* region = findByAddress(jvm_.heap().regions(), address_);
    if (region == nullptr) return;
    const auto found = objectContaining(jvm_, work_, address_);
    if (found) {
      const Object object{found->address, &jvm_.classes().all()[found->classIndex], found->bytes,
                          found->length};
      places_.push_back({"object", object.klass->name, object.address, partOf(object)});
    }
    places_.push_back(
        {"heap", region->kind + " region", region->range.start, found ? "" : "no object is here"});
  }

  std::string partOf(const Object& object) const {
    if (address_ == object.address) return {};
    if (object.klass->isArray()) return elementOf(object);
    for (const Field& field : jvm_.classes().fields(*object.klass).instance)
      if (address_ - object.address - field.offset < field.bytes) return "field " + field.name;
    return {};
  }

  std::string elementOf(const Object& array) const {
    const unsigned elementBytes =
        bytesOf(array.klass->elementType, jvm_.objects().layout().references.bytes);
    std::vector<AddressRange> chunks;
    jvm_.objects().arrayData(array, chunks);
    uint64_t bytesBefore = 0;
    for (const AddressRange& chunk : chunks) {
      if (chunk.contains(address_))
        return fmt::format("element {}", (bytesBefore + address_ - chunk.start) / elementBytes);
      bytesBefore += chunk.size();
    }
    return {};
  }

  void searchClasses() {
    if (const Class* klass = jvm_.classes().byAddress(address_))
      places_.push_back({"class", klass->name, address_});
    for (const Class& klass : jvm_.classes().all())
      if (klass.mirror == address_)
        places_.push_back({"class", klass.name, address_, "its Class object"});
    for (const Loader& loader : jvm_.classes().loaders()) {
      if (loader.address != address_) continue;
      const bool named = !loader.isBoot && loader.object != 0;
      places_.push_back(
          {"loader", named ? classNameAt(jvm_, loader.object, diagnostics_) : "boot", address_});
    }
  }

  void searchThreads() {
    for (const Thread& thread : jvm_.threads().all()) {
      const std::string name = fmt::format("\"{}\"", thread.name);
      if (thread.address == address_) places_.push_back({"thread", name, address_});
      if (thread.object == address_)
        places_.push_back({"thread", name, address_, "its Thread object"});
      if (thread.javaStack.contains(address_)) {
        places_.push_back({"stack", "of " + name, thread.javaStack.start, frameOf(thread)});
      } else if (thread.nativeStack.contains(address_)) {
        places_.push_back({"stack", "of " + name, thread.nativeStack.start, "its native stack"});
      }
    }
  }

  // Stacks grow down, so a frame lies from its own stack pointer up to its caller's.
  std::string frameOf(const Thread& thread) const {
    const std::vector<Frame> frames = jvm_.threads().frames(thread, diagnostics_);
    for (size_t index = 0; index + 1 < frames.size(); ++index)
      if (AddressRange{frames[index].sp, frames[index + 1].sp}.contains(address_) &&
          frames[index].sp != 0)
        return "near the frame of " + describeFrame(frames[index]);
    return {};
  }

  void searchCode() {
    if (const auto code = jvm_.threads().locateCode(address_))
      places_.push_back({code->kind, code->name, code->range.start});
  }

  const Jvm& jvm_;
  Address address_;
  Work& work_;
  Diagnostics& diagnostics_;
  std::vector<Place> places_;
};

std::optional<Place> mappingAt(const AddressSpace& memory, Address address) {
  const Dump& dump = memory.dump();
  const Segment* segment = findByAddress(dump.segments, address);
  const auto file = std::ranges::find_if(
      dump.fileMappings, [&](const FileMapping& each) { return each.range.contains(address); });
  const bool hasFile = file != dump.fileMappings.end();
  if (segment == nullptr && !hasFile) return std::nullopt;
  const AddressRange range = segment != nullptr ? segment->range : file->range;
  Place place{"mapping", humanBytes(range.size()), range.start};
  if (segment != nullptr) {
    place.name += fmt::format(" {}{}{}", segment->readable ? 'r' : '-',
                              segment->writable ? 'w' : '-', segment->executable ? 'x' : '-');
  }
  if (hasFile) place.name += " of " + file->path;
  for (const Gap& gap : memory.gapsIn({address, address + 1}))
    place.detail = "it " + memory.explain(gap);
  return place;
}

}  // namespace

std::vector<Place> findPlaces(const AddressSpace& memory, const Jvm* jvm, const Unwinder& unwinder,
                              Address address, Work& work) {
  std::vector<Place> places;
  if (jvm != nullptr && address != 0 && !jvm->info().starting)
    places = VmPlaceFinder(*jvm, address, work).find();
  if (const Module* module = memory.moduleAt(address)) {
    const NativeFrame frame = unwinder.describe(address);
    if (!frame.symbol.empty())
      places.push_back({"symbol", frame.symbol, address - frame.symbolOffset});
    places.push_back({"module", std::string(module->name()), module->range.start});
  }
  if (auto mapping = mappingAt(memory, address)) places.push_back(std::move(*mapping));
  return places;
}

std::string describePlace(const Place& place, Address address) {
  std::string text = place.name.empty() ? place.kind : place.kind + " " + place.name;
  if (place.start < address)
    text += fmt::format(" at {} + {}", hex(place.start), hex(address - place.start));
  return place.detail.empty() ? text : text + ": " + place.detail;
}

}  // namespace jddr
