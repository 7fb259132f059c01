#pragma once

#include "ddr/groups.h"
#include "openj9/stacks/threads.h"

namespace jddr::ddr {

Commands threadViews();
Commands stackViews();
Commands monitorViews();
Commands methodViews();
Commands compiledCodeViews();

/// Throws Unanswerable if the dump holds HotSpot.
const openj9::stacks::J9Threads& threadsOf(const Invocation& call);

/// The value of one part of a parameter, as Invocation::address() reads a whole one.
Address addressIn(const Invocation& call, const std::string& text);

/// "!j9method 0x00000000000ED2C0": the command that shows what is at `address`.
std::string commandFor(const Invocation& call, std::string_view command, Address address);

/// As `!stack` and `!stackslots` do.
void showStack(const Invocation& call, const std::string& thread, bool withSlots);

/// Writes the frames, and returns them for JSON.
Value writeStack(const Invocation& call, const openj9::stacks::Stack& stack, bool withSlots);

/// The object monitors that `thread` holds, wants or waits on.
Value writeMonitorsOf(const Invocation& call, const Thread& thread,
                      const std::vector<Monitor>& monitors);

/// Writes a method's attributes and bytecodes, and returns them for JSON.
Value writeRomMethod(const Invocation& call, const openj9::J9ROMClassPointer& owner,
                     const openj9::code::RomMethod& method, bool withMaps);

/// "101": 1 for a reference, the first slot last, as DDR prints it.
std::string bitsOf(const openj9::code::SlotMap& map);

}  // namespace jddr::ddr
