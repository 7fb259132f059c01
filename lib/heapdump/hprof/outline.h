#pragma once

#include <map>
#include <string>
#include <vector>

#include "dump/dump.h"
#include "heapdump/hprof/entries.h"

namespace jddr::hprof {

/// The body of a record, by the id that it begins with.
struct Keyed {
  uint64_t key = 0;
  uint64_t position = 0;  ///< After the key.
  uint32_t bytes = 0;
};

/// The lines of one kind of note.
using NoteRows = std::vector<std::vector<uint64_t>>;

/// A file's records, but for what is inside its heap segments.
struct Outline {
  /// Of a record that was found.
  Cursor at(const Keyed& record) const {
    return {file.first(record.position + record.bytes), record.position, idBytes};
  }
  static const Keyed* find(const std::vector<Keyed>& sorted, uint64_t key);
  /// In modified UTF-8. Empty if the file has no such string.
  std::string_view text(uint64_t id) const;
  /// Each row has at least `columns`. Nothing unless jddr wrote the file.
  NoteRows notes(std::string_view kind, size_t columns) const;

  Bytes file;
  std::string version;  ///< "1.0.2".
  unsigned idBytes = 8;
  // Sorted by key.
  std::vector<Keyed> strings;
  std::vector<Keyed> classesBySerial;
  std::vector<Keyed> frames;
  std::vector<Keyed> traces;

  std::vector<std::string_view> noteTexts;
  std::vector<AddressRange> segments;  ///< The bodies of the chosen dump's, as places in the file.
};

/// `number` is as heapdump::Options has it. What is wrong with the file goes to `dump`.
Outline readOutline(Dump& dump, uint64_t number);

}  // namespace jddr::hprof
