#pragma once

#include "support/openj9/described_image.h"

namespace jddr::test {

/// The structures and constants of a made-up release: the VM, its containers and its classes.
void defineJ9VmTypes(DescribedImage& image);
/// The same for its collector.
void defineJ9GcTypes(DescribedImage& image);

}  // namespace jddr::test
