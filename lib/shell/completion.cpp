#include <llvm/ADT/StringRef.h>

#include <filesystem>

#include "base/text.h"
#include "commands/common_options.h"
#include "commands/inspect/expression.h"
#include "ddr/inspect/field_text.h"
#include "shell/program.h"
#include "sql/sql.h"

namespace jddr {
namespace {

class Completer {
 public:
  Completer(Workspace& workspace, std::string typed)
      : workspace_(workspace), completion_{std::move(typed)} {}

  /// `before` is the line up to the word that is being typed.
  void offerAfter(llvm::StringRef before) {
    before = before.rtrim();
    if (before.take_back() == ">") return offerFiles();
    if (before.take_back() == "|") return offer(filterNames());
    if (before.contains('|')) return;
    Words words = parseLine(before).command;
    if (!words.empty() && commandNamed(words[0]) == commandNamed("help"))
      words.erase(words.begin());
    if (words.size() <= 1) offerCommands(words.empty() ? "" : toLower(words[0]) + " ");
    if (const auto call = findCall(words)) offerArguments(*call);
  }

  void offerInQuery(std::string_view line) {
    Work work;
    offer(answers::sqlWordsAfter({session(), work}, line));
  }

  Completion finish() {
    Words& candidates = completion_.candidates;
    std::ranges::sort(candidates);
    candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());
    return completion_;
  }

 private:
  const std::string& typed() const { return completion_.typed; }

  Session& session() {
    Work work;
    return workspace_.session(work);
  }

  const Jvm& jvm() { return session().jvm(); }

  void offer(std::string_view candidate) {
    if (equalsIgnoringCase(candidate.substr(0, typed().size()), typed()))
      completion_.candidates.emplace_back(candidate);
  }

  void offer(const Words& candidates) {
    for (const std::string& candidate : candidates) offer(candidate);
  }

  void offerCommands(const std::string& firstWord) {
    for (const std::string& spelling : commandSpellings())
      if (spelling.starts_with(firstWord))
        offer(splitAt(' ', spelling.substr(firstWord.size()))[0]);
    if (firstWord.empty() && typed().starts_with('!')) offer(structureCommands(jvm()));
  }

  void offerArguments(const CommandCall& call) {
    const std::vector<Parameter>& parameters = call.command->parameters;
    if (typed().starts_with('-')) {
      for (const auto* options : {&parameters, &answerOptions()})
        for (const Parameter& option : *options)
          if (!option.help.empty()) offer(keyOf(option));
      return;
    }
    if (!offerMembers()) offerValues(nameOfNextValue(call));
  }

  // "CLASS" after --class; else the name of the first positional parameter that is still open.
  static std::string nameOfNextValue(const CommandCall& call) {
    const std::vector<Parameter>& parameters = call.command->parameters;
    for (const Parameter& option : parameters)
      if (!option.valueName.empty() && !call.words.empty() &&
          std::ranges::count(splitAt(',', option.name), call.words.back()) != 0)
        return option.name == "--class" ? "CLASS" : std::string(option.valueName);
    Words words = call.words;
    const Arguments given = extractOptions(parameters, words);
    for (const Parameter& parameter : parameters)
      if (!isOption(parameter) && !given.has(parameter.name)) return std::string(parameter.name);
    return {};
  }

  void offerValues(const std::string& valueName) {
    if (valueName.starts_with("CLASS")) return offerClasses();
    if (valueName == "TYPE") return offer(structureNames(jvm()));
    if (valueName.starts_with("FILE") || valueName == "DIR" || valueName == "LATER")
      return offerFiles();
    if (valueName != "ADDRESS" && valueName != "EXPRESSION") return;
    if (!jvm().traits().anchorType.empty()) offer("vm->");
    if (typed().empty()) return;
    for (const std::string& name : structureNames(jvm())) offer(name + "::");
    for (const Class& klass : jvm().classes().all())
      if (!klass.isArray()) offer(klass.name + "::");
  }

  void offerClasses() {
    const bool slashes = typed().find('/') != std::string::npos;
    for (const Class& klass : jvm().classes().all()) {
      std::string name = klass.name;
      if (slashes) std::ranges::replace(name, '.', '/');
      offer(name);
    }
  }

  bool offerMembers() {
    const auto before = [&](std::string_view mark) {
      const size_t found = typed().rfind(mark);
      return found == std::string::npos ? 0 : found + mark.size();
    };
    const size_t start = std::max(before("->"), before("::"));
    if (start == 0) return false;
    const std::string path = typed().substr(0, start);
    completion_.typed.erase(0, start);
    completion_.continues = true;
    offer(membersAfter(session(), path));
    return true;
  }

  void offerFiles() {
    const std::string folder = typed().substr(0, typed().rfind('/') + 1);
    for (const auto& entry : std::filesystem::directory_iterator(folder.empty() ? "." : folder))
      offer(folder + entry.path().filename().string() + (entry.is_directory() ? "/" : ""));
  }

  Workspace& workspace_;
  Completion completion_;
};

}  // namespace

std::string Completion::replacement() const {
  if (candidates.empty()) return typed;
  std::string shared = candidates.front();
  for (const std::string& candidate : candidates)
    shared.erase(std::ranges::mismatch(shared, candidate).in1, shared.end());
  const bool open = continues || shared.ends_with('/') || shared.ends_with('(') ||
                    shared.ends_with("->") || shared.ends_with("::");
  return candidates.size() == 1 && !open ? shared + " " : shared;
}

Completion complete(Workspace& workspace, std::string_view line) {
  const bool isQuery = startsQuery(line);
  const bool isInName = std::ranges::count(line, '"') % 2 != 0;
  const size_t wordStart = line.find_last_of(!isQuery   ? " \t|"
                                             : isInName ? "\""
                                                        : " \t|(,.=<>") +
                           1;
  Completer completer(workspace, std::string(line.substr(wordStart)));
  try {
    isQuery ? completer.offerInQuery(line) : completer.offerAfter(line.substr(0, wordStart));
  } catch (const std::runtime_error&) {
    // The line or the dump is faulty, which running the line will say.
  }
  return completer.finish();
}

}  // namespace jddr
