#include "openj9/containers/containers.h"
#include "openj9/locks/monitors.h"
#include "openj9/vm.h"
#include "structures/openj9/stacks.h"

namespace jddr::openj9::stacks {
namespace {

std::vector<Address> queuedThreads(const J9ThreadPointer& first) {
  std::vector<Address> threads;
  forEachLinked(first, &J9ThreadPointer::next,
                [&](const J9ThreadPointer& each) { threads.push_back(each.address()); });
  return threads;
}

bool isSystemMonitor(const J9ThreadMonitorPointer& monitor) {
  const bool isFree = ~monitor.count() == 0;
  return !isFree &&
         !monitor.flags().allBitsIn(ThreadFlags::J9THREAD_MONITOR_OBJECT(monitor.context()));
}

SystemMonitor readSystemMonitor(const J9ThreadMonitorPointer& monitor) {
  const J9ThreadPointer nobody(monitor.context(), 0);
  return {monitor.address(),
          std::string(monitor.name()),
          monitor.count().value(),
          monitor.owner().address(),
          queuedThreads(monitor.blocking().value_or(nobody)),
          queuedThreads(monitor.waiting())};
}

}  // namespace

std::vector<SystemMonitor> readSystemMonitors(const Jvm& jvm, Diagnostics& diagnostics) {
  std::vector<SystemMonitor> monitors;
  const auto readPool = [&](const J9ThreadMonitorPoolPointer& pool) {
    for (auto each = pool.entries(); each.add(1) <= pool.add(1); each = each.add(1)) {
      diagnostics.attempt("a system monitor", [&] {
        if (isSystemMonitor(each)) monitors.push_back(readSystemMonitor(each));
      });
    }
  };
  diagnostics.attempt("the list of system monitors stops early", [&] {
    const auto mainThread = J9VMThreadPointer::cast(javaVm(jvm).mainThread());
    forEachLinked(mainThread.osThread().library().monitor_pool(), &J9ThreadMonitorPoolPointer::next,
                  readPool);
  });
  return monitors;
}

}  // namespace jddr::openj9::stacks
