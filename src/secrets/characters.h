#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "base/strings.h"

// ASCII tests that ignore the locale, and small steps through text, for the detector's inner loops.
namespace discern::secrets {

constexpr bool IsHex(char c) { return IsDigit(c) || (ToLower(c) >= 'a' && ToLower(c) <= 'f'); }
constexpr bool IsWordChar(char c) { return IsAlnum(c) || c == '_'; }
constexpr bool IsNameChar(char c) { return IsWordChar(c) || c == '-' || c == '.'; }
constexpr bool IsBase64(char c) { return IsAlnum(c) || c == '+' || c == '/'; }
constexpr bool IsQuote(char c) { return c == '"' || c == '\'' || c == '`'; }
constexpr bool IsAscii(char c) { return static_cast<unsigned char>(c) < 0x80; }
// White space and control characters, and so also what At() gives outside the text.
constexpr bool IsBreak(char c) { return static_cast<unsigned char>(c) <= ' '; }
constexpr bool IsLineEnd(char c) { return c == '\n' || c == '\r' || c == '\0'; }
constexpr bool IsOneOf(char c, std::string_view set) { return set.contains(c); }

// The byte at `position`, or NUL outside the text. `0 - 1` wraps to outside.
constexpr char At(std::string_view text, size_t position) {
  return position < text.size() ? text[position] : '\0';
}

// Whether `lower`, which is in lower case, stands at `position` in any case.
constexpr bool HasAt(std::string_view text, size_t position, std::string_view lower) {
  return position <= text.size() && std::ranges::equal(text.substr(position, lower.size()), lower,
                                                       {}, [](char c) { return ToLower(c); });
}

// The end of the run of at most `limit` accepted characters that starts at `position`.
template <typename Accept>
constexpr size_t SkipWhile(std::string_view text, size_t position, Accept accept,
                           size_t limit = std::string_view::npos) {
  position = std::min(position, text.size());
  for (; limit > 0 && position < text.size() && accept(text[position]); --limit) ++position;
  return position;
}

// The start of the run of at most `limit` accepted characters that ends at `position`.
template <typename Accept>
constexpr size_t SkipBackWhile(std::string_view text, size_t position, Accept accept,
                               size_t limit) {
  for (; limit > 0 && position > 0 && accept(text[position - 1]); --limit) --position;
  return position;
}

// Skips spaces, tabs and terminal colour codes.
constexpr size_t SkipBlanks(std::string_view text, size_t position) {
  for (int steps = 0; steps < 100; ++steps) {
    if (IsOneOf(At(text, position), " \t")) {
      ++position;
    } else if (HasAt(text, position, "\x1b[")) {
      const auto is_parameter = [](char c) { return IsDigit(c) || c == ';'; };
      position = std::min(SkipWhile(text, position + 2, is_parameter, 20) + 1, text.size());
    } else {
      break;
    }
  }
  return position;
}

// Whether a token can start at `position`: not in mid-word, unless the letter before it ends an
// escape (`\n`, `%3D`, `\u003d`) or a colour code.
constexpr bool StartsToken(std::string_view text, size_t position) {
  const char before = At(text, position - 1);
  if (!IsAlnum(before) || At(text, position - 2) == '\\') return true;
  if (At(text, position - 3) == '%' || HasAt(text, position - 6, "\\u00")) return true;
  const auto is_parameter = [](char c) { return IsDigit(c) || c == ';'; };
  return IsOneOf(before, "mK") &&
         HasAt(text, SkipBackWhile(text, position - 1, is_parameter, 20) - 2, "\x1b[");
}

// Whether `word` is in `list`, whose words each have a space before and after.
constexpr bool IsListed(std::string_view word, std::string_view list) {
  if (word.empty()) return false;
  for (size_t at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
    if (At(list, at - 1) == ' ' && At(list, at + word.size()) == ' ') return true;
  }
  return false;
}

}  // namespace discern::secrets
