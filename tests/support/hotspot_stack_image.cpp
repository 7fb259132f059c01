#include "support/hotspot_stack_image.h"

#include <algorithm>
#include <stdexcept>

namespace jddr::test {
namespace {

// A structure's name, then its fields: $static, or embedded:Type.
constexpr std::string_view kStackStructures[] = {
    "Symbol _length _body",
    "AccessFlags _flags",
    "Method _constMethod _access_flags",
    ("ConstMethod _constants _flags _code_size _name_index _signature_index _max_locals "
     "_constMethod_size"),
    "ConstantPool _cache _pool_holder _length",
    "VirtualSpace _low _high",
    "CodeHeap _memory:VirtualSpace _segmap:VirtualSpace _log2_segment_size",
    "CodeCache $_heap",
    "HeapBlock::Header _used",
    "HeapBlock _header:HeapBlock::Header",
    "CodeBlob _name _size _code_offset _data_offset _frame_size _frame_complete_offset _oop_maps",
    ("nmethod blob:CodeBlob _method _orig_pc_offset _deoptimize_offset _oops_offset "
     "_metadata_offset _scopes_data_offset _scopes_pcs_offset _dependencies_offset"),
    "PcDesc _pc_offset _scope_decode_offset",
    "StubQueue _stub_buffer _buffer_limit",
    "AbstractInterpreter $_code",
    "StubRoutines $_call_stub_return_address",
    "JavaFrameAnchor _last_Java_sp _last_Java_pc _last_Java_fp",
    "JavaCallWrapper _thread _anchor:JavaFrameAnchor",
    "JavaThread _thread_state _anchor:JavaFrameAnchor",
    "MemRegion _start _word_size",
    "CollectedHeap _reserved:MemRegion",
    "Universe $_collectedHeap"};

constexpr AddressRange kImageCode{0x6000'0000, 0x6000'4000};
constexpr unsigned kImageSegmentShift = 10;  // A blob is one segment.
constexpr Address kImageInterpreter = kImageCode.start;
constexpr Address kImageCallStubReturn = kImageCode.start + 0x300;
constexpr uint64_t kImageThreadInJava = 8;
constexpr int64_t kImageCompiledFrameWords = 8;

// The parts of a compiled method, in bytes from its header.
constexpr uint64_t kNmethodCode = 256, kNmethodCallSite = 320, kNmethodScopes = 384,
                   kNmethodMetadata = 512, kNmethodRecords = 768;

/// From cpu/*/frame_*.hpp of JDK 17, in words from the frame pointer.
struct ImageFrameSlots {
  int method, cache, locals, bytecode, monitorTop, fixedPart, senderSp, callWrapper;
};

ImageFrameSlots imageSlotsOf(Architecture architecture) {
  switch (architecture) {
    case Architecture::aarch64: return {-3, -7, -8, -9, -10, -10, -1, -8};
    case Architecture::ppc64: return {-13, -9, -11, -8, -10, -13, -4, -6};
    case Architecture::s390x: return {-13, -9, -11, -8, -10, -13, -5, -4};
    default: return {-3, -6, -7, -8, -9, -9, -1, -6};
  }
}

class NoClasses : public Classes {
  ClassDetails details(const Class& /*klass*/) const override { return {}; }
  std::vector<Field> readDeclaredFields(const Class& /*klass*/) const override { return {}; }
};

class NoObjects : public ObjectModel {
  const VmLayout& layout() const override { return layout_; }
  unsigned arrayBase(JavaType /*elementType*/) const override { return 0; }
  Object objectAt(Address address) const override { throw CorruptData(address, "no heap"); }
  ObjectHeader header(const Object& /*object*/) const override { return {}; }
  void arrayData(const Object& /*array*/, std::vector<AddressRange>& /*chunks*/) const override {}
  const Class* classOfMirror(const Object& /*mirror*/) const override { return nullptr; }
  void decodeSlots(std::span<uint64_t> /*slots*/) const override {}
  Address decodeHandle(uint64_t word) const override { return word; }

  VmLayout layout_;
};

const Structure& imageStructure(const std::vector<Structure>& all, std::string_view name) {
  const auto found = std::ranges::find(all, name, &Structure::name);
  if (found == all.end()) throw std::logic_error("no structure " + std::string(name));
  return *found;
}

}  // namespace

HotSpotStackImage::HotSpotStackImage(Target target) : image(target) {
  for (const std::string_view line : kStackStructures) describe(line);
  structures_.push_back(
      {.name = "Constants", .constants = {{"_thread_in_Java", kImageThreadInJava}}});
  Structure& frame = structures_.emplace_back(Structure{.name = "frame"});
  if (target.architecture == Architecture::ppc64) {
    frame.constants = {{"entry_frame_locals_size", 48}};
  } else if (target.architecture == Architecture::x86 ||
             target.architecture == Architecture::x86_64) {
    frame.constants = {{"entry_frame_call_wrapper_offset", static_cast<uint64_t>(-6)}};
  }
  image.map(kStack);
  thread_ = create("JavaThread");
  set(0, "Universe", "_collectedHeap", create("CollectedHeap"));
  addCodeCache();
}

void HotSpotStackImage::describe(std::string_view line) {
  const auto take = [&] {
    const std::string_view first = line.substr(0, line.find(' '));
    line.remove_prefix(std::min(line.size(), first.size() + 1));
    return first;
  };
  Structure structure{.name = take()};
  if (structure.name == "nmethod") structure.superName = "CodeBlob";
  while (!line.empty()) {
    const std::string_view field = take();
    const size_t colon = field.find(':');
    if (field.starts_with('$')) {
      structure.fields.push_back({field.substr(1), "word", 0, image.allocate(8)});
      continue;
    }
    structure.fields.push_back({field.substr(0, colon), "word", structure.bytes});
    structure.bytes += colon == std::string_view::npos
                           ? image.target().pointerSize
                           : imageStructure(structures_, field.substr(colon + 1)).bytes;
  }
  structures_.push_back(structure);
}

void HotSpotStackImage::renameField(std::string_view field, std::string_view name) {
  for (Structure& structure : structures_)
    for (StructureField& each : structure.fields)
      if (each.name == field) each.name = name;
}

Address HotSpotStackImage::create(std::string_view structure, uint64_t extraBytes) {
  return image.allocate(imageStructure(structures_, structure).bytes + extraBytes);
}

Address HotSpotStackImage::addressOf(Address base, std::string_view structure,
                                     std::string_view field) const {
  for (const StructureField& each : imageStructure(structures_, structure).fields)
    if (each.name == field) return each.staticAddress.value_or(base + each.offset);
  throw std::logic_error("no field " + std::string(field));
}

void HotSpotStackImage::set(Address base, std::string_view structure, std::string_view field,
                            uint64_t value) {
  image.writeWord(addressOf(base, structure, field), value);
}

Address HotSpotStackImage::word(Address base, int64_t index) const {
  return base + static_cast<uint64_t>(index) * image.target().pointerSize;
}

bool HotSpotStackImage::hasBackChain() const {
  const Architecture architecture = image.target().architecture;
  return architecture == Architecture::ppc64 || architecture == Architecture::s390x;
}

void HotSpotStackImage::addCodeCache() {
  image.map(kImageCode);
  segmentMap_ = image.allocateText(std::string(kImageCode.size() >> kImageSegmentShift, '\xff'));
  const Address heap = create("CodeHeap");
  set(addressOf(heap, "CodeHeap", "_memory"), "VirtualSpace", "_low", kImageCode.start);
  set(addressOf(heap, "CodeHeap", "_memory"), "VirtualSpace", "_high", kImageCode.end);
  set(addressOf(heap, "CodeHeap", "_segmap"), "VirtualSpace", "_low", segmentMap_);
  set(heap, "CodeHeap", "_log2_segment_size", kImageSegmentShift);
  set(0, "CodeCache", "_heap", heap);
  const Address queue = create("StubQueue");
  set(queue, "StubQueue", "_stub_buffer", kImageInterpreter);
  set(queue, "StubQueue", "_buffer_limit", 0x200);
  set(0, "AbstractInterpreter", "_code", queue);
  set(0, "StubRoutines", "_call_stub_return_address", kImageCallStubReturn);
}

Address HotSpotStackImage::addSymbol(std::string_view text) {
  const Address symbol = create("Symbol", text.size());
  set(symbol, "Symbol", "_length", text.size());
  image.writeBytes(addressOf(symbol, "Symbol", "_body"), text);
  return symbol;
}

Address HotSpotStackImage::addMethod(std::string_view name, std::optional<uint64_t> codeBytes) {
  constexpr uint64_t kCodeBytes = 100;
  const Address pool = create("ConstantPool", 24);
  const Address entries = pool + imageStructure(structures_, "ConstantPool").bytes;
  set(pool, "ConstantPool", "_length", 3);
  image.writeWord(word(entries, 1), addSymbol(name));
  image.writeWord(word(entries, 2), addSymbol("()V"));
  const Address body = create("ConstMethod", kCodeBytes);
  set(body, "ConstMethod", "_constants", pool);
  set(body, "ConstMethod", "_name_index", 1);
  set(body, "ConstMethod", "_signature_index", 2);
  set(body, "ConstMethod", "_code_size", codeBytes.value_or(kCodeBytes));
  const uint64_t bytes = imageStructure(structures_, "ConstMethod").bytes + kCodeBytes;
  set(body, "ConstMethod", "_constMethod_size", bytes / image.target().pointerSize + 1);
  const Address method = create("Method");
  set(method, "Method", "_constMethod", body);
  cacheOf_[method] = image.allocate(8);
  set(pool, "ConstantPool", "_cache", cacheOf_[method]);
  bytecodesOf_[method] = body + imageStructure(structures_, "ConstMethod").bytes;
  return method;
}

Address HotSpotStackImage::addCompiledMethod(const std::vector<Call>& calls) {
  constexpr uint64_t kScopeBytes = 6;
  const Address block = kImageCode.start + (++blobs_ << kImageSegmentShift);
  image.write(segmentMap_ + blobs_, 0, 1);
  set(block, "HeapBlock::Header", "_used", 1);
  const Address blob = word(block, 1);
  set(blob, "CodeBlob", "_name", image.allocateText("nmethod"));
  set(blob, "CodeBlob", "_size", 1000);
  set(blob, "CodeBlob", "_code_offset", kNmethodCode);
  set(blob, "CodeBlob", "_data_offset", kNmethodScopes);
  set(blob, "CodeBlob", "_frame_size", kImageCompiledFrameWords);
  set(blob, "CodeBlob", "_frame_complete_offset", 16);
  set(blob, "nmethod", "_method", calls.back().method);
  set(blob, "nmethod", "_orig_pc_offset", word(0, 4));
  set(blob, "nmethod", "_deoptimize_offset", deoptimizationHandler(kNmethodCallSite));
  set(blob, "nmethod", "_oops_offset", kNmethodMetadata);
  set(blob, "nmethod", "_metadata_offset", kNmethodMetadata);
  set(blob, "nmethod", "_scopes_data_offset", kNmethodScopes);
  set(blob, "nmethod", "_scopes_pcs_offset", kNmethodRecords);
  set(blob, "nmethod", "_dependencies_offset", word(kNmethodRecords, 2));
  set(blob + kNmethodRecords, "PcDesc", "_pc_offset", kNmethodCallSite - kNmethodCode);
  set(blob + kNmethodRecords, "PcDesc", "_scope_decode_offset", 1);
  for (size_t i = 0; i < calls.size(); ++i) {
    image.writeWord(word(blob + kNmethodMetadata, static_cast<int64_t>(i)), calls[i].method);
    const Address scope = blob + kNmethodScopes + 1 + i * kScopeBytes;
    image.write(scope, i + 1 < calls.size() ? 1 + (i + 1) * kScopeBytes : 0, 1);
    image.write(scope + 1, i + 1, 1);
    image.write(scope + 2, calls[i].bci + 1U, 1);
  }
  return blob + kNmethodCallSite;
}

Address HotSpotStackImage::returnAddressSlot(const Return& caller) const {
  if (!hasBackChain()) return word(caller.sp, -1);
  return word(caller.sp, image.target().architecture == Architecture::ppc64 ? 2 : 1);
}

HotSpotStackImage::Return HotSpotStackImage::push(Address pc, int64_t words) {
  const Return caller = top_;
  image.writeWord(returnAddressSlot(caller), caller.pc);
  top_ = {pc, word(caller.sp, -words), word(caller.sp, hasBackChain() ? 0 : -2)};
  if (hasBackChain()) {
    image.writeWord(top_.sp, caller.sp);
  } else {
    image.writeWord(top_.fp, caller.fp);
  }
  return top_;
}

void HotSpotStackImage::setAnchor(Address anchor) {
  if (top_.pc == 0) return;
  set(anchor, "JavaFrameAnchor", "_last_Java_sp", top_.sp);
  set(anchor, "JavaFrameAnchor", "_last_Java_pc", top_.pc);
  set(anchor, "JavaFrameAnchor", "_last_Java_fp", top_.fp);
}

HotSpotStackImage::Return HotSpotStackImage::pushEntry() {
  const Address wrapper = word(top_.sp, -8);
  set(wrapper, "JavaCallWrapper", "_thread", thread_);
  setAnchor(addressOf(wrapper, "JavaCallWrapper", "_anchor"));
  top_ = {0, word(top_.sp, -16), 0};  // The C++ caller's frame.
  push(kImageCallStubReturn, 16);
  image.writeWord(word(top_.fp, imageSlotsOf(image.target().architecture).callWrapper), wrapper);
  return top_;
}

HotSpotStackImage::Return HotSpotStackImage::pushInterpreted(Call call) {
  const ImageFrameSlots slots = imageSlotsOf(image.target().architecture);
  const Address callerSp = top_.sp;
  const Address fp = push(kImageInterpreter + 0x40, 20).fp;
  image.writeWord(word(fp, slots.method), call.method);
  image.writeWord(word(fp, slots.cache), cacheOf_.at(call.method));
  image.writeWord(word(fp, slots.locals), callerSp);
  image.writeWord(word(fp, slots.bytecode), bytecodesOf_.at(call.method) + call.bci);
  image.writeWord(word(fp, slots.monitorTop), word(fp, slots.fixedPart));
  image.writeWord(word(fp, slots.senderSp), callerSp);
  return top_;
}

HotSpotStackImage::Return HotSpotStackImage::pushCompiled(Address pc, Address originalPc) {
  image.writeWord(word(push(pc, kImageCompiledFrameWords).sp, 4), originalPc);
  return top_;
}

void HotSpotStackImage::park() { setAnchor(addressOf(thread_, "JavaThread", "_anchor")); }

void HotSpotStackImage::run(const Registers& registers) {
  set(thread_, "JavaThread", "_thread_state", kImageThreadInJava);
  registers_ = registers;
}

Thread HotSpotStackImage::thread() const {
  return {.name = "worker", .nativeId = kThreadId, .address = thread_, .javaStack = kStack};
}

std::unique_ptr<HotSpotStackImage::Opened> HotSpotStackImage::open() const {
  auto opened = std::make_unique<Opened>(image);
  opened->loaded.dump.threads = {{kThreadId, registers_}};
  const auto classify = [bytes = image.target().pointerSize](const StructureTable&,
                                                             std::string_view) {
    return FieldType{FieldType::Kind::signedInteger, bytes};
  };
  const VmDriver driver{.kind = VmKind::hotspot,
                        .classes = [](const Jvm&, Diagnostics&) -> std::unique_ptr<Classes> {
                          return std::make_unique<NoClasses>();
                        },
                        .objects = [](const Jvm&, Diagnostics&) -> std::unique_ptr<ObjectModel> {
                          return std::make_unique<NoObjects>();
                        }};
  opened->jvm = std::make_unique<Jvm>(
      driver,
      std::make_unique<Context>(opened->loaded.memory, StructureTable(structures_, classify)), 0);
  return opened;
}

}  // namespace jddr::test
