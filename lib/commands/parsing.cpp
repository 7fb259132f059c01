#include "commands/parsing.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace jddr {
namespace {

CLI::Option* declareParameter(CLI::App& app, const Parameter& parameter) {
  const std::string name(parameter.name);
  const bool isOption = name.starts_with('-');
  if (isOption && parameter.valueName.empty()) return app.add_flag(name)->disable_flag_override();
  CLI::Option* option =
      app.add_option(name)->required(parameter.count == Parameter::Count::required);
  if (isOption) return option->take_all();  // One value each time that it is given.
  if (parameter.count == Parameter::Count::any) option->expected(0, -1)->allow_extra_args();
  return option;
}

Arguments parseWith(CLI::App& app, const std::vector<Parameter>& parameters, const Words& words) {
  app.set_help_flag();
  std::vector<const CLI::Option*> options;
  options.reserve(parameters.size());
  for (const Parameter& parameter : parameters) options.push_back(declareParameter(app, parameter));
  try {
    app.parse(Words(words.rbegin(), words.rend()));
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  Arguments::Values values;
  for (size_t index = 0; index < parameters.size(); ++index) {
    const std::string_view name = parameters[index].name;
    if (options[index]->count() != 0)
      values.emplace(name.substr(name.rfind(',') + 1), options[index]->results());
  }
  return Arguments(std::move(values));
}

}  // namespace

Arguments parseArguments(const std::vector<Parameter>& parameters, const Words& words) {
  CLI::App app;
  return parseWith(app, parameters, words);
}

Arguments extractOptions(const std::vector<Parameter>& options, Words& words) {
  CLI::App app;
  app.allow_extras();
  Arguments arguments = parseWith(app, options, words);
  words = app.remaining();
  return arguments;
}

}  // namespace jddr
