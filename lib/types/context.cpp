#include "types/context.h"

#include <array>
#include <atomic>
#include <deque>

namespace jddr {
namespace {

std::vector<std::string_view> splitNames(std::string_view names) {
  std::vector<std::string_view> parts;
  while (!names.empty()) {
    parts.push_back(names.substr(0, names.find(' ')));
    names.remove_prefix(std::min(names.size(), parts.back().size() + 1));
  }
  return parts;
}

Binding bindMember(const StructureTable& table, MemberNames::Kind kind, std::string_view owner,
                   std::string_view member) {
  const Structure* structure = table.find(owner);
  if (structure == nullptr) return {};
  if (kind == MemberNames::Kind::constant)
    return {.constant = table.findConstant(*structure, member)};
  const StructureField* field = table.findField(*structure, member);
  if (field == nullptr) return {};
  return {structure, field, table.classify(field->type)};
}

Binding resolveNames(const StructureTable& table, const MemberNames& names) {
  const std::vector<std::string_view> owners = splitNames(names.structures);
  if (names.kind == MemberNames::Kind::structure) {
    for (const std::string_view owner : owners)
      if (const Structure* structure = table.find(owner)) return {structure};
    return {};
  }
  for (const std::string_view member : splitNames(names.members)) {
    Binding binding;
    if (const size_t scope = member.rfind("::"); scope != std::string_view::npos) {
      binding = bindMember(table, names.kind, member.substr(0, scope), member.substr(scope + 2));
    } else if (owners.empty()) {
      binding.constant = table.findConstant(member);
    } else {
      for (size_t i = 0; i < owners.size() && !binding.found(); ++i)
        binding = bindMember(table, names.kind, owners[i], member);
    }
    if (binding.found()) return binding;
  }
  return {};
}

}  // namespace

// A hash table whose readers take no lock: every field access of every thread comes through here.
class Context::Bindings {
 public:
  const Binding& get(const StructureTable& table, const MemberNames& names) {
    auto& bucket = buckets_[reinterpret_cast<uintptr_t>(&names) / sizeof names % buckets_.size()];
    for (const Entry* entry = bucket.load(std::memory_order_acquire); entry; entry = entry->next)
      if (entry->names == &names) return entry->binding;
    const std::scoped_lock lock(mutex_);
    entries_.push_back({&names, resolveNames(table, names), bucket.load()});
    bucket.store(&entries_.back(), std::memory_order_release);
    return entries_.back().binding;
  }

 private:
  struct Entry {
    const MemberNames* names;
    Binding binding;
    const Entry* next;
  };

  std::array<std::atomic<const Entry*>, 2048> buckets_{};
  std::deque<Entry> entries_;
  std::mutex mutex_;
};

Context::Context(const AddressSpace& memory, StructureTable structures)
    : objectReferences{memory.target().pointerSize},
      classReferences{memory.target().pointerSize},
      memory_(memory),
      structures_(std::move(structures)),
      bindings_(std::make_unique<Bindings>()) {}

Context::~Context() = default;

const Binding& Context::bind(const MemberNames& names) const {
  return bindings_->get(structures_, names);
}

const Binding& Context::require(const MemberNames& names) const {
  const Binding& binding = bind(names);
  if (binding.found()) return binding;
  const auto first = [](std::string_view list) { return list.substr(0, list.find(' ')); };
  const bool scoped = !names.structures.empty() && !names.members.empty();
  throw Unanswerable("this needs {}{}{}, which the dumped VM does not describe",
                     first(names.structures), scoped ? "::" : "", first(names.members));
}

void Context::noteRecognised(std::string_view what) const {
  const std::scoped_lock lock(recognisedMutex_);
  if (!recognised_.contains(what)) recognised_.emplace(what);
}

std::vector<std::string> Context::recognised() const {
  const std::scoped_lock lock(recognisedMutex_);
  return {recognised_.begin(), recognised_.end()};
}

}  // namespace jddr
