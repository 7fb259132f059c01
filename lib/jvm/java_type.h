#pragma once

#include <string>
#include <string_view>

namespace jddr {

/// The type of a field or an element, by the letter that descriptors give it.
enum class JavaType : char {
  boolean = 'Z',
  byte = 'B',
  character = 'C',
  shortInteger = 'S',
  integer = 'I',
  longInteger = 'J',
  singleFloat = 'F',
  doubleFloat = 'D',
  reference = 'L',
};

/// Throws CorruptData if `descriptor` is not a field's.
JavaType typeOfDescriptor(std::string_view descriptor);
/// "int", "boolean"; "reference" for a reference.
std::string_view nameOf(JavaType type);
/// As an array element.
unsigned bytesOf(JavaType type, unsigned referenceBytes);

/// "[Ljava/util/Map$Entry;" gives "java.util.Map$Entry[]", and "I" gives "int".
std::string sourceNameOfDescriptor(std::string_view descriptor);
/// A class's name in the VM, "java/lang/String" or "[B", as it is in Java source.
std::string sourceNameOfClass(std::string_view internalName);
/// The JVM's modified UTF-8, which spells NUL and characters past U+FFFF its own way, as UTF-8.
std::string utf8FromModified(std::string_view text);

}  // namespace jddr
