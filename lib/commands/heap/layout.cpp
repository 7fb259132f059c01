#include <fmt/format.h>

#include "base/text.h"
#include "commands/heap/census.h"
#include "commands/heap/heap_commands.h"
#include "commands/heap/java_values.h"

namespace jddr {
namespace {

Value::Record vmLayoutOf(const Jvm& jvm) {
  const VmLayout& layout = jvm.objects().layout();
  return {{"address_size", jvm.context().wordSize()},
          {"reference_size", layout.references.bytes},
          {"reference_base", Value::Hex{layout.references.base}},
          {"reference_shift", layout.references.shift},
          {"class_pointer_size", layout.classPointers.bytes},
          {"class_pointer_base", Value::Hex{layout.classPointers.base}},
          {"class_pointer_shift", layout.classPointers.shift},
          {"alignment", layout.alignment},
          {"object_header", layout.objectHeaderBytes},
          {"array_header", layout.arrayHeaderBytes},
          {"compact_headers", layout.compactHeaders}};
}

Table typeLayoutsOf(const ObjectModel& model) {
  const std::string_view letters = "LZBCSIFJD";
  return Table::of({"type", "field_bytes", "array_base", "array_scale"},
                   std::vector(letters.begin(), letters.end()),
                   [&model](char letter) -> Table::Row {
                     const JavaType type{letter};
                     const unsigned bytes = bytesOf(type, model.layout().references.bytes);
                     return {nameOf(type), std::max(bytes, model.layout().minimumFieldBytes),
                             model.arrayBase(type), bytes};
                   });
}

const Class& oneClassOf(const Invocation& invocation) {
  const std::vector<const Class*> selected = requireClasses(invocation, "CLASS");
  const Class& first = *selected.front();
  for (const Class* other : selected)
    if (other->name != first.name)
      throw UsageError(
          fmt::format("name one class: this could be {} or {}", first.name, other->name));
  if (selected.size() > 1) {
    invocation.work.diagnostics.warn(fmt::format("{} classes have this name; this is the one at {}",
                                                 selected.size(), hex(first.address)));
  }
  return first;
}

/// The rows of the drawing: what lies at each offset, with the gaps between.
class Drawing {
 public:
  void add(uint32_t offset, uint32_t bytes, const std::string& type, const std::string& name) {
    skipTo(offset, "(gap)");
    rows_.push_back({offset, bytes, type, name});
    end_ = std::max(end_, offset + bytes);
  }

  uint32_t skipTo(uint32_t offset, const char* name) {
    if (offset <= end_) return 0;
    const uint32_t bytes = offset - end_;
    rows_.push_back({end_, bytes, "", name});
    unusedBytes_ += bytes;
    end_ = offset;
    return bytes;
  }

  uint32_t unusedBytes() const { return unusedBytes_; }
  Table table() const {
    return Table::of({"offset", "bytes", "type", "name"}, rows_, std::identity());
  }

 private:
  std::vector<Table::Row> rows_;
  uint32_t end_ = 0;
  uint32_t unusedBytes_ = 0;
};

void reportClassLayout(const Invocation& invocation, const Class& klass) {
  const Jvm& jvm = invocation.jvm();
  const VmLayout& layout = jvm.objects().layout();
  Drawing drawing;
  drawing.add(0, klass.isArray() ? layout.arrayHeaderBytes : layout.objectHeaderBytes, "",
              "(header)");
  Value::List fields;
  for (const Field& field : jvm.classes().fields(klass).instance) {
    drawing.add(field.offset, field.bytes, typeNameOf(field),
                field.hidden ? field.name + " (the VM's)" : field.name);
    fields.emplace_back(Value::Record{{"name", field.name},
                                      {"type", typeNameOf(field)},
                                      {"offset", field.offset},
                                      {"bytes", field.bytes},
                                      {"hidden", field.hidden},
                                      {"declared_by", field.declarer->name}});
  }
  // For an array these are the figures of an empty one.
  const uint32_t dataStart = klass.isArray() ? jvm.objects().arrayBase(klass.elementType) : 0;
  if (klass.isArray())
    drawing.add(dataStart, 0, klass.name.substr(0, klass.name.size() - 2), "(elements)");
  const uint32_t padding = drawing.skipTo(klass.instanceBytes, "(padding)");
  const uint64_t instances = censusOf(invocation).byClass[klass.index].instances;

  Report& report = invocation.report;
  report.set("class", klass.name);
  report.set("fields", std::move(fields));
  report.line(klass.name, Style::heading);
  report.show(drawing.table());
  report.line();
  const Value::Record figures{
      {"instance_bytes",
       klass.isArray() ? alignUp(dataStart, layout.alignment) : klass.instanceBytes},
      {"gap_bytes", drawing.unusedBytes() - padding},
      {"padding_bytes", padding},
      {"instances", instances},
      {"total_lost_bytes", Value::Size{instances * drawing.unusedBytes()}}};
  for (const auto& [key, value] : figures) {
    report.fact(labelOfKey(key), value);
    report.set(key, value);
  }
}

void runLayout(Invocation& invocation) {
  Report& report = invocation.report;
  Value::Record vmLayout = vmLayoutOf(invocation.jvm());
  const Table types = typeLayoutsOf(invocation.jvm().objects());
  if (invocation.arguments.has("CLASS")) {
    reportClassLayout(invocation, oneClassOf(invocation));
  } else {
    for (const auto& [key, value] : vmLayout) report.fact(labelOfKey(key), value);
    report.line();
    report.show(types);
  }
  vmLayout.emplace_back("types", types.toValue());
  report.set("vm_layout", std::move(vmLayout));
}

}  // namespace

Command layoutCommand() {
  return {"layout",
          "Show how the VM lays out objects, or one class with its gaps and padding",
          {{"CLASS", "", "The class to draw"}},
          "layout java.util.HashMap",
          runLayout};
}

}  // namespace jddr
