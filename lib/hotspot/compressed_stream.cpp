#include "hotspot/compressed_stream.h"

#include "structures/hotspot/classes.h"

namespace jddr::hotspot {

// 20 stopped using the byte 0 in every stream; the field stream of 21 is the sign of it.
CompressedStream::CompressedStream(const Context& context, Address start, uint64_t maxBytes)
    : memory_(&context.memory()),
      start_(start),
      bytes_(memory_->bytesFrom(start)),
      excludedBytes_(InstanceKlassPointer::_fieldinfo_streamOffset(context) ? 1 : 0) {
  if (bytes_.size() > maxBytes) bytes_ = bytes_.first(maxBytes);
}

uint8_t CompressedStream::readByte() {
  if (used_ == bytes_.size()) {
    memory_->bytes(position(), 1);  // Throws with the cause if the byte is missing.
    throw CorruptData(position(), "a compressed stream runs past its end");
  }
  return bytes_[used_++];
}

uint32_t CompressedStream::readUnsigned() {
  constexpr unsigned kMaxBytes = 5;
  constexpr unsigned kBitsPerByte = 6;
  constexpr uint32_t kFirstContinuingByte = 192;
  uint32_t value = 0;
  for (unsigned index = 0; index < kMaxBytes; ++index) {
    const uint32_t byte = readByte();
    value += (byte - excludedBytes_) << (kBitsPerByte * index);
    if (byte < kFirstContinuingByte) break;
  }
  return value;
}

int32_t CompressedStream::readSigned() {
  const uint32_t zigzag = readUnsigned();
  return static_cast<int32_t>((zigzag >> 1) ^ (0 - (zigzag & 1)));
}

}  // namespace jddr::hotspot
