#pragma once

#include <compare>
#include <string>

#include "types/context.h"
#include "types/scalar.h"

namespace jddr {

/// A context and an address: what every typed pointer is.
class RawPointer {
 public:
  RawPointer(const Context& context, Address address)
      : context_(&context), address_(lowBits(address, context.wordSize() * 8)) {}

  const Context& context() const { return *context_; }
  const AddressSpace& memory() const { return context_->memory(); }
  Address address() const { return address_; }
  UDATA asUDATA() const { return UDATA::wrap(context_->target(), address_); }
  /// The `bytes` from here. The end wraps as the target's pointers do, which leaves it empty.
  AddressRange extent(Scalar bytes) const {
    return {address_, RawPointer(*context_, address_ + bytes.bits()).address_};
  }
  bool isNull() const { return address_ == 0; }
  bool anyBitsIn(uint64_t mask) const { return (address_ & mask) != 0; }
  bool allBitsIn(uint64_t mask) const { return (address_ & mask) == mask; }

  friend bool operator==(const RawPointer& left, const RawPointer& right) {
    return left.address_ == right.address_;
  }
  friend auto operator<=>(const RawPointer& left, const RawPointer& right) {
    return left.address_ <=> right.address_;
  }

 protected:
  std::string hexOfElement(int64_t index, uint64_t elementSize) const;
  std::string commandFor(std::string_view typeName) const;

 private:
  const Context* context_;
  Address address_;
};

/// The operations of the pointer type `Self`, which supplies `elementSize(context)`,
/// `typeName(context)` and `formatContents()`. Indexes and offsets may be negative.
template <class Self, class Base = RawPointer>
class PointerOperations : public Base {
 public:
  PointerOperations(const Context& context, Address address) : Base(context, address) {}

  static Self cast(const RawPointer& other) { return Self(other.context(), other.address()); }
  static Self cast(const Context& context, Scalar address) { return Self(context, address.bits()); }

  Self addOffset(Scalar bytes) const { return moveTo(this->address() + bytes.bits()); }
  Self subOffset(Scalar bytes) const { return moveTo(this->address() - bytes.bits()); }
  Self add(Scalar count) const { return addOffset(count.bits() * stride()); }
  Self sub(Scalar count) const { return subOffset(count.bits() * stride()); }
  Self untag(uint64_t mask) const { return moveTo(this->address() & ~mask); }
  /// Clears the bits that alignment to a word leaves free.
  Self untag() const { return untag(this->context().wordSize() - 1); }

  /// In elements.
  IDATA operator-(const Self& other) const {
    const Target& target = this->context().target();
    const IDATA bytes = IDATA::wrap(target, this->address() - other.address());
    return {target, bytes / static_cast<int64_t>(stride())};
  }

  std::string hexAt(int64_t index) const { return this->hexOfElement(index, stride()); }
  /// The command that shows what this points to: "!j9class 0x...".
  std::string formatShort() const { return this->commandFor(Self::typeName(this->context())); }
  std::string formatFull() const { return formatShort() + cast(*this).formatContents(); }

 private:
  Self moveTo(Address address) const { return Self(this->context(), address); }
  uint64_t stride() const { return Self::elementSize(this->context()); }
};

class VoidPointer : public PointerOperations<VoidPointer> {
 public:
  using PointerOperations::PointerOperations;

  static uint64_t elementSize(const Context& /*context*/) { return 1; }
  static std::string_view typeName(const Context& /*context*/) { return "void"; }
  static std::string formatContents() { return {}; }
};

}  // namespace jddr
