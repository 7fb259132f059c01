#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "base/text.h"
#include "dump/faults.h"
#include "dump/limits.h"
#include "dump/minidump_streams.h"
#include "dump/read_dump.h"
#include "dump/registers.h"

namespace jddr {
namespace {

using MinidumpStream = MinidumpStreams::Type;

Target targetOfProcessor(llvm::minidump::ProcessorArchitecture processor) {
  using Processor = llvm::minidump::ProcessorArchitecture;
  switch (processor) {
    case Processor::X86: return {Architecture::x86, 4};
    case Processor::AMD64: return {Architecture::x86_64, 8};
    case Processor::ARM: return {Architecture::arm, 4};
    case Processor::ARM64:
    case Processor::BP_ARM64: return {Architecture::aarch64, 8};
    default: return {};
  }
}

std::string_view systemOfPlatform(llvm::minidump::OSPlatform platform) {
  using Platform = llvm::minidump::OSPlatform;
  switch (platform) {
    case Platform::Win32NT:
    case Platform::Win32Windows: return "windows";
    case Platform::Linux:
    case Platform::Android: return "linux";
    case Platform::MacOSX:
    case Platform::IOS: return "macos";
    default: return "unknown";
  }
}

void readMinidumpProcess(const MinidumpStreams& streams, Dump& dump) {
  const auto* system =
      recordAt<llvm::minidump::SystemInfo>(streams.first(MinidumpStream::SystemInfo), 0);
  if (system == nullptr)
    throw Unanswerable(
        "{} is a minidump that does not name its CPU: it is cut short or damaged; dump again",
        dump.path);
  dump.target = targetOfProcessor(system->ProcessorArch);
  dump.operatingSystem = systemOfPlatform(system->PlatformId);

  const auto has = [&](uint32_t type) { return !streams.first(MinidumpStream{type}).empty(); };
  constexpr uint32_t kCrashpadInfo = 0x43500001;
  constexpr uint32_t kBreakpadInfo = 0x47670001;
  constexpr uint32_t kLinuxDsoDebug = 0x4767000A;
  if (has(kCrashpadInfo))
    dump.writer = "Crashpad";
  else if (has(kBreakpadInfo) || has(kLinuxDsoDebug))
    dump.writer = "Breakpad";

  // MINIDUMP_MISC_INFO: size, flags, process id.
  const auto misc = recordsIn<llvm::support::ulittle32_t>(streams.first(MinidumpStream::MiscInfo));
  if (misc.size() > 2 && (misc[1] & 1) != 0) dump.processId = misc[2];
  std::string arguments(
      bytesAsText(clampedSlice(streams.first(MinidumpStream::LinuxCMDLine), 0, 1 << 20)));
  std::ranges::replace(arguments, '\0', ' ');
  dump.commandLine = llvm::StringRef(arguments).rtrim().str();
}

/// An ELF build-id, or a PDB's GUID and age as symbol servers spell them.
std::string buildIdOfCodeView(Bytes record) {
  const auto hexOf = [](Bytes bytes) {
    return llvm::toHex(bytesAsText(bytes), /*LowerCase=*/true);
  };
  if (bytesAsText(record).starts_with("LEpB")) return hexOf(clampedSlice(record, 4, 64));
  if (!bytesAsText(record).starts_with("RSDS") || record.size() < 24) return {};
  const auto number = [&](size_t offset, unsigned size) {
    return loadUnsigned(&record[offset], size, std::endian::little);
  };
  return fmt::format("{:08x}{:04x}{:04x}{}{:x}", number(4, 4), number(8, 2), number(10, 2),
                     hexOf(record.subspan(12, 8)), number(20, 4));
}

void readMinidumpModules(const MinidumpStreams& streams, Dump& dump) {
  const auto modules = streams.list<llvm::minidump::Module>(MinidumpStream::ModuleList);
  refuseOverLimit(dump.path, modules.size(), kMaxDumpModules, "module");
  for (const llvm::minidump::Module& each : modules)
    dump.modules.push_back({{each.BaseOfImage, each.BaseOfImage + each.SizeOfImage},
                            streams.textAt(each.ModuleNameRVA),
                            buildIdOfCodeView(streams.at(each.CvRecord))});
}

void readMinidumpThreads(const MinidumpStreams& streams, Dump& dump) {
  const auto threads = streams.list<llvm::minidump::Thread>(MinidumpStream::ThreadList);
  refuseOverLimit(dump.path, threads.size(), kMaxDumpThreads, "thread");
  for (const llvm::minidump::Thread& each : threads)
    dump.threads.push_back(
        {each.ThreadId, readMinidumpRegisters(dump.target, streams.at(each.Context))});
  if (threads.empty())
    dump.damage.add("the minidump's threads are lost, and with them all registers");
}

std::optional<Fault> faultOfException(const Dump& dump, const llvm::minidump::Exception& record,
                                      Address pc) {
  if (dump.operatingSystem == "macos")
    return macFault(record.ExceptionCode, record.ExceptionFlags, record.ExceptionAddress);
  if (dump.operatingSystem == "linux") {
    if (!isLinuxFault(static_cast<int>(record.ExceptionCode))) return std::nullopt;
    // LLDB and older Breakpads store no si_code, and LLDB gives the pc for the address.
    constexpr uint32_t kWrittenByLldb = 0x4C4C4442;
    const bool hasCode = record.ExceptionFlags != 0 && record.ExceptionFlags != kWrittenByLldb;
    const bool hasAddress = hasCode || record.ExceptionAddress != pc;
    return linuxFault(
        static_cast<int>(record.ExceptionCode),
        hasCode ? std::optional(static_cast<int>(record.ExceptionFlags)) : std::nullopt,
        hasAddress ? std::optional<Address>(record.ExceptionAddress) : std::nullopt);
  }
  std::vector<uint64_t> parameters;
  for (size_t i = 0; i < std::min<size_t>(record.NumberParameters, 2); ++i)
    parameters.push_back(lowBits(record.ExceptionInformation[i], 8 * dump.target.pointerSize));
  return windowsFault(record.ExceptionCode, parameters);
}

// LLDB writes an exception for each thread that it stopped; the first true one counts.
void readMinidumpFault(const MinidumpStreams& streams, Dump& dump) {
  for (const Bytes stream : streams.all(MinidumpStream::Exception)) {
    const auto* exception = recordAt<llvm::minidump::ExceptionStream>(stream, 0);
    if (exception == nullptr) continue;
    const std::optional<Registers> registers =
        readMinidumpRegisters(dump.target, streams.at(exception->ThreadContext));
    dump.fault = faultOfException(dump, exception->ExceptionRecord, registers ? registers->pc : 0);
    if (!dump.fault) continue;
    dump.fault->threadId = exception->ThreadId;
    dump.fault->registers = registers;
    return;
  }
}

}  // namespace

bool isMinidump(Bytes file) { return bytesAsText(file).starts_with("MDMP\x93\xa7"); }

void readMinidump(Bytes file, Dump& dump) {
  const MinidumpStreams streams(file, dump.path);
  dump.format = DumpFormat::minidump;
  readMinidumpProcess(streams, dump);
  const uint64_t promised = std::max(streams.promisedBytes(), readMinidumpMemory(streams, dump));
  dump.truncated = promised > file.size();
  if (dump.truncated)
    dump.damage.add(
        fmt::format("the minidump is truncated: the last {} of {} are missing, likely from a "
                    "full disk or an unfinished copy; copy the file or dump again",
                    humanBytes(promised - file.size()), humanBytes(promised)));
  readMinidumpModules(streams, dump);
  readMinidumpThreads(streams, dump);
  readMinidumpFault(streams, dump);
}

}  // namespace jddr
