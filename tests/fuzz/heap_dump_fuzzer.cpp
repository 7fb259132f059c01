// HPROF and PHD files, through every kind of question that they answer.

#include "dump/read_dump.h"
#include "fuzz/answer_check.h"
#include "support/dump_files.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace jddr;
  static const test::TestFolder kFolder;
  if (!formatOfHeapDump({data, size})) return 0;
  const std::string path = kFolder.write("dump", {reinterpret_cast<const char*>(data), size});
  try {
    Work work;
    Session session(path, {.usesIndex = false}, work);
    for (const char* line :
         {"triage", "histo", "leaks", "loaders", "threads", "frame clerk", "waste",
          "class shop.Shop", "object 20000 --depth 3", "referrers 20000"})
      test::runAndCheck(session, std::string(line) + " --json --jobs 1");
    test::runAndCheck(session, "export --hprof /dev/null --jobs 1");
  } catch (const Unanswerable&) {
    return 0;
  }
  return 0;
}
