#include "heapdump/hprof/entries.h"

namespace jddr::hprof {
namespace {

constexpr unsigned kPlausibleEntries = 8;

uint64_t bytesOfClassEntry(Bytes rest, unsigned idBytes) {
  Cursor in(rest, 1 + 7 * idBytes + 4 + 4, idBytes);
  // The constants, the statics and the fields: what names each, and whether it has a value.
  for (const auto& [nameBytes, hasValue] :
       {std::pair(2U, true), {idBytes, true}, {idBytes, false}}) {
    for (unsigned left = in.u2(); left != 0; --left) {
      in.skip(nameBytes);
      const unsigned valueBytes = bytesOfCode(in.u1(), idBytes);
      if (valueBytes == 0) return 0;
      if (hasValue) in.skip(valueBytes);
    }
  }
  return in.position();
}

template <class Id>
bool startsPlausibleRun(Bytes file, uint64_t position, uint64_t end) {
  for (unsigned count = 0; count < kPlausibleEntries && position < end; ++count) {
    const Entry tag{file[position]};
    // Roots are too short to tell from data, but they may follow the last object.
    if (count == 0 && (tag < Entry::classDump || tag > Entry::primitiveArray)) return false;
    const uint64_t bytes = bytesOfEntry<Id>(&file[position], end - position);
    if (bytes == 0 || (count == 0 && EntryForm<Id>::address(&file[position]) == 0)) return false;
    position += bytes;
  }
  return true;
}

}  // namespace

uint64_t bytesOfRareEntry(Bytes rest, unsigned idBytes) {
  uint64_t bytes = 1 + idBytes;
  switch (Entry{rest[0]}) {
    case Entry::classDump: bytes = bytesOfClassEntry(rest, idBytes); break;
    case Entry::jniGlobalRoot: bytes += idBytes; break;
    case Entry::nativeStackRoot:
    case Entry::threadBlockRoot:
    case Entry::heapName: bytes += 4; break;
    case Entry::jniLocalRoot:
    case Entry::frameRoot:
    case Entry::threadRoot:
    case Entry::jniMonitorRoot: bytes += 8; break;
    case Entry::arrayWithoutData:
      bytes += 9;
      if (bytes <= rest.size() && bytesOfCode(rest[bytes - 1], 0) == 0) return 0;
      break;
    case Entry::classRoot:
    case Entry::monitorRoot:
    case Entry::otherRoot:
    case Entry::internedStringRoot:
    case Entry::finalizingRoot:
    case Entry::debuggerRoot:
    case Entry::referenceCleanupRoot:
    case Entry::vmInternalRoot:
    case Entry::unreachable: break;
    default: return 0;
  }
  return bytes <= rest.size() ? bytes : 0;
}

std::optional<uint64_t> findPlausibleEntry(Bytes file, AddressRange window, uint64_t end,
                                           unsigned idBytes) {
  const auto isStart = idBytes == 4 ? startsPlausibleRun<uint32_t> : startsPlausibleRun<uint64_t>;
  for (uint64_t position = window.start; position < window.end; ++position)
    if (isStart(file, position, end)) return position;
  return std::nullopt;
}

}  // namespace jddr::hprof
