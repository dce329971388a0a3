#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"

namespace discern::setup {

// If `package` is opencode-langsearch, opencode-decisions or opencode-smart-reasoning, adds to
// `settings` what makes discern behave as it did with `options`, and returns true. Settings that
// are already there stay. `notes` gets a line for each option that could not be carried over.
bool ConvertOldPlugin(std::string_view package, const JsonObject& options, JsonObject& settings,
                      std::vector<std::string>& notes);

}  // namespace discern::setup
