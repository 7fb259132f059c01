#include "support/openj9/described_image.h"

#include <sstream>
#include <stdexcept>

namespace jddr::test {
namespace {

/// Bytes in the target's order.
struct BlobText {
  void put(uint64_t value, unsigned bytes) {
    for (unsigned i = 0; i < bytes; ++i)
      text += static_cast<char>(value >> 8 * (order == std::endian::little ? i : bytes - 1 - i));
  }

  std::endian order;
  std::string text;
};

}  // namespace

Address Record::addressOf(const std::string& field) const {
  return address_ + image_->member(type_, field).offset;
}

Record Record::embedded(const std::string& field) const {
  return {*image_, image_->member(type_, field).type, addressOf(field)};
}

Record Record::operator[](uint64_t index) const {
  return {*image_, type_, address_ + index * image_->sizeOf(type_)};
}

const Record& Record::set(const std::string& field, uint64_t value) const {
  const auto& member = image_->member(type_, field);
  const auto bytes = static_cast<unsigned>(member.bytes);
  if (member.type.starts_with("J9SRP") || member.type.starts_with("J9WSRP")) {
    image_->writeSelfRelative(addressOf(field), value, bytes);
  } else {
    image_->write(addressOf(field), value, bytes);
  }
  return *this;
}

const Record& Record::set(const FieldValues& values) const {
  for (const auto& [field, value] : values) set(field, value);
  return *this;
}

std::pair<uint64_t, uint64_t> DescribedImage::measure(const std::string& type) const {
  const auto scalar = [](uint64_t bytes) { return std::pair(bytes, bytes); };
  if (type.ends_with(']')) {
    const size_t open = type.rfind('[');
    const auto [bytes, alignment] = measure(type.substr(0, open));
    return {bytes * std::stoul(type.substr(open + 1)), alignment};
  }
  if (type.ends_with('*') || type.ends_with("DATA") || type.starts_with("J9WSRP"))
    return scalar(target().pointerSize);
  if (type.starts_with("J9SRP")) return scalar(4);
  if (type == "bool") return scalar(1);
  if (const auto found = types_.find(type); found != types_.end()) {
    const Type& known = found->second;
    if (known.end == 0 && !known.constants.empty()) return scalar(4);
    return {alignUp(known.end, known.alignment), known.alignment};
  }
  if (type.size() < 2 || (type[0] != 'U' && type[0] != 'I'))
    throw std::logic_error("no type " + type);
  return scalar(std::stoul(type.substr(1)) / 8);
}

void DescribedImage::define(const std::string& type, std::string_view fields,
                            const std::string& super) {
  Type& defined = types_[type];
  if (!super.empty()) defined = {super, sizeOf(super), measure(super).second};
  std::istringstream words{std::string(fields)};
  uint64_t usedBits = 0;
  for (Member field; words >> field.type >> field.name;) {
    if (field.name.ends_with(';')) field.name.pop_back();
    const auto [bytes, alignment] = measure(field.type);
    const size_t colon = field.type.find(':');
    const uint64_t bits = colon == std::string::npos ? 0 : std::stoul(field.type.substr(colon + 1));
    const bool sharesCell = bits != 0 && usedBits != 0 && usedBits + bits <= bytes * 8;
    usedBits = (sharesCell ? usedBits : 0) + bits;
    field.bytes = bytes;
    field.offset = sharesCell ? defined.fields.back().offset : alignUp(defined.end, alignment);
    defined.end = field.offset + bytes;
    defined.alignment = std::max(defined.alignment, alignment);
    defined.fields.push_back(field);
  }
}

void DescribedImage::defineConstants(const std::string& type, const FieldValues& constants) {
  for (const auto& constant : constants) {
    hide(type, constant.first);
    types_[type].constants.push_back(constant);
  }
}

void DescribedImage::hide(const std::string& type, const std::string& member) {
  for (Member& field : types_[type].fields) field.hidden = field.hidden || field.name == member;
  std::erase_if(types_[type].constants, [&](const auto& each) { return each.first == member; });
}

uint64_t DescribedImage::sizeOf(const std::string& type) const { return measure(type).first; }

const DescribedImage::Member& DescribedImage::member(const std::string& type,
                                                     const std::string& field) const {
  for (auto owner = types_.find(type); owner != types_.end();
       owner = types_.find(owner->second.super))
    for (const Member& each : owner->second.fields)
      if (each.name == field) return each;
  throw std::logic_error("no field " + type + "." + field);
}

Record DescribedImage::make(const std::string& type, const FieldValues& values, uint64_t count) {
  constexpr uint64_t kSpareBytes = 512;
  // Classes and threads are told from their flags by this alignment.
  Record record = at(type, allocate(sizeOf(type) * count + kSpareBytes, 256));
  record.set(values);
  return record;
}

Address DescribedImage::makeWords(const std::vector<uint64_t>& words) {
  const Address first = allocate((words.size() + 1) * target().pointerSize);
  for (size_t i = 0; i < words.size(); ++i) writeWord(first + i * target().pointerSize, words[i]);
  return first;
}

void DescribedImage::writeSelfRelative(Address address, Address target, unsigned bytes) {
  write(address, target == 0 ? 0 : target - address, bytes);
}

std::string DescribedImage::blob() const {
  BlobText records{target().byteOrder};
  BlobText strings = records;
  BlobText header = records;
  const auto putString = [&](const std::string& text) {
    records.put(text.empty() ? 0xFFFFFFFF : strings.text.size(), 4);
    strings.put(text.size(), 2);
    strings.text += text + (text.size() % 2 == 0 ? "" : " ");
  };
  for (const auto& [name, type] : types_) {
    std::vector<Member> fields = type.fields;
    std::erase_if(fields, [](const Member& field) { return field.hidden; });
    putString(name);
    putString(type.super);
    for (const uint64_t number : {sizeOf(name), fields.size(), type.constants.size()})
      records.put(number, 4);
    for (const Member& field : fields) {
      putString(field.name);
      putString(field.type.ends_with(']') ? field.type.substr(0, field.type.rfind('[')) + "[]"
                                          : field.type);
      records.put(field.offset, 4);
    }
    for (const auto& [constant, value] : type.constants) {
      putString(constant);
      records.put(value, 8);
    }
  }
  header.put(1, 4);
  for (const unsigned byte :
       {1U, target().pointerSize, target().byteOrder == std::endian::little ? 1U : 2U, 0U})
    header.put(byte, 1);
  for (const uint64_t number : {records.text.size(), strings.text.size(), types_.size()})
    header.put(number, 4);
  return header.text + records.text + strings.text;
}

}  // namespace jddr::test
