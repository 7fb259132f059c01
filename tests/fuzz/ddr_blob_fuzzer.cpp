// OpenJ9's DDR blob, read as each kind of machine would.

#include "fuzz/structure_tour.h"
#include "openj9/bootstrap/bootstrap.h"
#include "support/memory_image.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace jddr;
  Diagnostics ignored;
  for (const Target& target : test::kAllTargets) {
    const auto classify = [&](const StructureTable& table, std::string_view type) {
      return openj9::classifyType(table, type, target.pointerSize, 4);
    };
    ignored.attempt("blob", [&] {
      test::tourStructures({openj9::parseBlob({data, size}, target), classify});
    });
  }
  return 0;
}
