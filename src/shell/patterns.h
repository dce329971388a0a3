#pragma once

#include <algorithm>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "base/strings.h"

namespace discern::shell {

using Patterns = std::vector<std::string_view>;

// Matches all of `text`: `*` is any run of characters and `?` is any one.
[[nodiscard]] bool Matches(std::string_view pattern, std::string_view text);
[[nodiscard]] bool MatchesAny(std::span<const std::string_view> patterns, std::string_view text);

// The non-empty pieces of `text` between any of `separators`.
[[nodiscard]] std::vector<std::string_view> Fields(std::string_view text,
                                                   std::string_view separators = " \t\n");

[[nodiscard]] inline bool IsOneOf(std::string_view word,
                                  std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, word) != choices.end();
}

[[nodiscard]] inline bool IsNameCharacter(char c) { return IsAlnum(c) || c == '_'; }

}  // namespace discern::shell
