#pragma once

#include "analysis/answers/object.h"

namespace jddr {

/// A field's type as in Java source.
std::string typeNameOf(const Field& field);

/// "bootstrap", or the loader's class and the name that it was given.
std::string describeLoader(const Jvm& jvm, const Loader& loader, Diagnostics& diagnostics);

namespace answers {

/// By name.
std::vector<const Class*> classes(const Inquiry& inquiry, std::string_view filter = "*");

struct ClassDetail : ClassDetails {
  const Class* klass = nullptr;
  Tally tally;
  std::span<const Field> fields;
  std::vector<Member> statics;
  std::string loaderName;
};

std::vector<ClassDetail> classDetails(const Inquiry& inquiry, std::string_view pattern);

struct LoaderDetail : Loader {
  std::string name;
  uint64_t classes = 0;
  Tally instances;
  // Nothing where the dump cannot tell.
  std::optional<bool> live;
  std::optional<uint64_t> retainedBytes;  ///< With its classes.
  std::optional<uint64_t> metadataBytes;
};

struct Loaders {
  std::vector<LoaderDetail> loaders;  ///< Most bytes first.
  /// The classes that were loaded more than once, and by how many loaders.
  std::vector<std::pair<std::string_view, size_t>> duplicates;
};

Loaders loaders(const Inquiry& inquiry, bool liveOnly = false);

/// What lies at an offset: the header, a field, a gap or the padding.
struct LayoutPart {
  uint32_t offset = 0;
  uint32_t bytes = 0;
  std::string type;
  std::string name;
};

/// For an array, the figures are those of an empty one.
struct ClassLayout {
  const Class* klass = nullptr;
  std::span<const Field> fields;
  uint64_t instances = 0;
  std::vector<LayoutPart> parts;
  uint64_t instanceBytes = 0;
  uint32_t gapBytes = 0;
  uint32_t paddingBytes = 0;
};

struct TypeLayout {
  JavaType type = JavaType::reference;
  unsigned fieldBytes = 0;
  unsigned arrayBase = 0;
  unsigned arrayScale = 0;
};

struct Layout : VmLayout {
  unsigned addressBytes = 0;
  Rows<TypeLayout> types;
  std::optional<ClassLayout> ofClass;
};

Layout layout(const Inquiry& inquiry, const std::optional<std::string>& className = {});

}  // namespace answers
}  // namespace jddr
