
#include "shell/output.h"

namespace jddr {

Pager::~Pager() {
  if (pipe_ != nullptr) pclose(pipe_);
  screen_ << held_ << std::flush;
}

bool Pager::write(std::string_view text) {
  if (pipe_ != nullptr) return fwrite(text.data(), 1, text.size(), pipe_) == text.size();
  held_ += text;
  if (static_cast<size_t>(std::ranges::count(held_, '\n')) < screenSize().rows) return true;
  setenv("LESS", "RX", 0);  // Pass colour, and leave the text on the screen.
  pipe_ = popen(command_.c_str(), "w");
  if (pipe_ == nullptr) return true;
  brokenPipeIgnored_.emplace(SIGPIPE, SIG_IGN);
  return write(std::exchange(held_, {}));
}

}  // namespace jddr
