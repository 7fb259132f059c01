#include "commands/openj9/gc/gc_commands.h"

namespace jddr {

Commands openj9GcCommands() {
  Commands commands{markmapCommand()};
  for (const Commands& more : {vmTableCommands(), vmContainerCommands()})
    commands.insert(commands.end(), more.begin(), more.end());
  return commands;
}

Value classNameAt(const Jvm& jvm, Address address) {
  try {
    return jvm.objects().objectAt(address).klass->name;
  } catch (const CorruptData&) {
    return {};
  }
}

}  // namespace jddr
