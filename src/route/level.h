#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace discern::route {

// How hard a model thinks. There is no "none": hosts cannot switch away from it.
enum class Level : uint8_t { kMinimal, kLow, kMedium, kHigh, kXhigh, kMax };

inline constexpr std::array<std::string_view, 6> kLevelNames = {"minimal", "low",   "medium",
                                                                "high",    "xhigh", "max"};
// Judges choose among all but kMax.
inline constexpr int kJudgedLevels = 5;

constexpr int Rank(Level level) { return static_cast<int>(level); }
constexpr std::string_view NameOf(Level level) { return kLevelNames[static_cast<size_t>(level)]; }

constexpr Level LevelAt(int rank) {
  return static_cast<Level>(std::clamp(rank, 0, Rank(Level::kMax)));
}

constexpr std::optional<Level> ParseLevel(std::optional<std::string_view> name) {
  const auto* const found = std::ranges::find(kLevelNames, name.value_or(""));
  if (found == kLevelNames.end()) return std::nullopt;
  return static_cast<Level>(found - kLevelNames.begin());
}

// Both ends are inclusive, and `max` wins where they cross.
struct Band {
  Level min = Level::kMinimal;
  Level max = Level::kMax;

  [[nodiscard]] constexpr Level Clamp(Level level) const {
    return std::min(std::max(level, min), max);
  }
};

}  // namespace discern::route
