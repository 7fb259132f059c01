#include "dump/scratch_file.h"

#include <sys/stat.h>

#include "dump/mapped_file.h"
#include "support/byte_writer.h"
#include "support/catch.h"

namespace jddr {

TEST_CASE("a scratch file has no name, and stores zeros as holes", "[dump]") {
  const std::string content =
      "start" + std::string(8 << 20, '\0') + "end" + std::string(9000, '\0');
  ScratchFile file;

  file.write(0, test::bytesOf(content).first(3));
  file.write(3, test::bytesOf(content).subspan(3));
  file.resize(content.size());

  struct stat status {};
  REQUIRE(stat(file.path().c_str(), &status) == 0);
  CHECK(status.st_nlink == 0);
  CHECK(status.st_blocks * 512 < 1 << 20);
  CHECK((bytesAsText(MappedFile(file.path()).bytes()) == content));
}

}  // namespace jddr
