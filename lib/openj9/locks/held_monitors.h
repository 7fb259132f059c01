#pragma once

#include "openj9/stacks/stack.h"

namespace jddr::openj9::stacks {

/// For each of the stack's frames, the objects whose monitors it has entered or is entering.
std::vector<std::vector<Address>> readHeldMonitors(const Jvm& jvm, const Stack& stack,
                                                   Diagnostics& diagnostics);

/// The records of the interpreter's monitorenter instructions, then those of JNI's MonitorEnter.
std::vector<J9MonitorEnterRecordPointer> monitorRecordsOf(const Context& context,
                                                          const StackTop& top);

}  // namespace jddr::openj9::stacks
