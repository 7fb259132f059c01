#include <fmt/format.h>

#include "analysis/threads/thread_set.h"
#include "base/text.h"
#include "ddr/openj9/views.h"
#include "openj9/locks/monitors.h"
#include "openj9/stacks/threads.h"
#include "report/views/views.h"

namespace jddr::ddr {
namespace {

using openj9::stacks::SystemMonitor;

constexpr std::string_view kMonitorFilters[] = {"owned", "waiting", "blocked", "active", "all"};

template <class AnyMonitor>
bool passesFilter(const AnyMonitor& monitor, std::string_view filter) {
  const auto wants = [&](std::string_view kind) { return filter == kind || filter == "active"; };
  return filter == "all" || (wants("owned") && monitor.owner != 0) ||
         (wants("waiting") && !monitor.waiting.empty()) ||
         (wants("blocked") && !monitor.blocked.empty());
}

template <class AnyMonitor>
bool involves(const AnyMonitor& monitor, Address thread) {
  return thread != 0 &&
         (monitor.owner == thread || std::ranges::count(monitor.blocked, thread) != 0 ||
          std::ranges::count(monitor.waiting, thread) != 0);
}

/// Object monitors name a thread by its java.lang.Thread, and system monitors by its J9Thread.
class MonitorWriter {
 public:
  explicit MonitorWriter(const Invocation& call)
      : call_(call), threads_(call.jvm(), false, call.work) {
    for (const Thread& thread : threads_.all()) byOsThread_[osThreadOf(thread)] = &thread;
  }

  Address osThreadOf(const Thread& thread) const {
    Address osThread = 0;
    call_.work.diagnostics.attempt("the thread at " + hex(thread.address), [&] {
      const openj9::stacks::J9VMThreadPointer vmThread(call_.jvm().context(), thread.address);
      osThread = vmThread.osThread().address();
    });
    return osThread;
  }

  Value write(const Monitor& monitor) const {
    const std::string className = classNameAt(call_.jvm(), monitor.object, call_.work.diagnostics);
    call_.report.print("Object monitor for {}  {}, {}",
                       commandFor(call_, "j9object", monitor.object), className, monitor.kind);
    return writeThreads(
        monitor,
        {{"object", Value::Hex{monitor.object}}, {"class", className}, {"kind", monitor.kind}},
        [&](Address object) {
          const Thread* thread = threads_.byObject(object);
          return Named{threads_.nameOf(object),
                       thread != nullptr ? commandFor(call_, "j9vmthread", thread->address)
                                         : commandFor(call_, "j9object", object)};
        });
  }

  Value write(const SystemMonitor& monitor) const {
    call_.report.print("{}  {}", commandFor(call_, "j9threadmonitor", monitor.address),
                       monitor.name);
    return writeThreads(monitor, {{"address", Value::Hex{monitor.address}}, {"name", monitor.name}},
                        [&](Address osThread) {
                          const auto found = byOsThread_.find(osThread);
                          return Named{
                              found != byOsThread_.end() ? found->second->name : hex(osThread),
                              commandFor(call_, "j9thread", osThread)};
                        });
  }

 private:
  struct Named {
    std::string name;
    std::string command;
  };

  template <class AnyMonitor, class Name>
  Value writeThreads(const AnyMonitor& monitor, Value::Record record, const Name& nameOf) const {
    const auto write = [&](std::string_view role, Address thread) -> Value {
      const Named named = nameOf(thread);
      call_.report.print("    {}  {}  {}", role, named.command, named.name);
      return named.name;
    };
    const std::string owner =
        monitor.entries > 1 ? fmt::format("Owner, {} times:", monitor.entries) : "Owner:  ";
    record.emplace_back("owner", monitor.owner == 0 ? Value() : write(owner, monitor.owner));
    record.emplace_back("entries", monitor.entries);
    record.emplace_back("blocked", Value::listOf(monitor.blocked, [&](Address thread) {
                          return write("Blocked:", thread);
                        }));
    record.emplace_back("waiting", Value::listOf(monitor.waiting, [&](Address thread) {
                          return write("Waiting:", thread);
                        }));
    return record;
  }

  const Invocation& call_;
  ThreadSet threads_;
  std::unordered_map<Address, const Thread*> byOsThread_;
};

/// Which monitors a command line asks for.
struct MonitorQuery {
  bool objects = true;
  bool system = true;
  std::string filter = "active";
  std::optional<Address> object;
  std::optional<Address> thread;  ///< Its J9VMThread, J9Thread or java.lang.Thread.
};

MonitorQuery parseMonitorQuery(const Invocation& call) {
  const std::string view = toLower(call.text("VIEW", "active"));
  const std::optional<std::string> argument = call.arguments.text("ARGUMENT");
  MonitorQuery query;
  if (view == "object" && argument) {
    query.system = false;
    query.object = addressIn(call, *argument);
  } else if ((view == "thread" || view == "j9vmthread" || view == "j9thread") && argument) {
    query.thread = addressIn(call, *argument);
  } else if (view == "objects" || view == "system") {
    (view == "objects" ? query.system : query.objects) = false;
    query.filter = toLower(argument.value_or("active"));
  } else {
    query.filter = argument ? "" : view;
  }
  if (std::ranges::count(kMonitorFilters, query.filter) == 0) {
    throw UsageError(
        "give [objects|system] [owned|waiting|blocked|active|all], object ADDRESS, thread ADDRESS "
        "or deadlock");
  }
  return query;
}

void runMonitors(Invocation& call) {
  const auto& threads = threadsOf(call);
  if (equalsIgnoringCase(call.text("VIEW"), "deadlock")) return call.show(answers::deadlocks(call));
  const MonitorQuery query = parseMonitorQuery(call);
  const MonitorWriter writer(call);
  Diagnostics& diagnostics = call.work.diagnostics;
  std::vector<Monitor> objects;
  std::vector<SystemMonitor> system;
  if (query.objects) objects = threads.monitors(diagnostics);
  if (query.system) system = openj9::stacks::readSystemMonitors(call.jvm(), diagnostics);

  std::erase_if(objects, [&](const Monitor& each) {
    return !passesFilter(each, query.filter) || query.object.value_or(each.object) != each.object;
  });
  std::erase_if(system, [&](const auto& each) { return !passesFilter(each, query.filter); });
  if (query.thread) {
    const auto thread = std::ranges::find_if(threads.all(), [&](const Thread& each) {
      return each.address == query.thread || each.object == query.thread ||
             writer.osThreadOf(each) == query.thread;
    });
    if (thread == threads.all().end())
      throw UsageError(hex(query.thread.value_or(0)) + " is no thread; see !threads");
    const Thread running =
        openj9::stacks::readMountedThread(call.jvm(), *thread, diagnostics).value_or(*thread);
    const Address osThread = writer.osThreadOf(*thread);
    std::erase_if(objects, [&](const Monitor& each) { return !involves(each, running.object); });
    std::erase_if(system, [&](const SystemMonitor& each) { return !involves(each, osThread); });
  }

  const auto write = [&](const auto& each) { return writer.write(each); };
  if (query.objects) call.report.list("object_monitors", objects, write);
  if (query.system) call.report.list("system_monitors", system, write);
  call.report.line(countOf(objects.size() + system.size(), "monitor") + ".");
}

}  // namespace

Value writeMonitorsOf(const Invocation& call, const Thread& thread,
                      const std::vector<Monitor>& monitors) {
  Value::List list;
  for (const Monitor& monitor : monitors) {
    const bool isOwner = monitor.owner != 0 && monitor.owner == thread.object;
    if (!isOwner && monitor.object != thread.waitObject) continue;
    const std::string_view role = isOwner                                   ? "owns"
                                  : thread.waitKind == WaitKind::objectWait ? "waits on"
                                                                            : "wants";
    call.report.print("  {} {}", role, commandFor(call, "j9object", monitor.object));
    list.emplace_back(Value::Record{{"object", Value::Hex{monitor.object}}, {"role", role}});
  }
  return list;
}

Commands monitorViews() {
  return {newCommand(
      "!monitors", "OpenJ9's object and system monitors, with their threads",
      {{"VIEW", "", "objects, system, object, thread, j9vmthread, j9thread, deadlock, or a filter"},
       {"ARGUMENT", "", "An address, or a filter: owned, waiting, blocked, active or all"}},
      "!monitors objects blocked", runMonitors)};
}

}  // namespace jddr::ddr
