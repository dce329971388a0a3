#include "shell/patterns.h"

namespace discern::shell {

bool Matches(std::string_view pattern, std::string_view text) {
  // Most patterns are ruled out by their last character.
  if (!pattern.empty() && !text.empty() && pattern.back() != '*' && pattern.back() != '?' &&
      pattern.back() != text.back()) {
    return false;
  }
  std::size_t in_pattern = 0;
  std::size_t in_text = 0;
  std::size_t star = std::string_view::npos;
  std::size_t star_covers_until = 0;
  while (in_text < text.size()) {
    const bool more = in_pattern < pattern.size();
    if (more && pattern[in_pattern] == '*') {
      star = in_pattern++;
      star_covers_until = in_text;
    } else if (more && (pattern[in_pattern] == '?' || pattern[in_pattern] == text[in_text])) {
      ++in_pattern;
      ++in_text;
    } else if (star != std::string_view::npos) {
      in_pattern = star + 1;
      in_text = ++star_covers_until;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', in_pattern) == std::string_view::npos;
}

bool MatchesAny(std::span<const std::string_view> patterns, std::string_view text) {
  return std::ranges::any_of(patterns, [&](auto pattern) { return Matches(pattern, text); });
}

std::vector<std::string_view> Fields(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> fields;
  std::size_t begin = text.find_first_not_of(separators);
  while (begin != std::string_view::npos) {
    const std::size_t end = text.find_first_of(separators, begin);
    fields.push_back(text.substr(begin, end - begin));
    begin = text.find_first_not_of(separators, end);
  }
  return fields;
}

}  // namespace discern::shell
