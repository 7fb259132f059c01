#pragma once

#include "support/openj9/described_image.h"

namespace jddr::test {

/// Adds what methods, compiled code, stacks, locks and roots need to a made-up release.
void defineJ9StackTypes(DescribedImage& image);

}  // namespace jddr::test
