#include "dump/dump.h"

#include <fcntl.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/BinaryFormat/ELF.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/text.h"
#include "dump/limits.h"
#include "dump/mapped_file.h"
#include "dump/read_dump.h"

namespace jddr {
namespace {

Dump openUnpacked(Unpacked unpacked, const std::string& name) {
  struct Storage {
    explicit Storage(Unpacked from) : unpacked(std::move(from)), file(unpacked.dumpPath) {}
    Unpacked unpacked;
    MappedFile file;
  };
  const auto storage = std::make_shared<const Storage>(std::move(unpacked));
  Dump dump = readDump(storage->file.bytes(), name, storage->unpacked.damage);
  dump.container = storage->unpacked.container;
  dump.packedFiles = storage->unpacked.packedFiles;
  dump.storage = storage;
  dump.isMapped = true;
  return dump;
}

void takeLog(DumpFormat format, Bytes file, Dump& dump) {
  if (file.size() > kMaxLogBytes)
    throw Unanswerable("{} is a log of more than {}, which is the limit", dump.path,
                       humanBytes(kMaxLogBytes));
  dump.format = format;
}

}  // namespace

void Dump::unmapForNow(Bytes bytes) const {
  const auto addressOf = [](const uint8_t* byte) { return reinterpret_cast<uintptr_t>(byte); };
  const uint64_t offset = addressOf(bytes.data()) - addressOf(file.data());
  if (!isMapped || offset >= file.size()) return;
  const Bytes pages =
      clampedSlice(file, alignDown(offset, static_cast<uint64_t>(getpagesize())), bytes.size());
  madvise(const_cast<uint8_t*>(pages.data()), pages.size(), MADV_DONTNEED);
}

Dump readDump(Bytes file, const std::string& path, const Diagnostics& unpackingDamage) {
  Dump dump{.path = path, .fileBytes = file.size()};
  dump.file = file;
  dump.damage = dump.unpackingDamage = unpackingDamage;
  if (isMinidump(file))
    readMinidump(file, dump);
  else if (const auto elf = ElfImage::read(file); elf && elf->type == llvm::ELF::ET_CORE)
    readElfCore(*elf, dump);
  else if (const auto heap = formatOfHeapDump(file))
    dump.format = *heap;
  else if (const auto log = formatOfLog(file))
    takeLog(*log, file, dump);
  else
    throw Unanswerable("{} is {}", path, describeOtherFile(file));
  return dump;
}

const NativeThread* findNativeThread(const Dump& dump, uint64_t id) {
  const auto found = std::ranges::find(dump.threads, id, &NativeThread::id);
  return found == dump.threads.end() ? nullptr : &*found;
}

Dump openDump(const std::string& path, Work& work) {
  const bool standardInput = path == "-";
  const std::string name = standardInput ? "standard input" : path;
  const int descriptor =
      standardInput ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY);
  if (descriptor < 0) throw Unanswerable("cannot read {}: {}", name, std::strerror(errno));
  const auto closer = llvm::make_scope_exit([&] { close(descriptor); });

  struct stat status {};
  fstat(descriptor, &status);
  if (S_ISDIR(status.st_mode))
    throw Unanswerable("{} is a folder; give the dump file in it, or ask 'triage'", name);
  if (S_ISCHR(status.st_mode)) throw Unanswerable("{} is a terminal or a device, not a dump", name);
  if (!S_ISREG(status.st_mode))
    return openUnpacked(unpackDump(descriptor, name, work.progress), name);

  const auto file = std::make_shared<const MappedFile>(standardInput ? "/dev/stdin" : path);
  if (!file->bytes().empty() && kindOfFile(file->bytes()) == FileKind::other) {
    std::optional<Unpacked> blocks = unpackGzipBlocks(file->bytes(), work);
    return openUnpacked(blocks ? std::move(*blocks) : unpackDump(descriptor, name, work.progress),
                        name);
  }
  Dump dump = readDump(file->bytes(), name);
  dump.storage = file;
  dump.isMapped = true;
  return dump;
}

}  // namespace jddr
