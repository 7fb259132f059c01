#pragma once

#include "openj9/stacks/stack.h"

namespace jddr::openj9::stacks {

/// Why compiled code called a helper.
enum class ResolveType {
  other,
  data,
  staticMethod,
  specialMethod,
  virtualMethod,  ///< Also an interface method.
  interfaceLookup,
  recompilation,
  induceOsr,
  stackOverflow,
  failedMethodLock,
  exceptionCatch,
};

ResolveType resolveTypeOf(const Context& context, uint64_t frameFlags);

/// A call that compiled code had begun when it needed a helper.
struct PendingCall {
  Address callerSp = 0;
  /// No stack map covers the arguments, which may still be in saved registers.
  std::vector<Address> references;
};

/// `sp` is just above the resolve frame, and `pc` is where it returns to. If no call is pending,
/// the caller's stack pointer is `sp`.
PendingCall readPendingCall(const Jvm& jvm, const code::CodeIndex& code, const StackFrame& resolve,
                            Address pc, Address sp);

}  // namespace jddr::openj9::stacks
