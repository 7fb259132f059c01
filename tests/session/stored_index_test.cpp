#include <filesystem>
#include <fstream>

#include "analysis/answers/indexes.h"
#include "support/heap_dump_writer.h"
#include "support/opened_file.h"

namespace jddr::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kQuestions =
    "leaks --json\ndominators --json\nhisto --retained --json\npath 20000 --all --json\nroots "
    "--json";

struct IndexedFile : OpenedFile {
  explicit IndexedFile(std::string_view bytes)
      : OpenedFile(bytes),
        unindexed(run(kQuestions)),
        index(json("index").at("indexes")[0].at("path")) {}

  std::string bytesOfIndex() const {
    std::ifstream in(index, std::ios::binary);
    return {std::istreambuf_iterator<char>(in), {}};
  }

  CommandResult unindexed;
  std::string index;
};

/// An answer but for its diagnostics, which name the index.
std::string withoutDiagnostics(const std::string& lines) {
  std::string kept;
  std::istringstream in(lines);
  for (std::string line; std::getline(in, line);) {
    auto answer = nlohmann::json::parse(line);
    answer.erase("diagnostics");
    kept += answer.dump();
  }
  return kept;
}

}  // namespace

TEST_CASE("an index gives the same answers without computing them", "[index]") {
  const IndexedFile file(GENERATE(HprofShop(8).file(), PhdShop::file(6, 8)));
  CHECK(file.run(kQuestions).out == file.unindexed.out);

  std::vector<std::string> steps;
  Work work{
      .progress = {[&](std::string_view step, uint64_t, uint64_t) { steps.emplace_back(step); },
                   nullptr}};
  Session session(file.path, file.options, work);
  dominatorTreeOf(session, work);
  CHECK(steps.empty());
}

TEST_CASE("an index is stored only when asked for, for its owner alone", "[index]") {
  const OpenedFile plain(HprofShop(8).file());
  plain.json("leaks");
  CHECK(plain.json("index --list").at("indexes").empty());
  CHECK_FALSE(fs::exists(plain.options.indexFolder));

  const IndexedFile file(HprofShop(8).file());
  CHECK(fs::status(file.index).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(fs::status(file.options.indexFolder).permissions() == fs::perms::owner_all);
  const auto listed = file.json("index --list").at("indexes").at(0);
  CHECK(listed.at("dump") == fs::canonical(file.path).string());
  CHECK(listed.at("bytes") == fs::file_size(file.index));
  CHECK(listed.at("format_version") == 1);
  CHECK(file.json("index --remove").at("indexes").size() == 1);
  CHECK(fs::is_empty(file.options.indexFolder));
}

TEST_CASE("an index is tied to the dump's contents, and not to its time", "[index]") {
  std::string bytes = HprofShop(8).file();
  const IndexedFile file(bytes);
  fs::remove(file.path);
  file.folder.write("dump", bytes);
  CHECK(file.run("leaks").errors == file.run("histo").errors);
  CHECK(file.run("leaks").errors.find("index") == std::string::npos);

  // The same size and time, but the array no longer holds the first order.
  const auto written = fs::last_write_time(file.path);
  bytes.replace(bytes.find(std::string("\0\2\0\x20\0\0\0\0\0\0\0\0", 12)), 4, 4, '\0');
  file.folder.write("dump", bytes);
  fs::last_write_time(file.path, written);
  CHECK_THAT(file.run("leaks").errors, containing("was ignored, as the dump has changed"));
  CHECK(file.countOf("shop.Order", "histo --live").first == 3);
}

TEST_CASE("no damage to an index changes an answer", "[index]") {
  const IndexedFile file(HprofShop(4).file());
  const std::string whole = file.bytesOfIndex(), expected = withoutDiagnostics(file.unindexed.out);
  const auto check = [&](const std::string& bytes) {
    std::ofstream(file.index, std::ios::binary) << bytes;
    const CommandResult result = file.run(kQuestions);
    CHECK(result.status == 0);
    CHECK(withoutDiagnostics(result.out) == expected);
    return result.errors;
  };

  // Each section, and the list of them, starts on a page.
  for (size_t place = 0; place < whole.size(); place += 4096) {
    CAPTURE(place);
    std::string flipped = whole;
    flipped[place + 1] = static_cast<char>(~flipped[place + 1]);
    if (whole.compare(place, 64, std::string(64, '\0')) != 0) check(flipped);
    CHECK_THAT(check(whole.substr(0, place)), containing("was ignored, as it is damaged"));
  }
  std::string other = whole;
  other[4 * 4096 + 1] = static_cast<char>(~other[4 * 4096 + 1]);
  CHECK_THAT(check(other), containing("is damaged, and was ignored"));
  other[11] = 2;
  CHECK_THAT(check(other), containing("it has format version"));
}

TEST_CASE("an index that was made with other options is not used for sizes", "[index]") {
  IndexedFile file(HprofShop(8).file());
  file.options.layout = "alignment=32";

  CHECK(file.countOf("shop.Order", "histo --retained").second == 4 * 32);
  CHECK_THAT(file.run("leaks").errors, containing("was made with other options"));
}

}  // namespace jddr::test
