#include "support/heap_dump_writer.h"

#include <algorithm>
#include <utility>

namespace jddr::test {
namespace {

unsigned orderOfPrimitive(char type) {
  return static_cast<unsigned>(std::string_view("ZCFDBSIJ").find(type));
}

unsigned hprofCodeOf(char type) { return type == 'L' ? 2 : 4 + orderOfPrimitive(type); }

unsigned phdWidthCode(int64_t value) {
  return value == int8_t(value) ? 0 : value == int16_t(value) ? 1 : value == int32_t(value) ? 2 : 3;
}

}  // namespace

unsigned HprofWriter::widthOf(char type) const {
  return type == 'L' ? idBytes_ : 1U << orderOfPrimitive(type) % 4;
}

std::string HprofWriter::start() const {
  return writer().cString("JAVA PROFILE " + version_).u32(idBytes_).u64(0).data + records_;
}

std::string HprofWriter::record(uint8_t tag, const std::string& body,
                                std::optional<uint64_t> statedBytes) {
  return ByteWriter({.byteOrder = std::endian::big})
             .number(tag, 1)
             .u32(0)
             .u32(statedBytes.value_or(body.size()))
             .data +
         body;
}

std::string HprofWriter::file(const std::vector<std::string>& segments) const {
  std::string all = start();
  for (const std::string& each : segments) all += record(0x1C, each);
  return all + record(0x2C, "");
}

uint64_t HprofWriter::idOfText(const std::string& text) {
  records_ += record(1, writer().word(++lastId_).text(text).data);
  return lastId_;
}

std::string HprofWriter::klass(Address id, const std::string& name, Address super,
                               const Values& fields, const Values& statics, Address loader,
                               uint32_t statedBytes) {
  const uint64_t nameId = idOfText(name);
  const auto serial = static_cast<uint32_t>(serials_.size() + 1);
  serials_[id] = serial;
  records_ += record(2, writer().u32(serial).word(id).u32(0).word(nameId).data);
  ByteWriter out = writer();
  out.number(0x20, 1).word(id).u32(0).word(super).word(loader).zeros(4 * idBytes_).u32(statedBytes);
  out.u16(0).u16(statics.size());
  for (const Value& each : statics)
    out.word(idOfText(each.name))
        .number(hprofCodeOf(each.type), 1)
        .number(each.bits, widthOf(each.type));
  out.u16(fields.size());
  for (const Value& each : fields) out.word(idOfText(each.name)).number(hprofCodeOf(each.type), 1);
  return out.data;
}

std::string HprofWriter::instance(Address id, Address klass, const Values& values) const {
  ByteWriter fields = writer();
  for (const Value& each : values) fields.number(each.bits, widthOf(each.type));
  return writer().number(0x21, 1).word(id).u32(0).word(klass).u32(fields.data.size()).data +
         fields.data;
}

std::string HprofWriter::objectArray(Address id, Address klass,
                                     const std::vector<Address>& elements) const {
  ByteWriter out = writer();
  out.number(0x22, 1).word(id).u32(0).u32(elements.size()).word(klass);
  for (const Address each : elements) out.word(each);
  return out.data;
}

std::string HprofWriter::primitiveArray(Address id, char type, const std::string& data,
                                        std::optional<uint64_t> length) const {
  return writer()
             .number(0x23, 1)
             .word(id)
             .u32(0)
             .u32(length.value_or(data.size() / widthOf(type)))
             .number(hprofCodeOf(type), 1)
             .data +
         data;
}

std::string HprofWriter::root(uint8_t tag, Address id, const std::vector<uint32_t>& numbers) const {
  ByteWriter out = writer();
  out.number(tag, 1).word(id);
  for (const uint32_t each : numbers) out.u32(each);
  return out.data;
}

std::string HprofWriter::thread(Address id, uint32_t serial, const std::vector<Frame>& frames) {
  ByteWriter trace = writer();
  trace.u32(serial).u32(serial).u32(frames.size());
  for (const Frame& frame : frames) {
    ByteWriter out = writer();
    out.word(++lastId_);
    trace.word(lastId_);
    for (const std::string& text : {frame.method, std::string("()V"), std::string("Shop.java")})
      out.word(idOfText(text));
    records_ +=
        record(4, out.u32(serials_.at(frame.klass)).u32(static_cast<uint32_t>(frame.line)).data);
  }
  records_ += record(5, trace.data);
  return root(8, id, {serial, serial});
}

HprofShop::HprofShop(unsigned idBytes, bool ranOutOfMemory) : writer(idBytes) {
  constexpr Address kObject = 0x10000, kString = 0x10200, kThreadClass = 0x10300, kItem = 0x10400;
  constexpr Address kOrderArray = 0x10700, kReference = 0x10800, kWeak = 0x10900, kError = 0x10A00;
  const HprofWriter::Values threadFields{{"name", 'L', 0x21040},
                                         {"tid", 'J', 7},
                                         {"priority", 'I', 5},
                                         {"daemon", 'Z', 1},
                                         {"threadStatus", 'I', 0x5}};
  classes = writer.klass(kObject, "java/lang/Object", 0);
  classes += writer.klass(0x10100, "java/lang/Class", kObject);
  classes += writer.klass(kString, "java/lang/String", kObject,
                          {{"value"}, {"offset", 'I'}, {"count", 'I'}});
  classes += writer.klass(kThreadClass, "java/lang/Thread", kObject, threadFields);
  classes += writer.klass(kItem, "shop/Item", kObject, {{"next"}});
  classes += writer.klass(kOrderClass, "shop/Order", kItem, {{"price", 'J'}});
  classes += writer.klass(kShopClass, "shop/Shop", kObject, {},
                          {{"orders", 'L', kOrders}, {"recent", 'L', 0x20100}, {"open", 'Z', 1}});
  classes += writer.klass(kOrderArray, "[Lshop/Order;", kObject);
  classes += writer.klass(kReference, "java/lang/ref/Reference", kObject, {{"referent"}});
  classes += writer.klass(kWeak, "java/lang/ref/WeakReference", kReference);
  classes += writer.klass(kError, "java/lang/OutOfMemoryError", kObject);

  const auto order = [](uint64_t number) { return kFirstOrder + number * kOrderBytes; };
  objects = writer.objectArray(kOrders, kOrderArray, {order(0), 0, order(1)});
  for (uint64_t number = 0; number < 5; ++number)
    objects +=
        writer.instance(order(number), kOrderClass,
                        {{"price", 'J', 100 + number}, {"next", 'L', number == 1 ? order(2) : 0}});
  objects += writer.instance(0x20100, kWeak, {{"referent", 'L', order(3)}});
  objects += writer.instance(kThread, kThreadClass, threadFields);
  objects += writer.instance(0x21040, kString,
                             {{"value", 'L', 0x21058}, {"offset", 'I', 2}, {"count", 'I', 5}});
  objects += writer.primitiveArray(0x21058, 'C', std::string("\0a\0 \0c\0l\0e\0r\0k\0!", 16));

  std::vector<HprofWriter::Frame> frames{{kObject, "clone", -3}, {kShopClass, "serve", 42}};
  if (ranOutOfMemory) frames.insert(frames.begin(), {kError, "<init>", 48});
  roots = writer.thread(kThread, 1, frames) +
          writer.root(3, order(4), {1, static_cast<uint32_t>(frames.size() - 1)});
}

PhdWriter::PhdWriter(uint32_t version, unsigned wordBytes, bool hashesAll)
    : version_(version),
      wordBytes_(wordBytes),
      hashesAll_(hashesAll),
      out_({.pointerSize = wordBytes, .byteOrder = std::endian::big}) {
  const std::string_view build = "JRE 1.8.0 Linux amd64-64 (build 8.0.7)";
  out_.u16(18)
      .text("portable heap dump")
      .u32(version)
      .u32(4 | (wordBytes == 8 ? 1 : 0) | (hashesAll ? 2 : 0));
  out_.text("\1\4").u16(build.size()).text(build).text("\2\2");
}

int64_t PhdWriter::step(Address address) {
  return static_cast<int64_t>(address - std::exchange(last_, address)) / 4;
}

unsigned PhdWriter::widthCodeOf(const References& references) const {
  unsigned code = 0;
  for (const Address each : references)
    code = std::max(code, phdWidthCode(static_cast<int64_t>(each - last_) / 4));
  return code;
}

void PhdWriter::putReferences(const References& references) {
  for (const Address each : references)
    out_.number(static_cast<uint64_t>(static_cast<int64_t>(each - last_) / 4),
                1U << widthCodeOf(references));
}

void PhdWriter::putHash(bool isHashed) { out_.number(0x1234, hashesAll_ ? 2 : isHashed ? 4 : 0); }

void PhdWriter::instance(Address address, Address klass, const References& references,
                         bool isHashed) {
  const int64_t gap = step(address);
  const unsigned gapCode = phdWidthCode(gap), code = widthCodeOf(references);
  const auto cached =
      static_cast<size_t>(std::ranges::find(recentClasses_, klass) - recentClasses_.begin());
  const bool isLong = gapCode > 1 || references.size() > 7 || isHashed;
  const bool isShort = !isLong && references.size() <= 3 && cached < 4;
  if (isLong) {
    out_.number(4, 1).number(gapCode << 6 | code << 4 | (isHashed ? 2 : 0), 1);
  } else {
    out_.number(
        (isShort ? 0x80 | cached << 5 : 0x40) | references.size() << 3 | gapCode << 2 | code, 1);
  }
  out_.number(static_cast<uint64_t>(gap), 1U << gapCode);
  if (!isShort) out_.word(recentClasses_[classesSeen_++ % 4] = klass);
  putHash(isHashed);
  if (isLong) out_.u32(references.size());
  putReferences(references);
}

void PhdWriter::objectArray(Address address, Address elementClass, uint32_t length, uint64_t bytes,
                            const References& references) {
  const int64_t gap = step(address);
  out_.number(8, 1).number(phdWidthCode(gap) << 6 | widthCodeOf(references) << 4, 1);
  out_.number(static_cast<uint64_t>(gap), 1U << phdWidthCode(gap)).word(elementClass);
  putHash(false);
  out_.u32(references.size());
  putReferences(references);
  out_.u32(length).number(bytes / 4, version_ >= 6 ? 4 : 0);
}

void PhdWriter::primitiveArray(Address address, char type, uint32_t length, uint64_t bytes,
                               bool isHashed) {
  const int64_t gap = step(address);
  const unsigned code = std::max(phdWidthCode(gap), phdWidthCode(length));
  const unsigned width = isHashed && code != 0 ? wordBytes_ : 1U << code;
  if (isHashed) {
    out_.number(7, 1).number(orderOfPrimitive(type) << 5 | (code != 0 ? 0x10 : 0) | 2, 1);
  } else {
    out_.number(0x20 | orderOfPrimitive(type) << 2 | code, 1);
  }
  out_.number(static_cast<uint64_t>(gap), width).number(length, width);
  putHash(isHashed);
  out_.number(bytes / 4, version_ >= 6 ? 4 : 0);
}

void PhdWriter::klass(Address address, const std::string& name, Address super,
                      uint32_t instanceBytes, const References& references) {
  const int64_t gap = step(address);
  out_.number(6, 1).number(phdWidthCode(gap) << 6 | widthCodeOf(references) << 4, 1);
  out_.number(static_cast<uint64_t>(gap), 1U << phdWidthCode(gap)).u32(instanceBytes);
  putHash(false);
  out_.word(super).u16(name.size()).text(name).u32(references.size());
  putReferences(references);
}

std::string PhdShop::file(uint32_t version, unsigned wordBytes, bool hashesAll) {
  constexpr Address kObject = 0x10000, kLoaderClass = 0x10300, kOrder = 0x10500,
                    kReference = 0x10800;
  constexpr Address kWeak = 0x10900, kThreadClass = 0x10A00, kBoot = 0x900000, kRecent = 0x200F8;
  PhdWriter out(version, wordBytes, hashesAll);
  out.objectArray(kOrders, kOrder, 16, 72, {kFirstOrder + 24, kFirstOrder});
  out.instance(kFirstOrder, kOrder);
  out.instance(kFirstOrder + 24, kOrder, {}, !hashesAll);  // It has grown by 8 bytes.
  out.instance(kHeldWeakly, kOrder);
  out.instance(kHeldByLocal, kOrder);
  out.instance(kRing, kOrder, {kRing + 24});
  out.instance(kRing + 24, kOrder, {kRing});
  out.instance(kRecent, kWeak, {kHeldWeakly});
  out.primitiveArray(0x20110, 'J', 3, 32);
  out.primitiveArray(0x20130, 'B', 300, 312, !hashesAll);
  out.instance(kThread, kThreadClass, {0x20110, 0x20130});
  out.instance(kBoot, kLoaderClass);
  out.klass(kObject, "java/lang/Object", 0, 8, {kBoot});
  out.klass(0x10100, "java/lang/Class", kObject, 64, {kBoot});
  out.klass(0x10200, "java/lang/String", kObject, 24, {kBoot});
  out.klass(kLoaderClass, "java/lang/ClassLoader", kObject, 96, {kBoot});
  out.klass(kOrder, "shop/Order", kObject, 20, {kBoot});
  out.klass(0x10600, "shop/Shop", kObject, 8, {kBoot, kOrders, kRecent});
  out.klass(0x10700, "[Lshop/Order;", kObject, 0, {kBoot});
  out.klass(kReference, "java/lang/ref/Reference", kObject, 24, {kBoot});
  out.klass(kWeak, "java/lang/ref/WeakReference", kReference, 24, {kBoot});
  out.klass(kThreadClass, "java/lang/Thread", kObject, 128, {kBoot});
  return out.file();
}

}  // namespace jddr::test
