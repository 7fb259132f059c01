#include "native/disassembler.h"

#include "support/catch.h"
#include "support/memory_image.h"

namespace jddr {
namespace {

using namespace std::string_view_literals;
using Listing = std::vector<std::string>;

Listing listingOf(Target target, std::string_view code, uint64_t pcOffset, size_t count) {
  test::MemoryImage image(target);
  image.map({0x1000, 0x1000 + code.size()});
  image.writeBytes(0x1000, code);
  const test::LoadedImage loaded(image);
  Listing listing;
  for (const Instruction& each : disassembleAround(loaded.memory, 0x1000 + pcOffset, count))
    listing.push_back(each.text);
  return listing;
}

TEST_CASE("x86 instructions before the fault are those that end at it", "[native]") {
  const auto code = "\x55\x48\x89\xe5\x48\x8b\x45\xf8\x48\xc7\x00\x2a\x00\x00\x00\xeb\xef"sv;

  CHECK(listingOf(test::kLittle64, code, 8, 2) ==
        Listing{"movq %rsp, %rbp", "movq -0x8(%rbp), %rax", "movq $0x2a, (%rax)", "jmp 0x1000"});
}

TEST_CASE("the instructions of other CPUs are decoded in their byte order", "[native]") {
  CHECK(listingOf({Architecture::aarch64}, "\x01\x00\x00\xf9\xc0\x03\x5f\xd6"sv, 4, 1) ==
        Listing{"str x1, [x0]", "ret"});
  CHECK(listingOf({Architecture::ppc64}, "\x20\x00\x80\x4e"sv, 0, 1) == Listing{"blr"});
  CHECK(listingOf(test::kBig64, "\x07\xfe"sv, 0, 1) == Listing{"br %r14"});
}

TEST_CASE("there are no instructions where the dump has no code", "[native]") {
  CHECK(listingOf(test::kLittle64, "\x90"sv, 0x100, 3).empty());
  CHECK(listingOf({Architecture::unknown}, "\x90"sv, 0, 3).empty());
}

}  // namespace
}  // namespace jddr
