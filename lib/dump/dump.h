#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/address.h"
#include "base/dump_text.h"
#include "base/target.h"
#include "base/work.h"

namespace jddr {

enum class DumpFormat { elf, minidump, hsErr, javacore, hprof, phd };

/// One mapping of the process.
struct Segment {
  AddressRange range;
  Bytes saved;            ///< The mapping's first bytes, as far as the file has them.
  uint64_t cutBytes = 0;  ///< Lost to truncation, after `saved`. The rest was never written.
  bool readable = true;
  bool writable = false;
  bool executable = false;
};

/// A part of a file that the process had mapped.
struct FileMapping {
  AddressRange range;
  uint64_t fileOffset = 0;
  std::string path;
};

/// An executable or a shared library.
struct Module {
  AddressRange range;
  std::string path;     ///< As the process knew it.
  std::string buildId;  ///< Lower-case hexadecimal; empty if unknown.

  /// The last part of the path.
  std::string_view name() const {
    return std::string_view(path).substr(path.find_last_of("/\\") + 1);
  }
};

struct Register {
  std::string_view name;  ///< Lower case, as in the CPU's manual: "rax", "r13", "x20".
  uint64_t value = 0;
};

struct Registers {
  Address pc = 0;
  Address sp = 0;
  Address fp = 0;
  Address link = 0;  ///< The return address register, on CPUs that have one.
  std::vector<Register> all;

  std::optional<uint64_t> named(std::string_view name) const {
    for (const Register& each : all)
      if (each.name == name) return each.value;
    return std::nullopt;
  }
};

struct NativeThread {
  uint64_t id = 0;
  std::optional<Registers> registers;
  uint64_t blockedSignals = 0;  ///< Linux's mask, whose lowest bit is signal 1.
};

/// The process that sent a signal.
struct SignalSender {
  uint64_t pid = 0;  ///< 0 if it is outside the receiver's container.
  uint64_t uid = 0;
};

/// A signal or an operating system exception.
struct Fault {
  std::string signal;              ///< "SIGSEGV", "EXCEPTION_ACCESS_VIOLATION".
  std::string code;                ///< "SEGV_MAPERR"; may be empty.
  std::optional<Address> address;  ///< Only where a memory access or an instruction raised it.
  uint64_t threadId = 0;
  std::optional<Registers> registers;  ///< At the fault.
  std::optional<SignalSender> sender;

  /// By kill() or its kin, and not by the CPU or the kernel.
  bool wasSent() const { return code == "SI_USER" || code == "SI_QUEUE" || code == "SI_TKILL"; }
};

/// A file that came in the dump's archive, as jpackcore's libraries do.
struct PackedFile {
  std::string name;  ///< In the archive.
  std::string path;  ///< Opens the unpacked copy for as long as the dump lives.
  bool isLog = false;
};

/// What the dump file says, before any JVM is looked for.
struct Dump {
  std::string path;
  DumpFormat format = DumpFormat::elf;
  Target target;
  std::string operatingSystem;  ///< "linux", "windows", "macos".
  uint64_t processId = 0;
  DumpText commandLine;  ///< May be cut short or empty.
  bool truncated = false;
  std::string writer;          ///< "kernel", "gcore", "Breakpad"; empty if unknown.
  std::string container;       ///< "gzip", "zip"; empty for a plain file.
  uint64_t fileBytes = 0;      ///< After unpacking.
  bool stacksOnly = false;     ///< A small minidump, which has no heap.
  Address programHeaders = 0;  ///< Of an ELF process's executable, where the dump says.

  std::vector<Segment> segments;  ///< Sorted and disjoint.
  std::vector<FileMapping> fileMappings;
  std::vector<Module> modules;  ///< As the file lists them; AddressSpace has the completed list.
  std::vector<PackedFile> packedFiles;
  std::vector<NativeThread> threads;
  std::optional<Fault> fault;  ///< The file's own record, which a JVM's handler may have replaced.

  Diagnostics damage;                   ///< What is wrong with the file itself.
  std::shared_ptr<const void> storage;  ///< Keeps the segments' bytes mapped.
  Bytes file;                           ///< After unpacking.
  Diagnostics unpackingDamage;          ///< A part of `damage`.
  uint64_t heapNumber = 0;              ///< Which of a file's heap dumps was asked for, if one was.
  bool isMapped = false;  ///< Whether `file` is a mapping of a file, and so can be read again.

  /// Unmaps some of `file` until it is next read. Left to the exit, that is done on one core.
  void unmapForNow(Bytes bytes) const;

  bool isLog() const { return format == DumpFormat::hsErr || format == DumpFormat::javacore; }
  bool isHeapDump() const { return format == DumpFormat::hprof || format == DumpFormat::phd; }
};

/// Null if the dump has no such thread.
const NativeThread* findNativeThread(const Dump& dump, uint64_t id);

/// `paths`, with each folder replaced by the dumps, logs and packed files in and below it.
/// Throws Unanswerable for a folder that has none.
std::vector<std::string> dumpsAmong(const std::vector<std::string>& paths);

/// Maps the dump at `path`, unpacking it if need be; "-" is standard input.
/// Throws Unanswerable if it is no dump that we read.
Dump openDump(const std::string& path, Work& work);

}  // namespace jddr
