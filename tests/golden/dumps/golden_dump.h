#pragma once

#include <functional>
#include <map>
#include <string>

#include "support/run_command.h"

namespace jddr::test {

/// A synthetic dump that the transcripts in one folder of testdata/golden are run on.
struct GoldenDump {
  /// A session that has computed nothing yet. It must end before the next one is opened.
  std::function<std::unique_ptr<Session>()> open;
  /// What "{name}" stands for in a transcript's commands.
  std::map<std::string, Address> addresses;
};

enum class ShopFate { deadlocked, crashed, outOfMemory, cutShort };

/// A FakeJvm with something of everything that the commands of both VMs show.
GoldenDump shopDump(ShopFate fate);
GoldenDump openJ9Dump(bool crashed);
/// A 32-bit big-endian OpenJ9 with generations, and one wrong reference.
GoldenDump genconDump();
/// JDK 25 with G1, or JDK 8 with CMS.
GoldenDump hotSpotDump(bool older);
/// A process that was no JVM.
GoldenDump processDump();

/// The bytes of a core of openJ9Dump()'s VM, for the commands that take a file.
std::string openJ9Core(unsigned extraOrders);

}  // namespace jddr::test
