#pragma once

#include "openj9/stacks/threads.h"

namespace jddr::openj9::stacks {

/// The monitors that are held, wanted or waited on, by address. A thin lock is in no table, so the
/// stacks say which objects to look at, and their lock words who holds them.
std::vector<Monitor> readMonitors(const Jvm& jvm, const J9Threads& threads,
                                  Diagnostics& diagnostics);

}  // namespace jddr::openj9::stacks
