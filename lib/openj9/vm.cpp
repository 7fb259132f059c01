#include "openj9/vm.h"

#include <algorithm>
#include <cstring>

#include "base/text.h"
#include "openj9/containers/containers.h"

namespace jddr::openj9 {
namespace {

// Older blobs spell J9VM_GC_COMPRESSED_POINTERS as gc_compressedPointers.
std::string plainFlagName(std::string_view name) {
  if (name.starts_with("J9VM_")) name.remove_prefix(5);
  std::string plain = toLower(name);
  std::erase(plain, '_');
  return plain;
}

}  // namespace

std::string_view textOf(J9UTF8Pointer utf8) {
  const uint16_t length = utf8.isNull() ? 0 : utf8.length().value();
  if (length == 0) return {};
  const Bytes bytes = utf8.memory().bytes(utf8.data().address(), length);
  // Modified UTF-8 has no zero byte, but what lies after a name soon has one.
  if (std::memchr(bytes.data(), 0, length) != nullptr)
    throw CorruptData(utf8.address(), "a name runs on past its end");
  return {reinterpret_cast<const char*>(bytes.data()), length};
}

void forEachVmThread(J9JavaVMPointer vm, const std::function<void(J9VMThreadPointer)>& visit) {
  if (vm.mainThread().isNull()) throw CorruptData(vm.address(), "the VM has no main thread");
  forEachInRing(vm.mainThread(), &J9VMThreadPointer::linkNext, visit);
}

uint64_t algorithmVersion(const Context& context, std::string_view name) {
  const Structure* versions = context.structures().find("DDRAlgorithmVersions");
  return versions == nullptr ? 0 : context.structures().findConstant(*versions, name).value_or(0);
}

bool hasBuildFlag(const Context& context, std::string_view name) {
  const Structure* flags = context.structures().find("J9BuildFlags");
  const std::string wanted = plainFlagName(name);
  return flags != nullptr && std::ranges::any_of(flags->constants, [&](const auto& flag) {
           return flag.value != 0 && plainFlagName(flag.name) == wanted;
         });
}

}  // namespace jddr::openj9
