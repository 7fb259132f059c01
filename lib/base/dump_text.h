#pragma once

#include <fmt/format.h>

#include <string>

// jddr's own layers are compiled with this as `private`, so no stream or formatter takes a
// DumpText. A program that uses the libraries answers for what it prints, and sees a std::string.
#ifndef JDDR_DUMP_TEXT_ACCESS
#define JDDR_DUMP_TEXT_ACCESS public
#endif

namespace jddr {

/// Text that is, or quotes, the dumped program's own data: a string, an array's elements, a
/// property, the environment, the command line, an exception's message. It carries what --redact
/// leaves of it. The names of classes, methods, threads and files are not such data.
class DumpText : JDDR_DUMP_TEXT_ACCESS std::string {
 public:
  DumpText() = default;
  /// Text is confidential unless it is said to be plain().
  DumpText(std::string text)
      : std::string(std::move(text)), redacted_(empty() ? "" : "(redacted)") {}
  DumpText(const char* text) : DumpText(std::string(text)) {}
  DumpText(std::string text, std::string redacted)
      : std::string(std::move(text)), redacted_(std::move(redacted)) {}

  /// Words of ours or of the VM's, which redaction leaves.
  static DumpText plain(std::string_view text) { return {std::string(text), std::string(text)}; }

  /// As fmt::format(). Only the arguments that are DumpText are confidential.
  template <class... Arguments>
  static DumpText format(std::string_view form, const Arguments&... arguments) {
    return {fmt::format(fmt::runtime(form), part(arguments, false)...),
            fmt::format(fmt::runtime(form), part(arguments, true)...)};
  }

  /// The same text, of which redaction leaves `standIn`. An empty one is written as null.
  DumpText orElse(std::string standIn) const { return {unredacted(), std::move(standIn)}; }

  bool empty() const { return std::string::empty(); }
  /// For comparing and searching, and for the writers in `report`.
  const std::string& unredacted() const { return *this; }
  const std::string& redacted() const { return redacted_; }

 private:
  template <class Argument>
  static const auto& part(const Argument& argument, [[maybe_unused]] bool redact) {
    if constexpr (std::is_same_v<Argument, DumpText>) {
      return redact ? argument.redacted() : argument.unredacted();
    } else {
      return argument;
    }
  }

  std::string redacted_;
};

/// The program's data in another form than text. Redaction leaves none of it.
template <class Data>
class Confidential {
 public:
  Confidential(Data data = {}) : data_(std::move(data)) {}

  const Data& unredacted() const { return data_; }

 private:
  Data data_;
};

}  // namespace jddr
