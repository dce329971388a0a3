#include "search/freshness.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "base/utf8.h"

namespace discern::search {
namespace {

struct Preset {
  std::string_view name;
  std::string_view unit;
  int days;  // 0 for no limit
};

constexpr std::array<Preset, 5> kPresets = {{{"noLimit", "any", 0},
                                             {"oneDay", "day", 1},
                                             {"oneWeek", "week", 7},
                                             {"oneMonth", "month", 31},
                                             {"oneYear", "year", 366}}};

const Preset* FindPreset(std::string_view letters) {
  const auto* found = std::ranges::find_if(kPresets, [&](const Preset& preset) {
    const std::string unit(preset.unit);
    return EqualsIgnoringCase(letters, preset.name) || letters == unit ||
           letters == "past" + unit || letters == "last" + unit;
  });
  return found == kPresets.end() ? nullptr : found;
}

}  // namespace

Result<Freshness> ParseFreshness(std::string_view text, Day today) {
  constexpr size_t kDateSize = 10;
  std::string letters;
  std::vector<Day> days;
  bool valid = true;
  for (size_t at = 0; at < text.size() && valid; ++at) {
    if (IsAlpha(text[at])) letters += ToLower(text[at]);
    if (!IsDigit(text[at])) continue;
    const auto day = ParseDay(text.substr(at, kDateSize));
    valid = day.has_value();
    if (day) days.push_back(*day);
    at += kDateSize - 1;
  }
  if (days.size() == 2 && letters == "to") letters.clear();
  const Preset* preset = FindPreset(letters);
  const bool open_range = days.size() == 1 && text.contains("..");
  if (!valid || open_range || days.size() > 2 || (preset == nullptr && !letters.empty())) {
    return Fail(ErrorCode::kInvalid,
                "freshness `{}` is not noLimit, oneDay, oneWeek, oneMonth, oneYear, a real date "
                "YYYY-MM-DD or a range YYYY-MM-DD..YYYY-MM-DD",
                OneLine(text, 60));
  }
  if (days.empty()) {
    if (preset == nullptr || preset->days == 0) return Freshness{};
    return Freshness{std::string(preset->name), today - std::chrono::days(preset->days)};
  }
  if (days.front() > days.back()) {
    return Fail(ErrorCode::kInvalid, "freshness `{}` ends before it starts", OneLine(text, 60));
  }
  Freshness freshness{FormatDay(days.front()), days.front(), days.back()};
  if (days.size() == 2) freshness.filter += ".." + FormatDay(days.back());
  if (preset != nullptr) {
    freshness.note =
        fmt::format("Searched {}; the dates override `{}`.", freshness.filter, preset->name);
  }
  return freshness;
}

}  // namespace discern::search
