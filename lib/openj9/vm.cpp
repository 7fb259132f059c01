#include "openj9/vm.h"

#include <algorithm>

#include "base/text.h"
#include "openj9/containers/linked_list.h"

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
  return {reinterpret_cast<const char*>(utf8.memory().bytes(utf8.data().address(), length).data()),
          length};
}

void forEachVmThread(J9JavaVMPointer vm, const std::function<void(J9VMThreadPointer)>& visit) {
  const J9VMThreadPointer first = vm.mainThread();
  const auto next = [&](J9VMThreadPointer thread) {
    const J9VMThreadPointer following = thread.linkNext();
    if (following.isNull()) throw CorruptData(thread.address(), "the ring of threads is broken");
    return following == first ? J9VMThreadPointer(vm.context(), 0) : following;
  };
  forEachLinked(first, next, visit);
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
