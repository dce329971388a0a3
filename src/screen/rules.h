#pragma once

#include <string_view>

namespace discern::screen {

// The name of the entry of rules.json that a canonical sentence breaks, or nothing.
std::string_view BrokenRule(std::string_view sentence);

}  // namespace discern::screen
