#pragma once

#include <llvm/ADT/StringRef.h>

#include <vector>

#include "jvm/jvm.h"

// What the two kinds of log write alike.
namespace jddr::crashlog {

using Text = llvm::StringRef;

/// Without their ends and trailing blanks, from the one that has `firstMark`.
std::vector<Text> linesOf(Bytes text, std::initializer_list<std::string_view> firstMarks);

/// What stands between the first `start` and the next `end`, or the line's end. Empty with no
/// `start`.
Text between(Text line, Text start, Text end = "\n");
/// The number that follows `label` and any blanks. It is hexadecimal if it has 0x.
std::optional<uint64_t> numberAfter(Text line, Text label);
std::optional<double> secondsAfter(Text line, Text label);

/// From words such as "linux-amd64", "Windows 10", "aarch64".
void readPlatform(Text words, Dump& dump);
/// "17.0.15" of "17.0.15+6-Debian", and "1.8.0_472" of "1.8.0_472-b08".
std::string javaVersionIn(Text build);
/// "-XX:+UseG1GC" or "-Xmx1g", as it was typed.
VmFlag flagOfOption(Text option, std::string origin);

/// `place` is "libjvm.so+0x1234", and `symbol` is "os::abort(bool)+0x10" or empty.
NativeFrame nativeFrameOf(const Dump& dump, Text place, Text symbol);
/// "java.util.HashMap.put" and its like, with slashes or dots.
Frame frameOfMethod(Text qualifiedName);

}  // namespace jddr::crashlog
