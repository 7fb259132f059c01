#include <fmt/format.h>

#include "analysis/threads/thread_set.h"
#include "base/text.h"
#include "commands/parsing.h"
#include "ddr/groups.h"
#include "ddr/openj9/views.h"
#include "openj9/stacks/threads.h"

namespace jddr::ddr {
namespace {

using openj9::stacks::J9VMThreadPointer;

Value::Record writeVmThread(const Invocation& call, const Thread& thread) {
  const J9VMThreadPointer vmThread(call.jvm().context(), thread.address);
  call.report.print("{}  {}  {}  tid {} ({}) // ({})", commandFor(call, "stack", thread.address),
                    vmThread.formatShort(), vmThread.osThread().formatShort(), hex(thread.nativeId),
                    thread.nativeId, thread.name);
  if (const auto own = openj9::stacks::mountedContinuation(vmThread)) {
    call.report.line("  That stack is a virtual thread's; the carrier's own is " +
                     commandFor(call, "stack", own->address()));
  }
  return {{"name", thread.name},
          {"j9vmthread", Value::Hex{thread.address}},
          {"j9thread", Value::address(vmThread.osThread().address())},
          {"tid", thread.nativeId}};
}

void writeThreadFlags(const Invocation& call, const Thread& thread, Value::Record& record) {
  const J9VMThreadPointer vmThread(call.jvm().context(), thread.address);
  const uint64_t publicFlags = vmThread.publicFlags().value();
  const uint64_t privateFlags = vmThread.privateFlags().value();
  const std::optional<UDATA> inNative = vmThread.inNative();
  call.report.print("  publicFlags={} privateFlags={}{}", hex(publicFlags), hex(privateFlags),
                    inNative ? fmt::format(" inNative={}", inNative->value()) : "");
  record.emplace_back("public_flags", Value::Hex{publicFlags});
  record.emplace_back("private_flags", Value::Hex{privateFlags});
}

std::vector<Thread> threadsToList(const Invocation& call, std::string_view view) {
  std::vector<Thread> threads = threadsOf(call).all();
  const std::optional<uint64_t> id = call.arguments.count("TID");
  if (id.has_value() != (view == "search"))
    throw UsageError("a thread id goes with search, as in: !threads search 4242");
  if (id) std::erase_if(threads, [&](const Thread& each) { return each.nativeId != *id; });
  if (id && threads.empty()) call.report.print("No thread has the id {}.", *id);
  return threads;
}

void runVmThreads(Invocation& call) {
  const std::string view = toLower(call.text("VIEW"));
  constexpr std::string_view kViews[] = {"", "stack", "stackslots", "flags", "search", "monitors"};
  if (std::ranges::count(kViews, view) == 0)
    throw UsageError("the views of !threads are stack, stackslots, flags, monitors and search TID");
  const auto& threads = threadsOf(call);
  Diagnostics& diagnostics = call.work.diagnostics;
  const auto monitors = view == "monitors" ? threads.monitors(diagnostics) : std::vector<Monitor>();

  Value::List list;
  for (const Thread& thread : threadsToList(call, view)) {
    diagnostics.attempt("the thread at " + hex(thread.address), [&] {
      Value::Record record = writeVmThread(call, thread);
      const Thread running =
          openj9::stacks::readMountedThread(call.jvm(), thread, diagnostics).value_or(thread);
      if (view == "flags") writeThreadFlags(call, thread, record);
      if (view == "monitors")
        record.emplace_back("monitors", writeMonitorsOf(call, running, monitors));
      if (view.starts_with("stack")) {
        record.emplace_back("frames", writeStack(call, threads.stackOf(running, diagnostics),
                                                 view == "stackslots"));
        call.report.line();
      }
      list.emplace_back(std::move(record));
    });
  }
  call.report.set("threads", std::move(list));
}

void runVirtualThreads(Invocation& call) {
  const std::vector<Thread> threads = threadsOf(call).virtualThreads(call.work);
  call.report.list("threads", threads, [&](const Thread& thread) {
    const bool isMounted = thread.carrier != 0;
    call.report.print(
        "{}  {}  {}  {} // #{} ({})", commandFor(call, "stack", thread.address),
        commandFor(call, isMounted ? "j9vmthread" : "j9vmcontinuation", thread.address),
        commandFor(call, "j9object", thread.object), nameOf(thread.state), thread.javaId,
        thread.name);
    return Value::Record{{"name", thread.name},
                         {"id", thread.javaId},
                         {"state", nameOf(thread.state)},
                         {"object", Value::Hex{thread.object}},
                         {"continuation", Value::address(isMounted ? 0 : thread.address)},
                         {"carrier", Value::address(thread.carrier)}};
  });
  call.report.line(countOf(threads.size(), "virtual thread") + ".");
}

void runGpInfo(Invocation& call) {
  Report& report = call.report;
  const auto crash = openj9::stacks::readCrashRecord(requireOpenJ9(call));
  if (!crash) {
    report.line("The VM recorded no crash: the dump has no J9RASCrashInfo.");
    report.set("gpinfo", nullptr);
    return;
  }
  report.line("Failing Thread: " + commandFor(call, "j9vmthread", crash->thread));
  report.print("Failing Thread ID: {} ({})", hex(crash->nativeThreadId), crash->nativeThreadId);
  report.line("gpInfo:");
  for (const std::string& line : splitAt('\n', crash->text))
    if (!line.empty()) report.line(line);
  report.set("gpinfo", Value::Record{{"j9vmthread", Value::address(crash->thread)},
                                     {"tid", crash->nativeThreadId},
                                     {"text", crash->text}});
}

}  // namespace

Commands threadViews() {
  return {newCommand("!threads", "OpenJ9's threads, with the commands that open each",
                     {{"VIEW", "", "stack, stackslots, flags, monitors or search"},
                      {"TID", "", "The native thread id to search for"}},
                     "!threads stack", runVmThreads),
          newCommand("!vthreads", "OpenJ9's virtual threads, mounted or not", {}, "!vthreads",
                     runVirtualThreads),
          newCommand("!gpinfo", "OpenJ9's own record of a crash", {}, "!gpinfo", runGpInfo)};
}

}  // namespace jddr::ddr
