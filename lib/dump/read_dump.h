#pragma once

#include <list>

#include "dump/dump.h"
#include "dump/elf_image.h"
#include "dump/scratch_file.h"

namespace jddr {

/// Reads the bytes of an ELF core or a minidump, which the caller keeps alive. `path` is for
/// messages. Throws Unanswerable, saying what they are instead, for anything else.
Dump readDump(Bytes file, const std::string& path, const Diagnostics& unpackingDamage = {});

/// Fills in `dump` from an ELF file of type ET_CORE.
void readElfCore(const ElfImage& core, Dump& dump);

/// Fills in the threads, the signal, the mapped files and the process from a core's notes.
void readCoreNotes(const ElfImage& core, Dump& dump);

/// The segment at `start`, whose first `savedBytes` the file should hold at `fileOffset`.
Segment segmentInFile(Bytes file, uint64_t fileOffset, uint64_t savedBytes, Address start,
                      uint64_t memoryBytes);

/// Sorts the segments and trims their overlaps. Returns whether there were any.
bool makeSegmentsDisjoint(std::vector<Segment>& segments);

bool isMinidump(Bytes file);

/// Fills in `dump` from a minidump of Windows, Breakpad, Crashpad or LLDB.
void readMinidump(Bytes file, Dump& dump);

enum class FileKind { dump, log, library, other, heapDump };

/// How many of a file's first bytes the functions below look at.
constexpr size_t kFileKindBytes = 64 << 10;

FileKind kindOfFile(Bytes start);

std::optional<DumpFormat> formatOfHeapDump(Bytes start);

/// By its first words, which may follow the text of a ticket or a mail.
std::optional<DumpFormat> formatOfLog(Bytes start);

/// Completes "FILE is ..." for a file that is no dump that we read, with the tool to use instead.
std::string describeOtherFile(Bytes start);

/// What came out of a compressed file, an archive or a pipe.
struct Unpacked {
  std::list<ScratchFile> files;
  std::string dumpPath;
  std::string container;
  std::vector<PackedFile> packedFiles;
  Diagnostics damage;
};

/// Unpacks the first dump in an open file, and the libraries that came with it. Throws
/// Unanswerable, saying what the file `name` is instead, if it holds none.
Unpacked unpackDump(int descriptor, const std::string& name, Progress& progress);

/// Unpacks, on every core, the many small gzip members that `jcmd GC.heap_dump -gz` writes. Nothing
/// for any other file, or for one that is not whole.
std::optional<Unpacked> unpackGzipBlocks(Bytes file, Work& work);

}  // namespace jddr
