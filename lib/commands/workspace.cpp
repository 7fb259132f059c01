#include "commands/workspace.h"

namespace jddr {

Session& Workspace::session(Work& work) {
  if (session_ == nullptr) {
    owned_ = std::make_unique<Session>(path_, options_, work);
    session_ = owned_.get();
  }
  return *session_;
}

}  // namespace jddr
