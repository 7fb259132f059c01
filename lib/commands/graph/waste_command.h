#pragma once

#include "commands/command.h"

namespace jddr {

Command wasteCommand();

}  // namespace jddr
