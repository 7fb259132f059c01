#pragma once

#include "jvm/jvm.h"

namespace jddr::openj9::stacks {

/// The J9RASCrashInfo that the VM's signal handler fills in.
struct CrashRecord {
  Address thread = 0;  ///< The J9VMThread; 0 if the thread was not the VM's.
  uint64_t nativeThreadId = 0;
  std::string_view text;  ///< Its gpInfo: the signal and the registers as name=value.
};

std::optional<CrashRecord> readCrashRecord(const Jvm& jvm);
Fault faultOf(const Dump& dump, const CrashRecord& record);

/// The thread that had the VM write this dump; 0 if something else wrote it.
uint64_t dumpingThreadId(const Jvm& jvm);

DumpCause readDumpCause(const Jvm& jvm, Diagnostics& diagnostics);

}  // namespace jddr::openj9::stacks
