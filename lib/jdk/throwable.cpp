#include <algorithm>

#include "jdk/library.h"

namespace jddr {
namespace {

/// A `#` stands for a number.
constexpr std::string_view kFixedOutOfMemoryMessages[] = {
    "Java heap space",
    "Java heap space: failed reallocation of scalar replaced objects",
    "GC overhead limit exceeded",
    "Metaspace",
    "Compressed class space",
    "C heap space",
    "Requested array size exceeds VM limit",
    "unable to create new native thread",
    "unable to create native thread",
    "unable to create native thread: possibly out of memory or process/resource limits reached",
    "Direct buffer memory",
    "Cannot reserve # bytes of direct buffer memory (allocated: #, limit: #)",
    "Map failed",
    "native memory exhausted",
    "Failed to create a thread: retVal #, errno #"};

bool fitsMessageForm(std::string_view text, std::string_view form) {
  for (const char expected : form) {
    const size_t length = expected == '#'
                              ? std::min(text.find_first_not_of("-0123456789"), text.size())
                              : size_t{text.starts_with(expected)};
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return text.empty();
}

}  // namespace

DumpText outOfMemoryMessage(std::string_view text) {
  const auto fits = [&](std::string_view form) { return fitsMessageForm(text, form); };
  return std::ranges::any_of(kFixedOutOfMemoryMessages, fits) ? DumpText::plain(text)
                                                              : DumpText(std::string(text));
}

void readThrownCause(const ObjectReader& reader, const Object& thrown, DumpCause& cause) {
  constexpr uint64_t kMaxCharacters = 4096;
  constexpr JavaField kMessage{"java.lang.Throwable", "detailMessage"};
  constexpr std::string_view kOutOfMemoryClass = "java.lang.OutOfMemoryError";
  const bool isOutOfMemory = thrown.klass->extends(kOutOfMemoryClass);
  if (isOutOfMemory) {
    cause.kind = DumpCause::Kind::outOfMemory;
  } else {
    cause.message = DumpText::plain(thrown.klass->name);
    findJdkClass(reader.classes(), kOutOfMemoryClass);
  }
  const std::optional<Object> message = reader.follow(thrown, kMessage);
  if (!message) return;
  const DumpText text = DumpText::format("{}{}", reader.text(*message, kMaxCharacters),
                                         reader.textLength(*message) > kMaxCharacters ? "..." : "");
  cause.message = isOutOfMemory ? outOfMemoryMessage(text.unredacted())
                                : DumpText::format("{}: {}", cause.message, text);
}

}  // namespace jddr
