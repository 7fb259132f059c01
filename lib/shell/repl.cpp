#include <fmt/format.h>
#include <histedit.h>

#include <clocale>
#include <iostream>

#include "report/writers.h"
#include "shell/program.h"

namespace jddr {
namespace {

constexpr int kHistoryLinesKept = 1000;
constexpr size_t kCandidatesListed = 120;

std::string historyPath() {
  if (const char* chosen = getenv("JDDR_HISTORY")) return chosen;
  const char* home = getenv("HOME");
  return home == nullptr ? "" : std::string(home) + "/.jddr_history";
}

void listCandidates(const Words& candidates) {
  const size_t listed = std::min(candidates.size(), kCandidatesListed);
  size_t width = 0;
  for (size_t index = 0; index < listed; ++index)
    width = std::max(width, candidates[index].size() + 2);
  const size_t perRow = std::max<size_t>(screenSize().columns / width, 1);
  for (size_t index = 0; index < listed; ++index)
    std::cout << (index % perRow == 0 ? "\n" : "")
              << fmt::format("{:{}}", printable(candidates[index]), width);
  if (listed < candidates.size()) std::cout << "\n(and " << candidates.size() - listed << " more)";
  std::cout << std::endl;
}

/// libedit, with our history and completion.
class LineEditor {
 public:
  explicit LineEditor(Workspace& workspace) : workspace_(workspace) {
    useHistory(H_SETSIZE, kHistoryLinesKept);
    useHistory(H_SETUNIQUE, 1);
    useHistory(H_LOAD, historyPath_.c_str());
    EditLine* editor = editor_.get();
    el_set(editor, EL_CLIENTDATA, this);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(
        editor, EL_PROMPT, +[](EditLine*) { return "jddr> "; });
    el_set(editor, EL_HIST, history, history_.get());
    el_set(editor, EL_ADDFN, "complete", "Complete the word", onTab);
    el_set(editor, EL_BIND, "^I", "complete", nullptr);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
    el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
    el_set(editor, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
    el_source(editor, nullptr);
  }

  /// Nothing at the end of input. Ctrl-C gives an empty line.
  std::optional<std::string> read() {
    int count = 0;
    const char* typed = el_gets(editor_.get(), &count);
    if (typed == nullptr) {
      const bool cancelled = count < 0 && errno == EINTR;
      std::cout << std::endl;
      return cancelled ? std::optional("") : std::nullopt;
    }
    std::string line = typed;
    line.erase(line.find_last_not_of(" \n") + 1);
    if (!line.empty()) {
      useHistory(H_ENTER, line.c_str());
      useHistory(H_SAVE, historyPath_.c_str());
    }
    return line;
  }

 private:
  template <class Argument>
  void useHistory(int operation, Argument argument) {
    HistEvent event;
    history(history_.get(), &event, operation, argument);
  }

  static unsigned char onTab(EditLine* editor, int /*key*/) {
    LineEditor* self = nullptr;
    el_get(editor, EL_CLIENTDATA, &self);
    const LineInfo* line = el_line(editor);
    const Completion completion = complete(self->workspace_, {line->buffer, line->cursor});
    if (completion.candidates.empty()) return CC_REFRESH_BEEP;
    const std::string replacement = completion.replacement();
    if (completion.candidates.size() > 1 && replacement.size() <= completion.typed.size()) {
      listCandidates(completion.candidates);
      return CC_REDISPLAY;
    }
    el_deletestr(editor, static_cast<int>(mbstowcs(nullptr, completion.typed.c_str(), 0)));
    el_insertstr(editor, printable(replacement).c_str());
    return CC_REFRESH;
  }

  Workspace& workspace_;
  std::string historyPath_ = historyPath();
  std::unique_ptr<History, decltype(&history_end)> history_{history_init(), history_end};
  std::unique_ptr<EditLine, decltype(&el_end)> editor_{el_init("jddr", stdin, stdout, stderr),
                                                       el_end};
};

}  // namespace

void runRepl(Interpreter& interpreter, Workspace& workspace) {
  std::setlocale(LC_CTYPE, "");
  // Without SA_RESTART, Ctrl-C ends the wait for a line.
  const ScopedSignal survivesInterrupt(SIGINT, [](int) {});
  LineEditor editor(workspace);
  std::cout << "jddr " JDDR_VERSION ". Try 'triage'; 'help' lists the commands, and Tab completes."
            << std::endl;
  while (!workspace.shell.quit) {
    const std::optional<std::string> line = editor.read();
    if (!line) return;
    interpreter.runLine(*line);
  }
}

}  // namespace jddr
