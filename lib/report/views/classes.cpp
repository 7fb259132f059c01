#include "base/text.h"
#include "report/views/views.h"

namespace jddr {
namespace {

constexpr size_t kClassesTextRows = 100;
constexpr size_t kLoadersTextRows = 30;

std::string_view nameOfState(ClassState state) {
  switch (state) {
    case ClassState::loaded: return "loaded";
    case ClassState::unloading: return "unloading";
    case ClassState::replaced: return "replaced";
    default: return "archived";
  }
}

Value drawClass(const Canvas& out, const answers::ClassDetail& detail) {
  const Class& klass = *detail.klass;
  Value::Record record{
      {"address", Value::Hex{klass.address}},
      {"state", nameOfState(klass.state)},
      {"superclass", klass.super != nullptr ? Value(klass.super->name) : Value()},
      {"interfaces", detail.isRecorded ? Value(Value::listOf(detail.interfaces)) : Value()},
      {"modifiers", detail.isRecorded ? Value(Value::Hex{detail.modifiers}) : Value()},
      {"module", Value::textOrNull(detail.module)},
      {"source_file", Value::textOrNull(detail.sourceFile)},
      {"loader", Value::address(klass.loader)},
      {"loader_name", Value::textOrNull(detail.loaderName)},
      {"class_object", Value::address(klass.mirror)},
      {"instance_bytes", klass.isArray() ? Value() : Value(klass.instanceBytes)},
      {"instances", detail.tally.instances},
      {"bytes", detail.tally.bytes}};
  out->line(klass.name, Style::heading);
  for (const auto& [key, value] : record)
    if (!value.isNull() && !value.toText().empty()) out->fact("  " + labelOfKey(key), value);
  record.insert(record.begin(), {"name", klass.name});

  const auto section = [&](const char* key, const char* title, const auto& items,
                           const auto& drawItem) {
    if (!items.empty()) out->line(title, Style::heading);
    record.emplace_back(key, Value::listOf(items, drawItem));
  };
  section("fields", "Fields", detail.fields, [&](const Field& field) {
    out->print("  {}{} {}", offsetLabel(field), typeNameOf(field), field.name);
    return Value::Record{{"name", field.name},
                         {"type", typeNameOf(field)},
                         {"offset", offsetValue(field)},
                         {"declared_by", field.declarer->name}};
  });
  section("statics", "Static fields", detail.statics, [&](const answers::Member& each) {
    const bool isObject = each.value.type == JavaType::reference && each.value.address() != 0;
    out->print("  {} {} = {}{}", typeNameOf(*each.field), each.field->name,
               isObject ? hex(each.value.address()) + " " : "", out.shown(each.summary));
    return Value::Record{{"name", each.field->name},
                         {"type", typeNameOf(*each.field)},
                         {"value", valueOf(each.value)},
                         {"summary", Value::textOrNull(out.shown(each.summary))}};
  });
  section("methods", "Methods", detail.methods, [&](const std::string& method) {
    out->line("  " + method);
    return method;
  });
  return record;
}

void drawClassLayout(const Canvas& out, const answers::ClassLayout& layout) {
  const auto field = [](const Field& each) {
    return Value::Record{{"name", each.name},     {"type", typeNameOf(each)},
                         {"offset", each.offset}, {"bytes", each.bytes},
                         {"hidden", each.hidden}, {"declared_by", each.declarer->name}};
  };
  const auto part = [](const answers::LayoutPart& each) {
    return Table::Row{each.offset, each.bytes, each.type, each.name};
  };
  out->set("class", layout.klass->name);
  out->list("fields", layout.fields, field);
  out->line(layout.klass->name, Style::heading);
  out->show(Table::of({"offset", "bytes", "type", "name"}, layout.parts, part));
  out->line();
  const Value::Record figures{
      {"instance_bytes", layout.instanceBytes},
      {"gap_bytes", layout.gapBytes},
      {"padding_bytes", layout.paddingBytes},
      {"instances", layout.instances},
      {"total_lost_bytes",
       Value::Size{layout.instances * (layout.gapBytes + layout.paddingBytes)}}};
  for (const auto& [key, value] : figures) out->fact(labelOfKey(key), value);
  out->setAll(figures);
}

}  // namespace

void draw(const Canvas& out, std::vector<const Class*> classes) {
  const auto row = [](const Class* klass) -> Table::Row {
    return {Value::Hex{klass->address}, Value::address(klass->loader), nameOfState(klass->state),
            klass->name};
  };
  out.table("classes", {"address", "loader", "state", "name"}, std::move(classes), row,
            kClassesTextRows);
}

void draw(const Canvas& out, const std::vector<answers::ClassDetail>& classes) {
  out->list("classes", classes, [&](const answers::ClassDetail& each) {
    if (&each != &classes.front()) out->line();
    return drawClass(out, each);
  });
}

void draw(const Canvas& out, answers::Loaders loaders) {
  const auto loader = [](const answers::LoaderDetail& each) -> Table::Row {
    return {Value::Hex{each.address},
            Value::address(each.object),
            each.classes,
            each.instances.instances,
            each.instances.bytes,
            each.unloading,
            each.name,
            each.live,
            each.retainedBytes,
            each.metadataBytes};
  };
  const auto duplicate = [](const auto& each) { return Table::Row{each.second, each.first}; };
  out.table("loaders",
            {"address", "object", "classes", "instances", "bytes", "unloading", "name", "live",
             "retained_bytes", "metadata_bytes"},
            std::move(loaders.loaders), loader, kLoadersTextRows);
  out->line();
  out->line("Classes loaded more than once", Style::heading);
  out.table("duplicates", {"loaders", "name"}, std::move(loaders.duplicates), duplicate,
            kLoadersTextRows);
}

void draw(const Canvas& out, const answers::Layout& layout) {
  const auto ifRead = [&](Value value) {
    return layout.origin.empty() ? std::move(value) : Value();
  };
  Value::Record record{{"address_size", layout.addressBytes},
                       {"reference_size", layout.references.bytes},
                       {"reference_base", ifRead(Value::Hex{layout.references.base})},
                       {"reference_shift", ifRead(layout.references.shift)},
                       {"class_pointer_size", layout.classPointers.bytes},
                       {"class_pointer_base", ifRead(Value::Hex{layout.classPointers.base})},
                       {"class_pointer_shift", ifRead(layout.classPointers.shift)},
                       {"alignment", layout.alignment},
                       {"object_header", layout.objectHeaderBytes},
                       {"array_header", layout.arrayHeaderBytes},
                       {"compact_headers", layout.compactHeaders}};
  if (!layout.origin.empty()) record.emplace_back("worked_out_from", layout.origin);
  const auto row = [at = layout.types.at](size_t index) {
    const answers::TypeLayout each = at(index);
    return Table::Row{nameOf(each.type), each.fieldBytes, each.arrayBase, each.arrayScale};
  };
  const Table types{{"type", "field_bytes", "array_base", "array_scale"}, layout.types.count, row};
  if (layout.ofClass) {
    drawClassLayout(out, *layout.ofClass);
  } else {
    for (const auto& [key, value] : record)
      if (!value.isNull()) out->fact(labelOfKey(key), value);
    out->line();
    out->show(types);
  }
  record.emplace_back("types", types.toValue());
  out->set("vm_layout", std::move(record));
}

}  // namespace jddr
