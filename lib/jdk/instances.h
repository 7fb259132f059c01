#pragma once

#include <functional>

#include "jvm/jvm.h"

namespace jddr {

/// Walks the heap for the instances of one of the JDK's classes and of its subclasses. Damage that
/// `visit` meets is recorded, and costs that instance alone.
void forEachJdkInstance(const Jvm& jvm, std::string_view className, Work& work,
                        const std::function<void(const Object&)>& visit);

}  // namespace jddr
