#pragma once

#include "heapdump/hprof/class_entries.h"
#include "heapdump/hprof/survey.h"

namespace jddr::hprof {

std::unique_ptr<Threads> readThreads(const Jvm& jvm, const Outline& outline, const Survey& survey,
                                     Diagnostics& damage);

/// `jvm` has its threads from readThreads().
std::unique_ptr<Roots> readRoots(const Jvm& jvm, const Outline& outline, const Survey& survey,
                                 const std::vector<ClassEntry>& classes, bool isWhole);

}  // namespace jddr::hprof
