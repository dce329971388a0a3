#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace discern {

constexpr bool IsSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool IsUpper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool IsLower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool IsAlpha(char c) { return IsUpper(c) || IsLower(c); }
constexpr bool IsAlnum(char c) { return IsAlpha(c) || IsDigit(c); }
constexpr char ToLower(char c) { return IsUpper(c) ? static_cast<char>(c - 'A' + 'a') : c; }

// These look at ASCII only.
std::string_view Trim(std::string_view text);
std::string ToLower(std::string_view text);
bool EqualsIgnoringCase(std::string_view a, std::string_view b);

// Keeps empty pieces.
std::vector<std::string_view> Split(std::string_view text, char separator);
// Lines without their LF or CRLF. A final line break starts no further line.
std::vector<std::string_view> SplitLines(std::string_view text);
std::string Join(std::span<const std::string> pieces, std::string_view separator);
std::string ReplaceAll(std::string_view text, std::string_view from, std::string_view to);

// "1 result", "2 results".
std::string Plural(size_t count, std::string_view noun);
// "950", "13.6k", "2.1M".
std::string ShortCount(size_t count);
// The candidate that `typed` most likely misspells, or nothing when none is close.
std::string_view Nearest(std::string_view typed, std::span<const std::string_view> candidates);

}  // namespace discern
