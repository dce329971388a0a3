#pragma once

#include <string_view>

#include "shell/state.h"

namespace discern::shell {

// Follows `script` in the current scope, adding its parts to the analysis. Both sides of every
// branch are followed. Returns what is known of its output.
Value Interpret(State& state, std::string_view script, const Input& input);

}  // namespace discern::shell
