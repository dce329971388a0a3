#pragma once

#include <string_view>

namespace discern::screen {

// From this score a page should rank below the others. Junk is never a reason to withhold one.
inline constexpr double kJunkThreshold = 0.5;

// How much `text` looks like padding, from 0 to 1: repeated phrases, sales talk, or little but
// links. Reads at most the first 16 KB.
double JunkScore(std::string_view text);

}  // namespace discern::screen
