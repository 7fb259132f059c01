#include "heapdump/phd/phd_records.h"

#include "dump/mapped_file.h"
#include "heapdump/hprof/entries.h"

namespace jddr::phd {
namespace {

enum HeaderTag : uint8_t { totals = 1, endOfHeader, hashSeeds, buildText };
enum RecordTag : uint8_t {
  endOfDump = 3,
  longInstance,
  oldObjectArray,
  classRecord,
  longPrimitiveArray,
  objectArray,
  // These three keep their flags in the tag's lower bits.
  primitiveArray = 0x20,
  mediumInstance = 0x40,
  shortInstance = 0x80
};

Address addressAfter(const Header& header, Address base, uint64_t gap, unsigned gapBytes) {
  return lowBits(base + (static_cast<uint64_t>(signExtend(gap, 8 * gapBytes)) << 2),
                 8 * header.wordBytes);
}

class RecordReader {
 public:
  RecordReader(Bytes file, const Header& header, const Place& place)
      : file_(file), header_(header), place_(place), in_(file, place.position, header.wordBytes) {}

  Record read(Place& place) {
    const uint8_t tag = in_.u1();
    if (tag >= mediumInstance) {
      readBriefInstance(tag);
    } else if (tag >= primitiveArray) {
      readPrimitiveArray(tag >> 2 & 7, widthOf(tag), false);
    } else if (tag >= longInstance && tag <= objectArray) {
      readLong(tag, in_.u1());
    } else if (tag == endOfDump) {
      record_.kind = Record::Kind::end;
    }
    if (in_.overran()) record_.kind = Record::Kind::cut;
    if (!record_.isObject()) return record_;
    if (isNewClass_) place.recentClasses[place.classesSeen++ % 4] = record_.classAddress;
    place.position = in_.position();
    place.address = record_.address;
    return record_;
  }

 private:
  static unsigned widthOf(unsigned code) { return 1U << (code & 3); }

  void readAddress(unsigned bytes) {
    record_.address = addressAfter(header_, place_.address, in_.take(bytes), bytes);
  }

  void readHash(bool isThere) {
    record_.isHashed = isThere && !header_.hashesAll;
    in_.skip(header_.hashesAll ? 2 : isThere ? 4 : 0);
  }

  void readReferences(uint32_t count, unsigned bytes) {
    record_.references = file_.data() + std::min<uint64_t>(in_.position(), file_.size());
    record_.referenceCount = count;
    record_.referenceBytes = bytes;
    in_.skip(uint64_t{count} * bytes);
  }

  void readArrayBytes() {
    if (header_.version >= 6) record_.bytes = uint64_t{in_.u4()} * 4;
  }

  void readBriefInstance(uint8_t tag) {
    record_.kind = Record::Kind::instance;
    readAddress(widthOf(tag >> 2 & 1));
    isNewClass_ = tag < shortInstance;
    record_.classAddress = isNewClass_ ? in_.id() : place_.recentClasses[tag >> 5 & 3];
    readHash(false);
    readReferences(tag >> 3 & (isNewClass_ ? 7 : 3), widthOf(tag));
  }

  void readPrimitiveArray(unsigned type, unsigned width, bool isHashed) {
    record_.kind = Record::Kind::primitiveArray;
    record_.elementType = JavaType{hprof::kPrimitiveLetters[type]};
    readAddress(width);
    record_.length = static_cast<uint32_t>(in_.take(width));
    readHash(isHashed);
    readArrayBytes();
  }

  void readLong(uint8_t tag, uint8_t flags) {
    if (tag == longPrimitiveArray)
      return readPrimitiveArray(flags >> 5U, (flags & 0x10) != 0 ? header_.wordBytes : 1,
                                (flags & 2) != 0);
    readAddress(widthOf(flags >> 6U));
    if (tag == classRecord) {
      record_.kind = Record::Kind::klass;
      record_.bytes = in_.u4();
      readHash((flags & 8) != 0);
      record_.classAddress = in_.id();
      const uint16_t nameBytes = in_.u2();
      record_.name = bytesAsText(clampedSlice(file_, in_.position(), nameBytes));
      in_.skip(nameBytes);
    } else {
      isNewClass_ = tag == longInstance;
      record_.kind = isNewClass_ ? Record::Kind::instance : Record::Kind::objectArray;
      record_.classAddress = in_.id();
      readHash((flags & 2) != 0);
    }
    readReferences(in_.u4(), widthOf(flags >> 4U));
    if (record_.kind != Record::Kind::objectArray) return;
    record_.length = tag == objectArray ? in_.u4() : record_.referenceCount;
    readArrayBytes();
  }

  Bytes file_;
  const Header& header_;
  const Place& place_;
  hprof::Cursor in_;
  Record record_;
  bool isNewClass_ = false;
};

}  // namespace

Header readHeader(const Dump& dump) {
  hprof::Cursor in(dump.file, 0, 0);
  in.skip(in.u2());
  Header header{in.u4()};
  const uint32_t flags = in.u4();
  header.wordBytes = (flags & 1) != 0 ? 8 : 4;
  header.hashesAll = (flags & 2) != 0;
  if (!in.overran() && header.version != 5 && header.version != 6)
    throw Unanswerable("{} is a PHD of version {}; 5 and 6 are read", dump.path, header.version);
  in.skip(1);
  for (uint8_t tag = in.u1(); tag != endOfHeader; tag = in.u1()) {
    if (tag != totals && tag != hashSeeds && tag != buildText)
      throw Unanswerable("{} is a PHD that is cut short or damaged in its header", dump.path);
    const uint16_t bytes = tag == buildText ? in.u2() : 8;
    if (tag == buildText) header.build = bytesAsText(clampedSlice(dump.file, in.position(), bytes));
    in.skip(bytes);
  }
  header.firstRecord = in.position() + 1;
  return header;
}

Record readRecord(Bytes file, const Header& header, Place& place) {
  return RecordReader(file, header, place).read(place);
}

Address referenceAt(const Header& header, const Record& record, uint32_t index) {
  const uint8_t* const gap = record.references + uint64_t{index} * record.referenceBytes;
  return addressAfter(header, record.address,
                      loadUnsigned(gap, record.referenceBytes, std::endian::big),
                      record.referenceBytes);
}

}  // namespace jddr::phd
