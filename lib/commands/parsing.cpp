#include "commands/parsing.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/text.h"
#include "commands/common_options.h"

namespace jddr {
namespace {

CLI::Option* declareParameter(CLI::App& app, const Parameter& parameter) {
  const std::string name(parameter.name);
  if (isOption(parameter) && parameter.valueName.empty())
    return app.add_flag(name)->disable_flag_override();
  CLI::Option* option = app.add_option(name)->type_name(std::string(parameter.valueName));
  if (isOption(parameter)) return option->take_all();  // One value each time that it is given.
  if (parameter.count == Parameter::Count::any) option->expected(0, -1)->allow_extra_args();
  return option;
}

std::string withLowerCaseOption(const std::string& word) {
  if (!word.starts_with("--")) return word;
  const size_t nameEnd = std::min(word.find('='), word.size());
  return toLower(word.substr(0, nameEnd)) + word.substr(nameEnd);
}

[[noreturn]] void refuseWord(const std::string& word, std::vector<Parameter> parameters) {
  if (!word.starts_with('-')) throw UsageError("'" + word + "' is one argument too many");
  parameters.insert(parameters.end(), answerOptions().begin(), answerOptions().end());
  Words known;
  for (const Parameter& parameter : parameters) known.emplace_back(keyOf(parameter));
  const std::string name = word.substr(0, word.find('='));
  throw UsageError("there is no option " + name + didYouMean(name, known));
}

}  // namespace

Arguments extractOptions(const std::vector<Parameter>& options, Words& words) {
  CLI::App app;
  app.allow_extras()->set_help_flag();
  std::vector<const CLI::Option*> declared;
  declared.reserve(options.size());
  for (const Parameter& option : options) declared.push_back(declareParameter(app, option));
  Words reversed;
  std::transform(words.rbegin(), words.rend(), std::back_inserter(reversed), withLowerCaseOption);
  try {
    app.parse(std::move(reversed));
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  words = app.remaining();
  Arguments::Values values;
  for (size_t index = 0; index < options.size(); ++index)
    if (declared[index]->count() != 0)
      values.emplace(keyOf(options[index]), declared[index]->results());
  return Arguments(std::move(values));
}

Arguments parseArguments(const std::vector<Parameter>& parameters, const Words& words) {
  Words rest = words;
  Arguments arguments = extractOptions(parameters, rest);
  for (const std::string& word : rest)
    if (word != "--") refuseWord(word, parameters);
  for (const Parameter& parameter : parameters)
    if (parameter.count == Parameter::Count::required && !arguments.has(keyOf(parameter)))
      throw UsageError(std::string(keyOf(parameter)) + " is missing");
  return arguments;
}

Words splitAt(char separator, std::string_view text) {
  Words parts(1);
  for (const char each : text) {
    if (each == separator) {
      parts.emplace_back();
    } else {
      parts.back() += each;
    }
  }
  return parts;
}

}  // namespace jddr
