#pragma once

#include <span>

#include "dump/dump.h"

namespace jddr {

/// A Linux signal, by the numbers that all our CPUs share. `address` is si_addr; it is kept only
/// if the CPU raised the signal.
Fault linuxFault(int signal, std::optional<int> code, std::optional<Address> address);

/// Decodes Linux's siginfo_t. Nothing if it is cut short, or names no signal that ends a process.
std::optional<Fault> readSignalInfo(const Target& target, Bytes info);

/// Whether the CPU raises that signal, or it is an exception of Windows.
bool isFaultSignal(std::string_view signal);

/// False for no signal, and for the SIGSTOP with which a debugger holds a process.
bool isLinuxFault(int signal);

/// A Windows exception record. Nothing if the code only marks a dump that was asked for.
std::optional<Fault> windowsFault(uint32_t code, std::span<const uint64_t> parameters);

/// A Mach exception. Nothing if the code only marks a dump that was asked for.
std::optional<Fault> macFault(uint32_t exception, uint32_t code, Address address);

}  // namespace jddr
