#pragma once

#include <memory>

#include "jvm/jvm.h"

namespace jddr::heapdump {

struct Options {
  uint64_t number = 0;       ///< Of the dump in a file that has several, from 1. 0 takes the first.
  std::string layout;        ///< As --layout takes it.
  const Jvm* log = nullptr;  ///< A javacore's.
  const StoredSections& stored;
};

/// The VM that an HPROF or a PHD file tells of. It reads the file once, and completes `dump`, on
/// which `memory` stands. Throws Unanswerable if the file has no heap that can be read.
std::unique_ptr<Jvm> openJvm(Dump& dump, const AddressSpace& memory, const Options& options,
                             Work& work);

}  // namespace jddr::heapdump
