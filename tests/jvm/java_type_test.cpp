#include "jvm/java_type.h"

#include "base/errors.h"
#include "support/catch.h"

namespace jddr {

TEST_CASE("class names are spelt as in Java source", "[jvm]") {
  CHECK(sourceNameOfClass("java/lang/String") == "java.lang.String");
  CHECK(sourceNameOfClass("[B") == "byte[]");
  CHECK(sourceNameOfClass("B") == "B");
  CHECK(sourceNameOfClass("[[Ljava/util/HashMap$Node;") == "java.util.HashMap$Node[][]");
  CHECK_THROWS_AS(sourceNameOfClass("["), CorruptData);
}

TEST_CASE("modified UTF-8 becomes UTF-8", "[jvm]") {
  CHECK(utf8FromModified("a\xC0\x80z") == std::string("a\0z", 3));
  CHECK(utf8FromModified("\xED\xA0\xBD\xED\xB8\x80") == "\U0001F600");
}

}  // namespace jddr
