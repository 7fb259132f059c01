#include "openj9/gc/tables.h"

#include "openj9/containers/containers.h"
#include "openj9/gc/collector.h"

namespace jddr::openj9::gc {

void forEachInternedString(const Jvm& jvm, const EntryVisitor& visit) {
  const ObjectModel& model = jvm.objects();
  const MM_StringTablePointer strings = extensionsOf(jvm).stringTable();
  for (unsigned index = 0; index < strings._tableCount().as<uint16_t>(); ++index)
    forEachInHashTable(strings._table().at(index), [&](VoidPointer slot) {
      visit({slot.address(), model.decodeHandle(PointerPointer::cast(slot).at(0).address())});
    });
}

void forEachMonitor(const Jvm& jvm, const EntryVisitor& visit) {
  const ObjectModel& model = jvm.objects();
  const auto visitMonitor = [&](VoidPointer entry) {
    const UDATA object = J9ObjectMonitorPointer::cast(entry).monitor().userData();
    visit({entry.address(), model.decodeHandle(object.value())});
  };
  forEachLinked(vmOf(jvm).monitorTableList(), &J9MonitorTableListEntryPointer::next,
                [&](J9MonitorTableListEntryPointer each) {
                  forEachInHashTable(each.monitorTable(), visitMonitor);
                });
}

void forEachRemembered(const Jvm& jvm, const EntryVisitor& visit) {
  if (!hasNursery(jvm)) return;
  const auto visitPuddle = [&](MM_SublistPuddlePointer puddle) {
    const UDATAPointer end = puddle._listCurrent();
    // A slot that a thread has reserved is null. A scavenge tags the entries that it will remove.
    for (UDATAPointer slot = puddle._listBase(); slot < end; slot = slot.add(1))
      if (const Address object = alignDown(slot.at(0).value(), 2)) visit({slot.address(), object});
  };
  const MM_SublistPoolPointer set = extensionsOf(jvm).rememberedSet();
  forEachLinked(set._list(), &MM_SublistPuddlePointer::_next, visitPuddle);
  // A scavenge moves the puddles here until it has scanned them.
  if (const auto waiting = set._previousList())
    forEachLinked(*waiting, &MM_SublistPuddlePointer::_next, visitPuddle);
}

bool hasRememberedSetOverflowed(const Jvm& jvm) {
  return hasNursery(jvm) && extensionsOf(jvm)._isRememberedSetInOverflow().value_or(false);
}

void forEachTag(const Jvm& jvm, const std::function<void(const ObjectTag&)>& visit) {
  const J9JVMTIDataPointer agents = vmOf(jvm).jvmtiData();
  if (agents.isNull()) return;
  const ObjectModel& model = jvm.objects();
  forEachInPool(agents.environments(), [&](VoidPointer environment) {
    forEachInHashTable(J9JVMTIEnvPointer::cast(environment).objectTagTable(),
                       [&](VoidPointer each) {
                         const auto entry = J9JVMTIObjectTagPointer::cast(each);
                         visit({{entry.address(), model.decodeHandle(entry.ref().address())},
                                environment.address(),
                                entry.tag().value()});
                       });
  });
}

}  // namespace jddr::openj9::gc
