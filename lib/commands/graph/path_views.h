#pragma once

#include "analysis/graph/paths.h"
#include "report/report.h"

namespace jddr {

/// {kind, address, thread, frame, conservative}.
Value rootValue(const Root& root);
/// [{address, class, field, static}], with `weak` and `folded_steps` where they apply.
Value stepsValue(std::vector<PathStep> steps);

/// Adds the path to the text, a step a line, with long chains folded.
void showPath(Report& report, const Jvm& jvm, RootPath path);

/// "java.util.HashMap", or "class com.example.Main" for a java.lang.Class object.
std::string displayNameOf(const Object& object, const Class* mirrored);

}  // namespace jddr
