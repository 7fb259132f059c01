#pragma once

namespace jddr {

/// For the program, not for a library. From now on no signal that ends it leaves a part file
/// behind, a limit on file sizes fails the write, and a mapped file that shrinks is an error with
/// status 3.
void handleFatalSignals();

/// The file to remove then, or null. The text must last until the next call.
void setPartFile(const char* path);

}  // namespace jddr
