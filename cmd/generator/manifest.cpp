#include "generator/manifest.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <sstream>
#include <stdexcept>

namespace jddr::generator {
namespace {

using Words = std::vector<std::string>;

Words wordsOf(const std::string& line) {
  std::istringstream stream(line.substr(0, line.find('#')));
  return {std::istream_iterator<std::string>(stream), {}};
}

// Reads `name | other | other`.
Words alternatives(Words::const_iterator first, Words::const_iterator last) {
  Words names;
  for (auto word = first; word != last; ++word) {
    const bool expectsBar = (word - first) % 2 == 1;
    if (expectsBar != (*word == "|"))
      throw std::runtime_error(fmt::format("unexpected '{}'; separate names with ' | '", *word));
    if (!expectsBar) names.push_back(*word);
  }
  if ((last - first) % 2 == 0) throw std::runtime_error("a name is missing");
  return names;
}

Block parseBlock(const Words& words) {
  Block block{.isStructure = words[0] == "structure"};
  const auto colon = std::find(words.begin(), words.end(), ":");
  block.names = alternatives(words.begin() + 1, colon);
  if (colon != words.end()) {
    if (words.end() - colon != 2) throw std::runtime_error("one base type follows ':'");
    block.base = words.back();
  }
  return block;
}

Member parseMember(const Words& words, const Block& block) {
  Member member;
  auto word = words.begin();
  const auto take = [&](std::string_view keyword) {
    const bool present = word != words.end() && *word == keyword;
    if (present) ++word;
    return present;
  };
  member.optional = take("optional");
  if (take("constant") || !block.isStructure) {
    member.kind = Member::Kind::constant;
  } else {
    if (take("static")) member.kind = Member::Kind::staticField;
    if (word != words.end()) member.type = *word++;
  }
  member.names = alternatives(word, words.end());
  for (const Member& earlier : block.members)
    if (earlier.names[0] == member.names[0])
      throw std::runtime_error(fmt::format("{} is listed twice", member.names[0]));
  return member;
}

void parseLine(const Words& words, Manifest& manifest) {
  if (words[0] == "namespace" && words.size() == 2) {
    manifest.nameSpace = words[1];
  } else if (words[0] == "import" && words.size() == 2) {
    manifest.imports.push_back(words[1]);
  } else if (words[0] == "structure" || words[0] == "constants") {
    manifest.blocks.push_back(parseBlock(words));
  } else if (manifest.blocks.empty()) {
    throw std::runtime_error("a member comes before any 'structure' or 'constants'");
  } else {
    manifest.blocks.back().members.push_back(parseMember(words, manifest.blocks.back()));
  }
}

}  // namespace

Manifest parseManifest(std::string_view text) {
  Manifest manifest;
  std::istringstream stream{std::string(text)};
  std::string line;
  for (int number = 1; std::getline(stream, line); ++number) {
    try {
      if (const Words words = wordsOf(line); !words.empty()) parseLine(words, manifest);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("line {}: {}", number, error.what()));
    }
  }
  if (manifest.nameSpace.empty()) throw std::runtime_error("no 'namespace' line");
  return manifest;
}

}  // namespace jddr::generator
