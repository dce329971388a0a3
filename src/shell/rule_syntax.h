#pragma once

#include <string_view>

#include "shell/catalog.h"

namespace discern::shell {

// Adds one line of an entry to `program`, which keeps views into it. False if it makes no sense.
[[nodiscard]] bool ReadEntryLine(std::string_view line, Program& program);

}  // namespace discern::shell
