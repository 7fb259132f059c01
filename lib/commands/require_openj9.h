#pragma once

#include "commands/command.h"

namespace jddr {

/// For a command that belongs to one VM. Throws Unanswerable if the dump holds the other.
inline const Jvm& requireOpenJ9(const Invocation& invocation) {
  const Jvm& jvm = invocation.jvm();
  if (jvm.kind() != VmKind::openj9)
    throw Unanswerable("this command reads OpenJ9's structures, and the dump holds HotSpot");
  return jvm;
}

}  // namespace jddr
