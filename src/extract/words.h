#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/strings.h"

// ASCII helpers for the names and keywords in markup. They run for every tag, attribute and class
// of a page, hence no locale and no allocation.
namespace discern::extract {

constexpr std::uint32_t kHashSeed = 2166136261U;
constexpr std::uint32_t Mix(std::uint32_t hash, std::uint32_t value) {
  return (hash ^ value) * 16777619U;
}
constexpr std::uint32_t HashIgnoringCase(std::string_view word) {
  std::uint32_t hash = kHashSeed;
  for (const char c : word) hash = Mix(hash, static_cast<unsigned char>(ToLower(c)));
  return hash;
}

// Calls `visit` with each run of characters between white space.
template <typename Visit>
void ForEachToken(std::string_view text, const Visit& visit) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::size_t start = i;
    while (i < text.size() && !IsSpace(text[i])) ++i;
    if (i > start) visit(text.substr(start, i - start));
  }
}

inline bool HasToken(std::string_view text, std::string_view wanted) {
  bool found = false;
  ForEachToken(text, [&](std::string_view token) { found = found || token == wanted; });
  return found;
}

inline std::string CollapseSpaces(std::string_view text) {
  std::string line;
  ForEachToken(text, [&](std::string_view token) {
    if (!line.empty()) line += ' ';
    line += token;
  });
  return line;
}

// Maps lower-case words to values; lookups ignore case.
template <typename Value>
class WordTable {
 public:
  // Each entry is a value and its words, separated by spaces. The words must outlive the table.
  WordTable(std::initializer_list<std::pair<Value, std::string_view>> entries) {
    std::size_t count = 0;
    for (const auto& entry : entries) ForEachToken(entry.second, [&](auto) { ++count; });
    slots_.resize(std::bit_ceil(count * 4));
    for (const auto& entry : entries) {
      ForEachToken(entry.second,
                   [&](std::string_view word) { slots_[SlotOf(word)] = {word, entry.first}; });
    }
  }

  [[nodiscard]] std::optional<Value> Find(std::string_view word) const {
    const auto& [key, value] = slots_[SlotOf(word)];
    return key.empty() ? std::nullopt : std::optional(value);
  }

 private:
  [[nodiscard]] std::size_t SlotOf(std::string_view word) const {
    const auto same = [](char stored, char given) { return stored == ToLower(given); };
    for (std::size_t slot = HashIgnoringCase(word);; ++slot) {
      slot &= slots_.size() - 1;
      const std::string_view key = slots_[slot].first;
      if (key.empty() || std::ranges::equal(key, word, same)) return slot;
    }
  }

  std::vector<std::pair<std::string_view, Value>> slots_;
};

}  // namespace discern::extract
