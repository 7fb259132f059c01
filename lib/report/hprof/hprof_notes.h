#pragma once

#include "report/hprof/hprof_classes.h"

namespace jddr::hprof {

/// One kind of note, as kNoteMark describes them. Call end() after the last row.
class Note {
 public:
  Note(Names& names, std::string_view kind) : names_(names), kind_(kind) {}

  void add(std::span<const uint64_t> row);
  void add(std::initializer_list<uint64_t> row) { add(std::span(row)); }
  void end();

 private:
  Names& names_;
  std::string_view kind_;
  std::string rows_;
};

/// Notes the VM, its layout, the sizes of classes and objects, and the references that are in no
/// field, so that jddr gives the same answers from the file as from its source.
void writeNotes(const ObjectGraph& graph, const Bitmap* only, const std::vector<ClassPlan>& plans,
                bool isRedacted, Names& names);

}  // namespace jddr::hprof
