#include <bit>

#include "openj9/gc/collector.h"
#include "openj9/gc/object_model.h"

// The seed and the input are those of runtime/oti/ObjectHash.hpp.

namespace jddr::openj9::gc {
namespace {

uint32_t saltFor(J9JavaVMPointer vm, Address object) {
  constexpr uint32_t kDefaultSalt = 1421595292;
  const J9IdentityHashDataPointer data = vm.identityHashData();
  const UDATA address(vm.context().target(), object);
  if (address >= data.hashData1() && address < data.hashData2()) {
    if (data.hashSaltPolicy() == GcConstants::J9_IDENTITY_HASH_SALT_POLICY_STANDARD(vm.context()))
      return data.hashSaltTable().at(0).value();
    if (data.hashSaltPolicy() == GcConstants::J9_IDENTITY_HASH_SALT_POLICY_REGION(vm.context()))
      return data.hashSaltTable().at((address - data.hashData1()) >> data.hashData3()).value();
  }
  return kDefaultSalt ^ static_cast<uint32_t>(vm.address());
}

/// MurmurHash3_x86_32 of the low `bytes` of `value`.
uint32_t murmurHash3(uint32_t hash, uint64_t value, unsigned bytes) {
  for (unsigned shift = 0; shift < bytes * 8; shift += 32) {
    hash ^= std::rotl(static_cast<uint32_t>(value >> shift) * 0xcc9e2d51U, 15) * 0x1b873593U;
    hash = std::rotl(hash, 13) * 5 + 0xe6546b64U;
  }
  hash ^= bytes;
  hash = (hash ^ hash >> 16) * 0x85ebca6bU;
  hash = (hash ^ hash >> 13) * 0xc2b2ae35U;
  return hash ^ hash >> 16;
}

}  // namespace

int32_t hashOfAddress(const Jvm& jvm, Address object) {
  const J9JavaVMPointer vm = vmOf(jvm);
  const uint32_t hash = murmurHash3(saltFor(vm, object), object / jvm.objects().layout().alignment,
                                    jvm.context().wordSize());
  const bool positive = vm.extendedRuntimeFlags().anyBitsIn(
      GcConstants::J9_EXTENDED_RUNTIME_POSITIVE_HASHCODE(jvm.context()).value_or(0));
  return static_cast<int32_t>(positive ? hash & uint32_t{INT32_MAX} : hash);
}

}  // namespace jddr::openj9::gc
